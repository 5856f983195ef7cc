// Long lists and large pages, beside plain Playwright on the same browser, in alternating rounds.
import { Browser, Tool } from "browserflow"
import { browser, RecordDriver, record } from "browserflow/browser"
import { Effect } from "effect"
import { launchPeer, median, runLive, serve } from "../support.mjs"

const ROUNDS = 5

const site = await serve()
const peer = await launchPeer()
const open = { op: "navigate", url: site.url }
const repeat = (count, html) => Array.from({ length: count }, (_, index) => html(index)).join("")

const timed = (effect) =>
  Effect.suspend(() => {
    const start = performance.now()
    return Effect.map(effect, () => performance.now() - start)
  })

/** The median times of two ways of doing a thing, each on a page that it has just opened. */
const compare = (ours, theirs) =>
  runLive(
    Effect.gen(function* () {
      const service = yield* Browser
      const page = yield* Effect.promise(() => peer.newPage())
      const rounds = []
      for (let round = 0; round < ROUNDS; round++) {
        yield* service.act(open)
        const our = yield* timed(ours(service))
        yield* Effect.promise(() =>
          page
            .goto(site.url)
            .then(() => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))))),
        )
        rounds.push([our, yield* timed(Effect.promise(() => theirs(page)))])
      }
      yield* Effect.promise(() => page.close())
      const [our, their] = [0, 1].map((side) => median(rounds.map((times) => times[side])))
      return {
        "browserflow, ms": Math.round(our),
        "Playwright, ms": Math.round(their),
        ratio: +(our / their).toFixed(2),
      }
    }),
  )

const table = {}

const fields = [".name", ".sku", ".price"]
for (const count of [500, 5000]) {
  site.html = `<!doctype html><ul>${repeat(count, (index) => `<li><b class="name">Item ${index}</b> <i class="sku">S-${index}</i> <span class="price">$${index}.50</span>`)}</ul>`
  table[`read ${count} rows of 3 fields`] = await compare(
    (service) =>
      service.read({ op: "rows", each: { css: "li" }, fields: fields.map((css) => ({ name: css, target: { css } })) }),
    (page) =>
      page
        .locator("li")
        .evaluateAll(
          (rows, parts) => rows.map((row) => parts.map((css) => row.querySelector(css).textContent)),
          fields,
        ),
  )
}

site.html = `<!doctype html><button id="save">Save</button><label>Note <input name="note"></label>${repeat(4000, (index) => `<div><h3>Item ${index}</h3><p>Text</p><a href="/${index}">Open ${index}</a><button>Pick ${index}</button></div>`)}`
const targets = {
  click: { role: "button", name: "Save" },
  fill: { role: "textbox", name: "Note" },
  extract: { role: "link", name: "Open 777" },
}
const ops = [
  open,
  { op: "click", target: targets.click },
  { op: "fill", target: targets.fill, value: "x" },
  { op: "extract", as: "to", target: targets.extract, attribute: "href" },
]
const recording = await runLive(
  Effect.tap(record({ name: "large", ops }, RecordDriver.chromium), (made) => Tool.call(browser.tool(made), {})),
)
const byRole = (page, { role, name }) => page.getByRole(role, { name, exact: true })
for (const { op, target, recorded } of recording.ops.slice(1)) {
  const { finder } = recorded.target
  table[`${op} among 20,000 elements`] = await compare(
    (service) =>
      op === "extract"
        ? service.read({ op: "value", target: finder })
        : service.act({ op, target: finder, value: "x" }),
    (page) =>
      ({ click: (found) => found.click(), fill: (found) => found.fill("x"), extract: (found) => found.innerText() })[
        op
      ](byRole(page, target)),
  )
}

await peer.close()
console.table(table)
