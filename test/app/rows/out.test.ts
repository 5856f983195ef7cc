import Papa from "papaparse"
import { expect, test } from "vitest"
import { checkOutFormat, openOut } from "../../../src/app/rows/Out.js"
import { workspace } from "../../support/workspace.js"

const open = async (file) => {
  const space = workspace({ [file]: "from before" })
  const out = await openOut({ path: space.path(file), file }, () => false)
  let row = 0
  const add = (input, fields) => {
    const line = { row: ++row, input, status: "succeeded", runId: `R${row}`, journal: "j", warnings: [], ...fields }
    out.append(line)
    return line
  }
  const text = () => space.read(file)
  return { add, text, close: out.close, table: () => Papa.parse(text(), { delimiter: ",", skipEmptyLines: true }).data }
}

test("the CSV is whole after every line, as later rows bring columns", async () => {
  const { add, table, text, close } = await open("out.csv")
  add({ query: 'é, "a"\nb' }, { status: "failed", diagnostic: { code: "x.y", message: "no,\nnone" } })
  expect(table()[1]).toEqual(["1", 'é, "a"\nb', "failed", "x.y", "no,\nnone", "R1"])
  add({ query: "b" }, { output: { price: null, status: 200 } })
  add({ query: "c" }, { output: { price: { amount: -1.5 }, query: "C", tags: ["a"] } })
  await close()
  expect(table().map((cells) => cells.join("|"))).toEqual([
    "row|query|status|output.status|price.amount|output.query|tags|error.code|error.message|runId",
    '1|é, "a"\nb|failed|||||x.y|no,\nnone|R1',
    "2|b|succeeded|200||||||R2",
    '3|c|succeeded||-1.5|C|["a"]|||R3',
  ])
  expect(text()).toMatch(/^\ufeffrow,.*runId\r\n/)
})

test("a file of many chunks gets a new column", async () => {
  const { add, table, close } = await open("out.csv")
  const long = '日本,"\n'.repeat(5000)
  for (let row = 0; row < 5; row++) add({ long }, { output: {} })
  add({ long }, { output: 7 })
  await close()
  expect(
    table()
      .slice(1)
      .map((cells) => [cells[1] === long, cells[3], cells.length]),
  ).toEqual([...Array(5).fill([true, "", 7]), [true, "7", 7]])
})

test("no text becomes a formula", async () => {
  const { add, table, close } = await open("out.csv")
  const texts = ["=1+1", "+1", "-1+1", "@A1", "\t=1", " =1", "a;=1"]
  add({}, { output: { "=A1": "-5", n: -1e-7, ...Object.fromEntries(texts.map((text, index) => [`t${index}`, text])) } })
  await close()
  const [header, cells] = table()
  expect(header[2]).toBe("'=A1")
  expect(cells.slice(2, -3)).toEqual(["-5", "-1e-7", "'=1+1", "'+1", "'-1+1", "'@A1", "'\t=1", "' =1", "a;'=1"])
})

test("JSON Lines holds each line as it is", async () => {
  const { add, text, close } = await open("deep/out.jsonl")
  const lines = [add({ a: "=1" }, { output: { b: null } }), add({ a: "\n" }, {})]
  expect(text().trimEnd().split("\n").map(JSON.parse)).toEqual(lines)
  await close()
})

test("another kind of file is refused", () => {
  expect(() => checkOutFormat("out.xls")).toThrow(".csv, .xlsx or .jsonl")
})

test("a value that is too long for a cell goes on in further columns, and nothing is cut", async () => {
  const { add, table, close } = await open("out.csv")
  const items = Array.from({ length: 500 }, (_, index) => ({ name: `item ${index}`, about: "é, ".repeat(50) }))
  const text = `${"x".repeat(31_999)}😀${"y".repeat(31_998)}=1+1`
  add({}, { output: { items: [1], text: "short", after: 1 } })
  add({}, { output: { items, text, after: 2 } })
  await close()
  const [header, first, second] = table()
  expect(header.slice(2, 9)).toEqual(["items", "items (2)", "items (3)", "text", "text (2)", "text (3)", "after"])
  expect(first.slice(2, 9)).toEqual(["[1]", "", "", "short", "", "", "1"])
  expect(JSON.parse(second.slice(2, 5).join(""))).toEqual(items)
  expect(second.slice(5, 9)).toEqual(["x".repeat(31_999), `😀${"y".repeat(31_998)}`, "'=1+1", "2"])
  expect(Math.max(...second.map(({ length }) => length))).toBeLessThanOrEqual(32_000)
})

test("a Run's warnings have a column, from the first row that has any", async () => {
  const { add, table, close } = await open("out.csv")
  const warning = { code: "a.b", message: "it drifted.", step: "look" }
  add({}, { output: { warnings: 1 } })
  add({}, { output: { late: 2 }, warnings: [warning, warning, { code: "c.d", message: "mind that." }] })
  await close()
  expect(table().map((cells) => cells.slice(2, -3))).toEqual([
    ["warnings", "late", "run.warnings"],
    ["1", "", ""],
    ["", "2", "look: a.b: it drifted.\nc.d: mind that."],
  ])
})
