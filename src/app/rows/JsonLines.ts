import { isObject, type Json, type JsonObject, parseJson } from "../../core/domain/Json.js"
import { columnsFor, type Naming } from "./Header.js"
import { type Cell, EMPTY, isFilled, MAX_ROWS, problem, tooManyRows } from "./Sheet.js"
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
export const readJsonLines = (text: string, file: string, naming: Naming): Body => {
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
    const [keys, values] = [Object.keys(object), Object.values(object).map(toCell)]
    const cells = new Map<string, Cell>()
    const unread = new Set(keys)
    for (const [name, [column = 0, twin]] of columnsFor(keys, naming)) {
      if (twin !== undefined) throw problem({ file, line }, `two keys stand for "${name}".`, "Remove one.")
      const key = keys[column] ?? name
      cells.set(name, values[column] ?? EMPTY)
      unread.delete(key)
      if (!columns.has(name)) columns.set(name, key)
    }
    for (const key of unread) others.add(key)
    rows.push({ line, cells, unread: keys.filter((key, column) => unread.has(key) && isFilled(values[column])) })
  }
  return { file, columns, others: [...others], rows, usualMark: ".", warnings: [] }
}
