import { extname } from "node:path"
import { Unreadable } from "../../../packages-std/browser/authoring.js"
import type { Code } from "../../core/domain/Codes.js"
import { Diagnostic, withHint } from "../../core/domain/Diagnostic.js"
import { type Json, type JsonObject, own } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { plural, quote } from "../../core/domain/Text.js"
import type { Compiled } from "../../core/flow/Compile.js"
import type { Schedule } from "../../core/flow/FlowSpec.js"
import { resolveInputs } from "../../core/flow/Inputs.js"
import { MIB, readBytes } from "../../host/Files.js"
import { checkColumns } from "./Columns.js"
import { decodeText } from "./Encoding.js"
import { type Naming, namingOf } from "./Header.js"
import { readJsonLines } from "./JsonLines.js"
import { EMPTY, isFilled, problem, type Sheet, showSpot } from "./Sheet.js"
import { type Body, bodyOf, noColumns, type Row } from "./Table.js"
import { sheetMeant, sheetNamed } from "./Tabs.js"
import { columnReader } from "./Values.js"

export const MAX_TABLE_BYTES = 32 * MIB

export interface Table extends Body {
  readonly naming: Naming
  /** The first cell that is not empty, of each input that has one. */
  readonly sample: Readonly<Record<string, string>>
}

export interface TableFile extends Pick<Schedule, "encoding" | "sheet" | "hiddenRows" | "column"> {
  readonly path: string
  /** How users know it. */
  readonly file: string
  /** Its content, where it is not to be read from `path`. */
  readonly bytes?: Buffer | undefined
  /** The inputs that a column may be for. */
  readonly names: ReadonlyArray<string>
}

interface Opened {
  /** JSON Lines have no header to find, and so are a Body at once. It throws where no sheet can be chosen. */
  readonly read: () => Sheet | Body
  /** The visible sheets of a workbook. */
  readonly sheets: ReadonlyArray<string>
}

export const openTable = async (source: TableFile, naming: Naming): Promise<Opened> => {
  const {
    path,
    file,
    encoding,
    sheet,
    hiddenRows,
    bytes = readBytes({ path, file, maxBytes: MAX_TABLE_BYTES }),
  } = source
  const signature = bytes.toString("hex", 0, 4)
  if (signature === "d0cf11e0")
    throw problem({ file }, "it is an old .xls workbook, or has a password.", "Save it as .xlsx or CSV, without one.")
  if (signature === "504b0304") {
    const tabs = (await import("./Workbook.js")).readWorkbook(bytes, file)
    const read = (): Sheet => (sheet === undefined ? sheetMeant(file, tabs, naming) : sheetNamed(file, tabs, sheet))
    return { read, sheets: tabs.flatMap(({ name, isVisible }) => (isVisible ? name : [])) }
  }
  // A filter that was on when a sheet was saved as CSV is lost, and --hidden-rows skip would seem to hold.
  if (sheet !== undefined || hiddenRows !== undefined)
    throw problem(
      { file },
      "it is no xlsx workbook, so it has no sheets or hidden rows.",
      `Leave out ${sheet === undefined ? "--hidden-rows" : "--sheet"}.`,
    )
  const text = decodeText(bytes, file, encoding)
  if (/^\s*<(\?xml|!doctype|html|table)/i.test(text))
    throw problem({ file }, "it is a web page or XML.", "Open it in a spreadsheet, and save it as .xlsx or CSV.")
  if (/^\.(json|jsonl|ndjson)$/i.test(extname(path)) || /^\s*\{\s*"/.test(text))
    return { read: () => readJsonLines(text, file, naming), sheets: [] }
  const { readDelimited } = await import("./Delimited.js")
  return { read: () => readDelimited(text, file, naming), sheets: [] }
}

/** Reads CSV, TSV, xlsx or JSON Lines. No message from here quotes a row, since it may hold a secret. */
export const readTable = async (source: TableFile): Promise<Table> => {
  const { names, column = {} } = source
  const unknown = Object.keys(column).find((name) => !names.includes(name))
  if (unknown !== undefined) {
    const message = `there is no input ${quote(unknown)} to read from the column ${quote(column[unknown])}.`
    throw new Diagnostic({ code: "input.unknown", message, hint: suggest(unknown, names) })
  }
  const naming = namingOf(names, column)
  const content = (await openTable(source, naming)).read()
  const body = "lines" in content ? bodyOf(content, naming, source.hiddenRows) : content
  if (body.rows.length === 0) throw problem(body, `it has no rows${source.hiddenRows === "skip" ? " in view" : ""}.`)
  if (body.columns.size === 0) throw noColumns(body, naming, body.others)
  const sample = [...body.columns.keys()].flatMap((name) => {
    const cell = body.rows.find(({ cells }) => isFilled(cells.get(name)))?.cells.get(name)
    return cell ? [[name, cell.text]] : []
  })
  return { ...body, naming, sample: Object.fromEntries(sample) }
}

/** The first fault in full, and where the others are, so that one round mends them all. */
const summarise = (first: Diagnostic, rows: ReadonlySet<Row>): Diagnostic => {
  const others = [...rows].slice(1)
  if (others.length === 0) return first
  const spots = `${others.slice(0, 10).map(showSpot).join(", ")}${others.length > 10 ? ", …" : ""}`
  const hint = [first.hint, `${plural(others.length, "more row")} to mend: ${spots}.`].filter(Boolean).join("\n")
  return withHint(first, hint)
}

/** One checked input for each row. `given` stands in where an input has no column, or its cell is empty. */
export const inputsOf = (table: Table, compiled: Compiled, given: JsonObject): ReadonlyArray<JsonObject> => {
  const { spec } = compiled
  checkColumns(table, table.naming, compiled, given)
  const columns = [...table.columns].flatMap(([name, header]) => {
    const input = own(spec.inputs, name)
    if (!input) return []
    const cells = table.rows.map((row) => row.cells.get(name) ?? EMPTY)
    const isNeeded = (own(given, name) ?? input.default) === undefined
    return {
      name,
      header,
      isNeeded,
      isSeparated: input.separator !== undefined,
      read: columnReader(input, cells, table.usualMark),
    }
  })
  const faulty = new Set<Row>()
  let first: Diagnostic | undefined
  const rows = table.rows.map((row) =>
    columns.flatMap(({ name, header, isNeeded, isSeparated, read }): ReadonlyArray<readonly [string, Json]> => {
      const refuse = (code: Code, message: string, hint?: string): [] => {
        first ??= problem({ ...table, ...row, header }, message, hint, code)
        faulty.add(row)
        return []
      }
      const cell = row.cells.get(name) ?? EMPTY
      // JSON can tell an empty string from no value.
      if (!isFilled(cell) && !(cell.value === "" && own(spec.inputs, name)?.type === "string")) {
        if (!isNeeded) return []
        if (isSeparated && cell.fault === undefined) return [[name, []]]
        const hint = `Fill it, delete the row, or give empty cells a value: --input ${name}=VALUE, or --input ${name}= for no text.`
        return refuse("input.missing", `it is empty, and ${spec.name} needs the input "${name}".`, hint)
      }
      try {
        return [[name, read(cell)]]
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error
        return refuse("input.invalid", `${quote(cell.text)} cannot be used: ${error.message}.`, error.hint)
      }
    }),
  )
  if (first) throw summarise(first, faulty)
  return rows.map((values) => resolveInputs(spec, { ...given, ...Object.fromEntries(values) }))
}
