import { extname } from "node:path"
import { Unreadable } from "../../../packages-std/browser/values/Digits.js"
import type { Diagnostic, DiagnosticData } from "../../domain/Diagnostic.js"
import { withHint } from "../../domain/Diagnostic.js"
import { type Json, type JsonObject, own } from "../../domain/Json.js"
import { plural, quote } from "../../domain/Text.js"
import type { FlowSpec } from "../../flow/FlowSpec.js"
import { resolveInputs, secretAsInput } from "../../flow/Inputs.js"
import { MIB, readBytes } from "../../live/Files.js"
import { decodeText } from "./Encoding.js"
import { namer, nearMiss } from "./Header.js"
import { readJsonLines } from "./JsonLines.js"
import { EMPTY, isFilled, problem, showSpot } from "./Sheet.js"
import { type Body, bodyOf, noColumns, type Row } from "./Table.js"
import { columnReader } from "./Values.js"

const MAX_BYTES = 32 * MIB

export interface Table extends Body {
  /** The inputs that a column could have been for. */
  readonly names: ReadonlyArray<string>
  /** The first cell that is not empty, of each input that has one. */
  readonly sample: Readonly<Record<string, string>>
}

export interface TableFile {
  readonly path: string
  /** How users know it. */
  readonly file: string
  readonly encoding?: string | undefined
  /** The inputs that a column may be for. */
  readonly names: ReadonlyArray<string>
}

const readBody = async ({ path, file, encoding, names }: TableFile): Promise<Body> => {
  const bytes = readBytes({ path, file, maxBytes: MAX_BYTES })
  const signature = bytes.toString("hex", 0, 4)
  if (signature === "d0cf11e0")
    throw problem({ file }, "it is an old .xls workbook, or has a password.", "Save it as .xlsx or CSV, without one.")
  if (signature === "504b0304") return bodyOf(file, (await import("./Workbook.js")).readWorkbook(bytes, file), names)
  const text = decodeText(bytes, file, encoding)
  if (/^\s*<(\?xml|!doctype|html|table)/i.test(text))
    throw problem({ file }, "it is a web page or XML.", "Open it in a spreadsheet, and save it as .xlsx or CSV.")
  if (/^\.(json|jsonl|ndjson)$/i.test(extname(path)) || /^\s*\{\s*"/.test(text)) return readJsonLines(text, file, names)
  return bodyOf(file, [(await import("./Delimited.js")).readDelimited(text, file, names)], names)
}

/** Reads CSV, TSV, xlsx or JSON Lines. No message from here quotes a row, since it may hold a secret. */
export const readTable = async (source: TableFile): Promise<Table> => {
  const { file, names } = source
  const body = await readBody(source)
  if (body.rows.length === 0) throw problem(body, "it has no rows.")
  if (body.columns.size === 0) throw noColumns(file, names, body.others)
  const sample = [...body.columns.keys()].flatMap((name) => {
    const cell = body.rows.find(({ cells }) => isFilled(cells.get(name)))?.cells.get(name)
    return cell ? [[name, cell.text]] : []
  })
  return { ...body, names, sample: Object.fromEntries(sample) }
}

/** Refuses a secret's column and the lack of a needed one, and warns of a column that was probably meant to be read. */
const checkColumns = (table: Table, spec: FlowSpec, given: JsonObject): ReadonlyArray<DiagnosticData> =>
  [...new Set([...table.names, ...Object.keys(spec.inputs ?? {})])].flatMap((name) => {
    const input = own(spec.inputs, name)
    const header = table.columns.get(name) ?? table.others.find(namer([name]))
    if (input?.secret && header !== undefined) {
      const { hint, code } = secretAsInput(name)
      const message = `the input "${name}" is a secret, so it cannot come from rows. Remove the column.`
      throw problem({ ...table, header }, message, hint, code)
    }
    if (input?.secret || header !== undefined) return []
    const near = nearMiss(name, table.others)
    if (input && (own(given, name) ?? input.default) === undefined) {
      const hint =
        near === undefined ? `Add one, or give --input ${name}=VALUE.` : `Is ${quote(near)} meant? Rename it "${name}".`
      throw problem(table, `no column is named "${name}", which ${spec.name} needs.`, hint, "input.missing")
    }
    if (near === undefined) return []
    const message = `it is not read, and the input "${name}" has no column.`
    return problem(
      { ...table, header: near },
      message,
      `If it is meant, rename it "${name}".`,
      "rows.column_unused",
    ).toJSON()
  })

/** The first fault in full, and where the others are, so that one round mends them all. */
const summarise = (first: Diagnostic, rows: ReadonlySet<Row>): Diagnostic => {
  const others = [...rows].slice(1)
  if (others.length === 0) return first
  const spots = `${others.slice(0, 10).map(showSpot).join(", ")}${others.length > 10 ? ", …" : ""}`
  const hint = [first.hint, `${plural(others.length, "more row")} to mend: ${spots}.`].filter(Boolean).join("\n")
  return withHint(first, hint)
}

/** One checked input for each row. `given` stands in where an input has no column, or its cell is empty. */
export const inputsOf = (
  table: Table,
  spec: FlowSpec,
  given: JsonObject,
): { readonly inputs: ReadonlyArray<JsonObject>; readonly warnings: ReadonlyArray<DiagnosticData> } => {
  const warnings = [...table.warnings, ...checkColumns(table, spec, given)]
  const columns = [...table.columns].flatMap(([name, header]) => {
    const input = own(spec.inputs, name)
    if (!input) return []
    const cells = table.rows.map((row) => row.cells.get(name) ?? EMPTY)
    const isNeeded = (own(given, name) ?? input.default) === undefined
    return { name, header, isNeeded, read: columnReader(input, cells, table.usualMark) }
  })
  const faulty = new Set<Row>()
  let first: Diagnostic | undefined
  const rows = table.rows.map((row) =>
    columns.flatMap(({ name, header, isNeeded, read }): ReadonlyArray<readonly [string, Json]> => {
      const refuse = (code: string, message: string, hint?: string): [] => {
        first ??= problem({ ...table, ...row, header }, message, hint, code)
        faulty.add(row)
        return []
      }
      const cell = row.cells.get(name) ?? EMPTY
      // JSON can tell an empty string from no value.
      if (!isFilled(cell) && !(cell.value === "" && own(spec.inputs, name)?.type === "string")) {
        if (!isNeeded) return []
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
  return { inputs: rows.map((values) => resolveInputs(spec, { ...given, ...Object.fromEntries(values) })), warnings }
}
