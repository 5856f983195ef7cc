import { isObject, type Json, type JsonObject, parseJson } from "../../domain/Json.js"
import { namer } from "./Header.js"
import { type Cell, EMPTY, MAX_ROWS, problem, tooManyRows } from "./Sheet.js"
import type { Body, Row } from "./Table.js"

const objectIn = (text: string): JsonObject | undefined => {
  try {
    const value = parseJson(text)
    return isObject(value) ? value : undefined
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
    return undefined
  }
}

const toCell = (value: Json): Cell =>
  value === null ? EMPTY : { text: typeof value === "string" ? value : JSON.stringify(value), value }

/** An object on each line, whose keys are its headers. */
export const readJsonLines = (text: string, file: string, names: ReadonlyArray<string>): Body => {
  const nameOf = namer(names)
  const columns = new Map<string, string>()
  const others = new Set<string>()
  const rows: Array<Row> = []
  for (const [index, source] of text.split("\n").entries()) {
    if (source.trim() === "") continue
    if (rows.length === MAX_ROWS) throw tooManyRows({ file })
    const line = index + 1
    const object = objectIn(source)
    if (!object) {
      const hint = 'Write each row on a line of its own, with no comma or bracket around it: {"query": "keyboard"}'
      throw problem({ file, line }, "it is not one JSON object.", hint)
    }
    const cells = new Map<string, Cell>()
    for (const [key, value] of Object.entries(object)) {
      const name = nameOf(key)
      if (name === undefined) others.add(key)
      else if (cells.has(name)) throw problem({ file, line }, `two keys stand for "${name}".`, "Remove one.")
      else {
        cells.set(name, toCell(value))
        if (!columns.has(name)) columns.set(name, key)
      }
    }
    rows.push({ line, cells })
  }
  return { file, columns, others: [...others], rows, usualMark: ".", warnings: [] }
}
