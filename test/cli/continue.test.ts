import { expect, it } from "vitest"
import { button, readValue, useCapture } from "../support/capture.js"
import { serve } from "../support/site.js"
import { workspace } from "../support/workspace.js"

const { shared } = useCapture()

const recorded = async () => {
  const site = await serve({
    "/": `<form method=post action=/add><input name=name aria-label=Name><label><input type=checkbox name=vip> VIP</label><button>Save</button></form>`,
    "/add": ({ body }) => `<p role=status>The customer was added.</p><p>Sent <b id=sent>${body}</b></p>`,
  })
  const space = workspace({
    "ops.json": [
      { op: "navigate", url: site.origin },
      { op: "fill", target: { label: "Name" }, value: "${{ input.name }}" },
      { op: "click", target: { text: "Save" } },
    ],
  })
  await space.cli("record add --ops ops.json --input name=Ada")
  const goOn = (...more) => space.json(["record", "add", "--continue", "--browser", shared.endpoint, ...more])
  const windowAt = async (path) => {
    const page = await shared.pageAt(`${site.origin}${path}`)
    await button(page, "Finish").waitFor({ timeout: 60_000 })
    return page
  }
  return { site, space, goOn, windowAt, saved: () => JSON.parse(space.read("recordings/add.json")) }
}

it("--at adds an op before a commit, with the last Run's inputs, and neither does that commit nor loses its evidence", async () => {
  const { site, space, goOn, windowAt, saved } = await recorded()
  expect((await goOn("--at", "3")).diagnostic.code).toBe("input.missing")
  await space.cli("run add --input name=Grace")
  const before = saved()
  const result = goOn("--at", "3")
  const page = await windowAt("/")
  expect(await page.getByLabel("Name").inputValue()).toBe("Grace")
  await page.getByLabel("VIP").check()
  await button(page, "Finish").click()
  expect(await result).toMatchObject({ ref: "browser:add@1.1.0", commits: [4] })
  expect(saved().ops.toSpliced(2, 1)).toEqual(before.ops)
  await space.cli("run add --input name=Cy")
  expect(site.posts).toEqual(["/add name=Ada", "/add name=Grace", "/add name=Cy&vip=on"])
})

it("deletes a kept op, whose input goes with it, and takes a new input from the toolbar", async () => {
  const { site, space, goOn, windowAt, saved } = await recorded()
  const result = goOn("--at", "3", "--input", "name=Bob")
  const page = await windowAt("/")
  await button(page, "All ops").click()
  await button(page, "Delete op 2").click()
  await page.getByRole("textbox", { name: "Name" }).fill("Grace")
  await button(page, "Options of op 2").click()
  await page.getByRole("switch", { name: "This value is an input" }).click()
  await page.getByLabel("Input name").fill("customer")
  await button(page, "Add").click()
  await page.getByText("input.customer").waitFor()
  await button(page, "Finish").click()
  expect(await result).toMatchObject({ ref: "browser:add@2.0.0", commits: [3], trial: { status: "passed" } })
  expect(JSON.stringify(saved())).not.toMatch(/Grace|Bob/)
  await space.cli("run add --input customer=Cy")
  expect(site.posts).toEqual(["/add name=Ada", "/add name=Cy"])
})

it("does a commit again only where that is allowed, and then goes on after it", async () => {
  const { site, space, goOn, windowAt } = await recorded()
  const { diagnostic } = await goOn("--input", "name=Bob")
  expect([diagnostic.code, diagnostic.op, site.posts.length]).toEqual(["draft.commit_declined", 3, 1])
  const result = goOn("--input", "name=Bob", "--allow-commits")
  const page = await windowAt("/add")
  await readValue(page, page.locator("#sent"), "sent")
  await button(page, "Finish").click()
  expect(await result).toMatchObject({ ref: "browser:add@1.1.0", commits: [3] })
  expect((await space.json("run add --input name=Cy")).output).toEqual({ sent: "name=Cy" })
  expect(site.posts).toHaveLength(3)
})

it("keeps back a write that the Recording does not know of, and makes no version where nothing was done", async () => {
  const { site, goOn, windowAt } = await recorded()
  const idle = goOn("--input", "name=Bob", "--at", "2")
  await button(await windowAt("/"), "Finish").click()
  expect((await idle).diagnostic.code).toBe("record.nothing_done")
  site.pages["/"] = `<input aria-label=Name oninput="fetch('/auto', { method: 'POST', body: value })">`
  const { diagnostic } = await goOn("--input", "name=Bob", "--at", "3")
  expect([diagnostic.code, diagnostic.op, site.posts.length]).toEqual(["draft.commit_declined", 2, 1])
})

it.each([
  ["record add --at 2 --ops ops.json", /--at goes with --continue/],
  ["record add --continue --url http://127.0.0.1/", /only one of/],
  ["record add --continue --locale de-DE", /--locale does not go with --continue/],
  ["record add --continue", /add/],
])("%s says what is wrong", async (line, message) => {
  const { exit, stderr } = await workspace().cli(line)
  expect([exit, stderr]).toEqual([2, expect.stringMatching(message)])
})
