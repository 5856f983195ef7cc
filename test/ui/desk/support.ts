import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { expect, onTestFinished } from "vitest"
import { NEVER, serve } from "../../support/site.js"
import { CLI, workspace } from "../../support/workspace.js"

/** Starts `browserflow ui` until the test ends. `call` asks its API, and gives the reply's JSON with `http`, its status. */
export const startUi = async (space, args = [], env = {}) => {
  const child = spawn(process.execPath, [CLI, "ui", "--port", "0", "--json", ...args], {
    cwd: space.folder,
    env: { ...process.env, ...env },
  })
  const ended = once(child, "close")
  const ui = { child, ended, said: "" }
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => Object.assign(ui, { said: ui.said + chunk }))
  const stop = async (signal = "SIGTERM") => {
    child.kill(signal)
    return (await ended)[0]
  }
  onTestFinished(() => stop().then(() => {}))
  const [line] = await Promise.race([once(child.stdout, "data"), ended.then(() => expect.fail(ui.said))])
  const { url } = JSON.parse(line)
  const call = async (line, body, key) => {
    const [method, path] = line.split(" ")
    const response = await fetch(`${url}api/${path}`, {
      method,
      headers: key ? { "idempotency-key": key } : {},
      body: body instanceof FormData || typeof body === "string" ? body : JSON.stringify(body),
    })
    const reply = await response.json()
    return Array.isArray(reply) ? reply : { ...reply, http: response.status }
  }
  return Object.assign(ui, { url, call, stop })
}

export const sheet = (content, options = {}, name = "rows.csv") => {
  const form = new FormData()
  form.set("rows", new File([content], name))
  form.set("options", JSON.stringify(options))
  return form
}

/** All that a workspace holds, as one text. */
export const allIn = (space) =>
  space
    .list()
    .map((file) => readFileSync(space.path(file), "latin1"))
    .join("\n")

export const recordOps = async (space, name, ops, ...flags) => {
  space.write("ops.json", ops)
  expect((await space.json(["record", name, "--ops", "ops.json", ...flags])).diagnostic).toBeUndefined()
}

/**
 * A workspace with the task `order`, and its site. An item in `refused` is rejected, one in `lost` is taken and gets an
 * error, and one in `held` is taken and never answered.
 */
export const orderDesk = async () => {
  const book = { orders: [], refused: new Set(), lost: new Set(), held: new Set() }
  const site = await serve({
    "/": "<form method=post action=/order><label>Item <input name=item></label><label>Count <input name=count></label><button>Order</button></form>",
    "/order": ({ body }) => {
      const { item, count } = Object.fromEntries(new URLSearchParams(body))
      if (book.refused.has(item)) return { status: 422, body: "<p role=alert>No such item</p>" }
      book.orders.push(`${count} ${item}`)
      if (book.held.has(item)) return NEVER
      return book.lost.has(item) ? { status: 502, body: "Bad gateway" } : `<h1>Thanks</h1><b>${book.orders.length}</b>`
    },
  })
  const space = workspace()
  const ops = [
    { op: "navigate", url: site.origin },
    { op: "fill", target: { label: "Item" }, value: "${{ input.item }}" },
    { op: "fill", target: { label: "Count" }, value: "${{ input.count }}" },
    { op: "click", target: { role: "button", name: "Order" } },
    { op: "extract", as: "number", type: "number", target: { css: "b" } },
  ]
  const inputs = { item: { type: "string" }, count: { type: "number", default: 1 } }
  await recordOps(space, "order", { inputs, ops }, "--input", "item=example", "--input", "count=7")
  book.orders.length = 0
  return Object.assign(book, { space, site })
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click()
export const follow = (scope, name) => scope.getByRole("link", { name, exact: true }).click()
export const sees = (scope, text) => scope.getByText(text).first().waitFor({ timeout: 90_000 })
