import { mkdirSync, readFileSync, rmdirSync } from "node:fs"
import { strFromU8, unzipSync } from "fflate"
import { describe, expect, test, vi } from "vitest"
import { holdsOther, writeTable } from "../../../src/app/rows/Out.js"
import { whole } from "../../../src/app/rows/Spread.js"
import { NEVER, serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const linesIn = (space, file) =>
  space
    .read(file)
    .replace(/^\ufeff/, "")
    .split(/\r?\n/)
    .slice(0, -1)

/** The cells of a workbook as XML has them: a text, a number, or a number with its format. */
const sheetIn = (space, file) => {
  const parts = unzipSync(readFileSync(space.path(file)))
  const all = (part, pattern) => [...strFromU8(parts[`xl/${part}.xml`]).matchAll(pattern)]
  const texts = all("sharedStrings", /<t[^>]*>([^<]*)/g).map(([, text]) => text)
  const formats = new Map(all("styles", /<numFmt numFmtId="(\d+)" formatCode="([^"]*)/g).map(([, ...entry]) => entry))
  const [[styles]] = all("styles", /<cellXfs.*<\/cellXfs>/gs)
  const formatOf = styles.match(/<xf\b[^>]*>/g).map((style) => formats.get(/numFmtId="(\d+)/.exec(style)?.[1]))
  return all("worksheets/sheet1", /<row.*?<\/row>/gs).map(([row]) =>
    [...row.matchAll(/<c ([^>]*)><v>([^<]*)/g)].map(([, attributes, value]) => {
      const format = formatOf[/ s="(\d+)/.exec(attributes)?.[1]]
      if (attributes.includes('t="s"')) return texts[value]
      return attributes.includes('t="b"') ? value === "1" : format ? [Number(value), format] : Number(value)
    }),
  )
}

/** A Flow whose output is what a site answers. */
const answering = async (answer, files = {}) => {
  const site = await serve({ "/": ({ query }) => answer(query.get("q")) })
  const flow = {
    name: "ask",
    inputs: { q: { type: "string", default: "" } },
    steps: [{ id: "get", use: "http:get", with: { url: `${site.origin}/?q=\${{ input.q }}` } }],
    output: "${{ steps.get.body }}",
  }
  return { site, space: workspace({ "flow.json": flow, ...files }) }
}

const ITEMS = [
  { code: "007", shop: "own", price: { amount: 1.5 } },
  { code: "=A1", tags: ["a", "b"] },
]

describe("a single Run", () => {
  test("has a line for each object of its one list, beside the rest of its output", async () => {
    const { space } = await answering(() => ({ json: { shop: "North", items: ITEMS, sizes: [1] } }))
    expect(await space.cli("run flow.json --out a/out.csv")).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("Wrote 2 lines to a/out.csv."),
    })
    expect(linesIn(space, "a/out.csv")).toEqual([
      "shop,items.shop,sizes,code,price.amount,tags",
      "North,own,[1],007,1.5,",
      `North,,[1],'=A1,,"[""a"",""b""]"`,
    ])
    expect(await space.json("resume last --out out.jsonl")).toMatchObject({ exit: 0, out: "out.jsonl" })
    expect(JSON.parse(linesIn(space, "out.jsonl")[1])).toEqual({ shop: "North", sizes: [1], ...ITEMS[1] })
  })

  test("with two lists has one line, until one of them is spread", async () => {
    const { space, site } = await answering(() => ({ json: { a: [{ x: 1 }], in: { b: [{ y: 2 }, { y: 3 }] } } }))
    expect((await space.cli("run flow.json --out out.csv")).stderr).toContain("--spread a or --spread in.b")
    expect(linesIn(space, "out.csv")).toHaveLength(2)
    await space.cli("resume last --spread in.b")
    expect(linesIn(space, "out.csv")).toEqual(["a,y", '"[{""x"":1}]",2', '"[{""x"":1}]",3'])
    expect(site.requests).toHaveLength(1)
  })

  test("that is killed leaves the file as it was, and resume writes it", async () => {
    let answer = NEVER
    const { space, site } = await answering(() => answer, { "out.csv": "before" })
    const { child, ended } = space.start("run flow.json --out out.csv --spread output".split(" "))
    await vi.waitUntil(() => site.requests.length > 0, { timeout: 60_000 })
    expect((await space.json("run flow.json --out out.csv")).diagnostic.code).toBe("run.busy")
    child.kill("SIGKILL")
    await ended
    answer = { status: 500 }
    expect((await space.json("resume last")).exit).toBe(1)
    expect(space.read("out.csv")).toBe("before")
    answer = { json: ["a", "", "b"] }
    await space.json("resume last")
    expect(linesIn(space, "out.csv")).toEqual(["output", "a", '""', "b"])
  })

  test("whose file cannot be written keeps its output, and none begins for such a file", async () => {
    const { space, site } = await answering(() => {
      mkdirSync(space.path("out.xlsx"))
      return { json: { a: 1 } }
    })
    const { runId, diagnostic, ...rest } = await space.json("run flow.json --out out.xlsx")
    expect(rest).toMatchObject({ exit: 1, output: { a: 1 } })
    expect(diagnostic).toMatchObject({ code: "file.unwritable", hint: expect.stringContaining(`resume ${runId}`) })
    expect((await space.json("run flow.json --out out.xlsx")).diagnostic.code).toBe("file.unwritable")
    rmdirSync(space.path("out.xlsx"))
    await space.json(`resume ${runId}`)
    expect([sheetIn(space, "out.xlsx"), site.requests.length]).toEqual([[["a"], [1]], 1])
  })
})

describe("a batch", () => {
  const ROWS = { "rows.csv": "q\ntwo\nnone\nlate" }
  const answers = { two: { json: { items: [{ n: 1 }, { n: 2 }] } }, none: { json: { items: [] } } }

  test("has a line for each element and for each row without any, also after resume", async () => {
    let late = { status: 404 }
    const { space } = await answering((q) => answers[q] ?? late, ROWS)
    const shown = () => linesIn(space, "out.csv").map((line) => line.split(",").slice(0, 4).join())
    const { results } = await space.json("run flow.json --rows rows.csv --spread items")
    expect(results.map(({ output }) => output)).toEqual([{ n: 1 }, { n: 2 }, {}, undefined])
    await space.json("run flow.json --rows rows.csv --out out.csv --spread items")
    const first = ["row,q,status,n", "1,two,succeeded,1", "1,two,succeeded,2", "2,none,succeeded,"]
    expect(shown()).toEqual([...first, "3,late,failed,"])
    late = { json: { items: [{ n: 3 }] } }
    await space.json("resume last")
    expect(shown()).toEqual([...first, "3,late,succeeded,3"])
  })

  test.each([
    ["SIGKILL", 1],
    ["SIGINT", 3],
  ])("has a whole workbook after %s, and resume completes it", async (signal, kept) => {
    let late = NEVER
    const { space, site } = await answering((q) => answers[q] ?? late, ROWS)
    const { child, ended } = space.start("run flow.json --rows rows.csv --out out.xlsx --concurrency 1".split(" "))
    await vi.waitUntil(() => site.requests.length === 3, { timeout: 60_000 })
    child.kill(signal)
    await ended
    expect(sheetIn(space, "out.xlsx")).toHaveLength(kept)
    expect(holdsOther(space.path("out.xlsx"), "another")).toBe(kept > 1)
    late = answers.two
    await space.json("resume last")
    const sheet = sheetIn(space, "out.xlsx")
    expect(sheet.map(([row]) => row)).toEqual(["row", 1, 2, 3])
    expect(holdsOther(space.path("out.xlsx"), sheet[1].at(-1))).toBe(false)
  })
})

describe("a workbook", () => {
  const written = async (values, isDate = () => false) => {
    const space = workspace()
    const lines = values.map((value) => whole({ value }))
    await writeTable({ path: space.path("o.xlsx"), file: "o.xlsx" }, { lines, outline: whole(null), isDate })
    return sheetIn(space, "o.xlsx").slice(1)
  }

  test("keeps text as it is, and numbers as numbers", async () => {
    const same = ["007", "=1+1", "2026-03-04", " a\n", "constructor", "__proto__", "😀", -1.5, 0, true, false]
    expect((await written(same)).flat()).toEqual(same)
    expect((await written(["a\r\x01\ufffd\ud800", "_x0041_", 123456789012, 1234567890123456])).flat()).toEqual([
      "a_x000D__x0001__xFFFD__xD800_",
      "_x005F_x0041_",
      [123456789012, "0"],
      "1234567890123456",
    ])
    expect(await written(["x".repeat(32_001)])).toEqual([["x".repeat(32_000), "x"]])
  })

  test("has a date wherever a cell can hold it", async () => {
    const dates = ["2026-03-04", "2026-03-04T18:00:00+01:00", "1850-01-01", "2026-02-30"]
    expect((await written(dates, () => true)).flat()).toEqual([
      [46085, "yyyy-mm-dd"],
      [46085.75, "yyyy-mm-dd hh:mm:ss&quot;+01:00&quot;"],
      ...dates.slice(2),
    ])
  })

  test("that would pass a limit is refused, and never cut", () =>
    expect(written(Array(1_048_576).fill(1))).rejects.toThrow("1,048,576 lines"))

  test("has dates where a Recording read them, also through a Flow, and a header where it read nothing", async () => {
    const site = await serve({ "/": "<ul><li><b>2026-03-04</b> <i>2026-03-05</i></ul>" })
    const fields = { due: { target: { css: "b" }, type: "date" }, code: { target: { css: "i" } } }
    const list = { op: "extract", as: "bills", each: { css: "li" }, fields, empty: { text: "None" } }
    const space = workspace({
      "ops.json": [{ op: "navigate", url: site.origin }, list],
      "flow.json": {
        name: "open",
        steps: [{ id: "all", use: "browser:bills" }],
        output: { open: "${{ steps.all.bills.filter(bill, bill.code != '') }}" },
      },
    })
    await space.json("record bills --ops ops.json --offline")
    for (const target of ["bills", "flow.json"]) {
      await space.json(`run ${target} --out ${target}.xlsx`)
      expect(sheetIn(space, `${target}.xlsx`)).toEqual([
        ["due", "code"],
        [[46085, "yyyy-mm-dd"], "2026-03-05"],
      ])
    }
    site.pages = { "/": "<p>None</p>" }
    await space.json("run bills --out out.csv")
    expect(linesIn(space, "out.csv")).toEqual(["due,code"])
    expect(await space.json("run bills --out out.csv --spread bill")).toMatchObject({
      exit: 2,
      diagnostic: { hint: "Its lists: bills." },
    })
    expect((await space.json("run bills --spread bills")).diagnostic.message).toBe("--spread goes with --out.")
  })
})
