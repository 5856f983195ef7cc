import { Effect } from "effect"
import { describe, expect, test } from "vitest"
import * as Home from "../../../src/app/Home.js"
import { repairRecording } from "../../../src/app/repair/Repair.js"
import { button, click, fill, NOW, read } from "../../support/browser.js"
import { useCapture } from "../../support/capture.js"
import { paste } from "../../support/shell.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const { shared } = useCapture()

const recorded = async (pages, ops, flags = []) => {
  const site = await serve(pages)
  const all = [{ op: "navigate", url: site.origin }, ...ops.map((op) => ({ ...NOW, ...op }))]
  const space = workspace({ "ops.json": all })
  expect((await space.json(["record", "task", "--ops", "ops.json", ...flags])).diagnostic).toBeUndefined()
  const repair = (person) =>
    repairRecording({
      name: "task",
      input: {},
      isConfirmed: false,
      world: { secrets: {}, browser: [shared.endpoint] },
      onStart: () => {},
      onBreak: () => {},
      onWarning: () => {},
      ...person,
    }).pipe(Effect.provide(Home.layer({ workspace: space.folder })), Effect.runPromise)
  site.posts = []
  return { site, space, repair, saved: () => JSON.parse(space.read("recordings/task.json")) }
}

describe("a person points at the element", () => {
  const POINTS = { hasWindow: true, ask: () => Effect.succeed("point") }
  const asked = async (site, words) => {
    const page = await shared.pageAt(site.origin)
    await page.getByText(words).waitFor()
    return page
  }

  test("where nothing is like it, and it gets locators and evidence", async () => {
    const page = (form, result) => ({ "/": `<form action=/s>${form}</form>`, "/s": result })
    const { site, space, repair, saved } = await recorded(
      page("<label>Search <input name=q></label><button>Search</button>", "<p>Price: <b>$5</b>"),
      [fill({ label: "Search" }, "lamp"), click(button("Search")), read("b", { type: "money" })],
    )
    site.pages = page(
      "<label><span>Was</span> <input name=a></label><label>Wo <input name=b></label><button id=los><i>Los</i></button>",
      "<p><span class=x>Lamp</span> <span class=y>$<i>12</i><sup>50</sup></span> <span class=z>$4</span>",
    )
    site.requests = []
    const repairing = repair(POINTS)
    const window = await asked(site, /Click on the element that was .*"Search"/)
    await window.getByText("Was", { exact: true }).click()
    await asked(site, 'that was button "Search"')
    await window.getByText("Los").click()
    await asked(site, "Click on the value")
    await window.getByText("Lamp").click()
    await asked(site, "That does not read as money")
    await window.getByText("12", { exact: true }).click()

    const { mended, diagnostic } = await repairing
    expect(diagnostic ?? mended.changes.map(({ after }) => after)).toEqual([
      { label: "Was" },
      button("Los"),
      { css: ".y" },
    ])
    expect(site.requests.filter(({ path }) => path === "/s").map(({ url }) => url.search)).toEqual(["?a=lamp&b="])
    expect(saved().ops[2].recorded.target.finder.locators).toContainEqual(expect.objectContaining({ value: "los" }))
    expect((await space.json("run task")).output.value.amount).toBe(12.5)
  })

  test("in a frame and in any row, or gives up and is asked again", async () => {
    const list = (row) => `<ul>${["a", "b"].map((name) => `<li class=${row}><b>${name}</b>`).join("")}</ul>`
    const pages = (row) => ({ "/": "<a href=/gone>Leave</a><iframe src=/list></iframe>", "/list": list(row) })
    const each = { css: ".item", frame: { css: "iframe" } }
    const { site, repair } = await recorded(pages("item"), [
      { op: "extract", as: "rows", each, fields: { name: { target: { css: "b" } } } },
    ])
    site.pages = pages("zq")
    let questions = 0
    const repairing = repair({ ...POINTS, ask: () => Effect.sync(() => ++questions && "point") })
    const window = await asked(site, "Click on a row of the list")
    await window.keyboard.press("Escape")
    await expect.poll(() => questions).toBe(2)
    await asked(site, "Click on a row of the list")
    await window.getByText("Leave").click()
    await asked(site, "Try another")
    await window.frameLocator("iframe").getByText("b", { exact: true }).click()
    expect((await repairing).mended.changes).toMatchObject([{ after: { ...each, css: ".zq" } }])
    expect(site.requests.map(({ path }) => path)).not.toContain("/gone")
  })
})

describe("a commit", () => {
  const pages = (kind) => ({
    "/": "<form method=post action=/order><label>Item <input name=item></label><button>Order</button></form>",
    "/order": `<h1>Thank you</h1><p>Total: <b class=${kind}>$5</b><form method=post action=/pay><button>Pay</button></form>`,
  })
  const ordered = async () => {
    const ops = [fill({ label: "Item" }, "${{ input.item }}"), click(button("Order")), read({ css: ".total", nth: 0 })]
    const task = await recorded(pages("total"), [...ops, click(button("Pay"))], ["--input", "item=mug"])
    task.site.pages = pages("order-total")
    const { runId } = await task.space.json("run task --input item=lamp")
    task.site.posts = []
    return { ...task, runId }
  }

  test("is done only where the person agrees, and never with nothing to check after it", async () => {
    const { site, repair, runId } = await ordered()
    const questions = []
    const person = (answer) => ({
      ask: () => Effect.succeed(0),
      agree: (commit) => Effect.sync(() => questions.push(commit) && answer),
    })
    expect([(await repair(person(false))).diagnostic.op, site.posts]).toEqual([4, []])
    expect(await repair(person(true))).toMatchObject({ committed: ["3"], mended: { changes: [{ op: 4 }] } })
    expect(site.posts).toEqual(["/order item=lamp"])
    expect(questions).toMatchObject(Array(2).fill({ op: "3", input: { item: "lamp" }, begunBy: runId }))
  })

  test("is not done under --yes, but by the command that is then offered", async () => {
    const { site, space } = await ordered()
    const { diagnostic, committed } = await space.json("repair task --yes")
    expect([committed, site.posts]).toEqual([[], []])
    expect(diagnostic.hint).toContain("has begun a commit already")
    await space.json("run task --input item=piano")
    site.posts = []
    const { exit, stderr } = await paste(space, /browserflow .*--allow-commits.*/.exec(diagnostic.hint)[0])
    expect([exit, site.posts]).toEqual([0, ["/order item=lamp"]])
    expect(stderr).toContain("op 3.")
  })
})
