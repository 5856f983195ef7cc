import { expect, it } from "vitest"
import { open, read, useBrowser } from "../../support/browser.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const { task } = useBrowser()

/** Each tick swaps a text, and does `more`. */
const ticking = (more = "") => ({
  "/": `<time id=ago>now</time><b id=price>1</b><p id=box></p><script src=/clock.js></script>`,
  "/clock.js": {
    headers: { "content-type": "text/javascript" },
    body: `var ticks = 0; const tick = () => { ago.textContent = ++ticks + " s"; ${more}; setTimeout(tick, 1000) }; setTimeout(tick, 1000)`,
  },
})

it("a Run does not wait for a clock that recording saw only tell the time, until the site's code changes", async () => {
  const site = await serve(ticking())
  const space = workspace({ "ops.json": [{ op: "navigate", url: site.origin }, read("#price")] })
  await space.cli("record price --ops ops.json")
  expect(JSON.parse(space.read("recordings/price.json")).requests.clocks).toHaveLength(2)
  const waits = async () => (await space.cli("run price --verbose")).stderr.includes("a timer")
  expect(await waits()).toBe(false)
  site.pages = ticking("price.title = ticks")
  expect(await waits()).toBe(true)
})

it.each([
  ["changes a value that is read", "if (ticks === 1) price.textContent = 2"],
  ["adds to the page", "box.append(document.createElement('hr'))"],
  ["adds a listener", "if (ticks === 2) box.addEventListener('click', () => {})"],
  ["sets other work going", "setTimeout(() => {}, 10)"],
])("a timer that %s is no clock", async (_, more) => {
  const { recording } = await task({ before: ticking(more), ops: [open, read("#price")] })
  expect(recording.requests.clocks).toBeUndefined()
})
