// Records elements on an old page, and ranks the candidates on a newer one for each that a Run would miss there.
// The folder is that of bench/drift.mjs. With CACHE, the pages are surveyed once, and later calls only rank.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { RecordDriver, record } from "browserflow/browser"
import { importSource, launchPeer, mask, pathArgument, runLive, serve, share } from "./support.mjs"

const folder = pathArgument("node bench/repair.mjs FOLDER [CACHE]")
const cache = process.argv[3]
const read = (file) => readFileSync(join(folder, file), "utf8")

const useOf = ({ tag, role }) =>
  tag === "select" ? "select" : /^(checkbox|radio)$/.test(role) ? "check" : /box$/.test(role) ? "fill" : "click"

const recordElements = async (site, group) => {
  const reads = group.map(({ target }, index) => ({
    op: "extract",
    as: `e${index}`,
    target: { css: `[data-n='${target}']` },
    attribute: "data-n",
    timeout: 0,
  }))
  const ops = [{ op: "navigate", url: site.url }, ...reads]
  const recording = await runLive(record({ name: "drift", ops }, RecordDriver.chromium))
  return recording.ops.slice(1).map(({ recorded }) => recorded.target)
}

/** Each element that is not plainly found, with the survey of its page. Equal questions share a survey. */
const gather = async () => {
  const cases = JSON.parse(read("cases.json"))
  const { pageScript } = await importSource("src/browser/PageScript.ts")
  const site = await serve()
  const peer = await launchPeer()
  const page = await peer.newPage({ viewport: { width: 1280, height: 720 } })
  await page.addInitScript(pageScript("repair"))
  const ask = (...call) =>
    page.evaluate(([method, ...args]) => window[Symbol.for("browserflow.repair")][method](...args), call)
  const [breaks, surveys] = [[], {}]
  for (const after of new Set(cases.map((each) => each.after))) {
    const group = cases.filter((each) => each.after === after)
    site.html = read(group[0].before)
    const elements = await recordElements(site, group)
    for (const mode of ["plain", "masked"]) {
      site.html = mode === "masked" ? mask(read(after)) : read(after)
      await page.goto(site.url)
      for (const [index, element] of elements.entries()) {
        const question = { use: useOf(element.evidence), row: element.evidence.row }
        const standing = await ask("standing", element.finder, question)
        if (standing.status === "found") continue
        const survey = JSON.stringify([after, mode, question])
        surveys[survey] ??= await ask("survey", question, [])
        const right = []
        for (const mark of group[index].accept)
          right.push(...(await ask("standing", { css: `[data-n='${mark}']`, hidden: true }, question)).matches)
        breaks.push({ site: group[index].site, mode, element, question, standing, survey, right })
      }
    }
  }
  await peer.close()
  return { breaks, surveys }
}

const { breaks, surveys } = cache && existsSync(cache) ? JSON.parse(readFileSync(cache, "utf8")) : await gather()
if (cache && !existsSync(cache)) writeFileSync(cache, JSON.stringify({ breaks, surveys }))

const { rank } = await importSource("src/authoring/repair/Rank.ts")
const { wantedFrom } = await importSource("src/authoring/repair/Wanted.ts")

const results = breaks.map(({ element, question, standing, survey, right, ...rest }) => {
  const purpose = question.use === "fill" || question.use === "select" ? "field" : "control"
  const { proposals, isClear } = rank(
    { ...wantedFrom(element, {}), use: question.use, purpose },
    surveys[survey],
    standing,
  )
  const at = proposals.findIndex(({ candidate }) => right.includes(candidate.id))
  return { ...rest, hasDrifted: standing.status === "drifted", survives: right.length > 0, at, isClear }
})

const tally = (all) => {
  const missed = all.filter(({ hasDrifted }) => !hasDrifted)
  const there = missed.filter(({ survives }) => survives)
  const drifted = all.filter(({ hasDrifted }) => hasDrifted)
  return {
    gone: missed.length - there.length,
    "right first": share(there.filter(({ at }) => at === 0).length, there.length),
    "among those shown": there.filter(({ at }) => at >= 0).length,
    "--yes, right": there.filter(({ at, isClear }) => isClear && at === 0).length,
    "--yes, wrong": all.filter(({ at, isClear }) => isClear && at !== 0).length,
    "drifted, refreshed": share(drifted.filter(({ isClear }) => isClear).length, drifted.length),
  }
}

const by = (key) =>
  [...new Set(results.map((each) => each[key]))].map((name) => [name, tally(results.filter((r) => r[key] === name))])
console.table(Object.fromEntries([...by("mode"), ...by("site")]))
