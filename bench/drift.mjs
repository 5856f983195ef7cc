// Records elements on an old page and looks for them on a newer one, beside Playwright's own locator generator.
// The folder's layout is in docs/benchmarks.md.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Tool } from "browserflow"
import { browser, RecordDriver, record } from "browserflow/browser"
import { Effect } from "effect"
import { launchPeer, mask, pathArgument, runLive, serve, share } from "./support.mjs"

const folder = pathArgument("node bench/drift.mjs FOLDER")
const cases = JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"))
const site = await serve()
const peer = await launchPeer()
const page = await peer.newPage({ viewport: { width: 1280, height: 720 } })

const marked = ({ target }) => `[data-n='${target}']`

/** Each contender learns the elements on the page being served, and gives a function that looks for them again. */
const contenders = {
  browserflow: async (group) => {
    const reads = group.map((each, index) => ({
      op: "extract",
      as: `e${index}`,
      target: { css: marked(each) },
      attribute: "data-n",
      optional: true,
      timeout: 0,
    }))
    const recording = await runLive(
      record({ name: "drift", ops: [{ op: "navigate", url: site.url }, ...reads] }, RecordDriver.chromium),
    )
    return () => runLive(Effect.map(Tool.call(browser.tool(recording), {}), Object.values))
  },
  "Playwright's generator": async (group) => {
    const locators = []
    await page.goto(site.url)
    for (const each of group) locators.push(await page.locator(marked(each)).normalize())
    return async () => {
      await page.goto(site.url)
      const picks = []
      // Several matches are an error in Playwright's strict mode, and so no pick.
      for (const locator of locators)
        picks.push(await locator.evaluateAll((found) => (found.length === 1 ? found[0].dataset.n : null)))
      return picks
    }
  },
}

const surviving = cases.filter(({ accept }) => accept.length > 0).length
const table = {}
for (const [name, learn] of Object.entries(contenders)) {
  const tallies = { plain: { found: 0, wrong: 0 }, masked: { found: 0, wrong: 0 } }
  for (const after of new Set(cases.map((each) => each.after))) {
    const group = cases.filter((each) => each.after === after)
    site.html = readFileSync(join(folder, group[0].before), "utf8")
    const lookAgain = await learn(group)
    for (const [mode, tally] of Object.entries(tallies)) {
      const html = readFileSync(join(folder, after), "utf8")
      site.html = mode === "masked" ? mask(html) : html
      for (const [index, pick] of (await lookAgain()).entries())
        if (pick) tally[group[index].accept.includes(pick) ? "found" : "wrong"]++
    }
  }
  for (const [mode, { found, wrong }] of Object.entries(tallies))
    table[`${name}, ${mode}`] = { found: share(found, surviving), wrong }
}
await peer.close()
console.table(table)
