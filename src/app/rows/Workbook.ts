import { posix } from "node:path"
import { unzipSync } from "fflate"
import { Parser } from "saxen"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import { MIB } from "../../host/Files.js"
import { builtInFormat, type Format, numberCell } from "./NumberFormat.js"
import { type Cell, EMPTY, isFilled, type Line, MAX_ROWS, problem, tooManyRows } from "./Sheet.js"
import type { Tab } from "./Tabs.js"

/* xlsx is XML in a zip. Libraries that read it whole give a cell's value without its format or its error. */

const MAX_UNPACKED = 256 * MIB
/** Columns past this one are not read, so that a stray far cell costs nothing. */
const MAX_COLUMNS = 1000

interface Element {
  readonly attributes: Readonly<Record<string, string>>
  text: string
}

type Visitors = Readonly<Record<string, (element: Element, parent: string) => void>>

/** Visits elements as they end, by their names without a prefix. */
const walk = (xml: string, visitors: Visitors): void => {
  if (xml === "") return
  const local = (name: string): string => name.slice(name.indexOf(":") + 1)
  const open: Array<Element & { readonly name: string }> = []
  const append = (text: string): void => {
    const element = open.at(-1)
    if (element && /^[tvf]$/.test(element.name)) element.text += text
  }
  const parser = new Parser()
  parser.on("openTag", (name, read, decode) => {
    const attributes: Record<string, string> = {}
    for (const [key, value] of Object.entries(read())) attributes[local(key)] = decode(value)
    open.push({ name: local(name), attributes, text: "" })
  })
  // The parser's own decoding cuts a character beyond U+FFFF.
  const astral = (_: string, code: string): string => String.fromCodePoint(Number(code.replace("x", "0x")))
  parser.on("text", (text, decode) => append(decode(text.replace(/&#(x[\da-f]{5}|\d{5,6});/gi, astral))))
  parser.on("cdata", append)
  parser.on("closeTag", () => {
    const element = open.pop()
    const parent = open.at(-1)
    if (!element) return
    // A string is gathered from its runs, without the reading aids (`rPh`) that Japanese text carries.
    if (parent && (element.name === "t" || element.name === "r")) parent.text += element.text
    own(visitors, element.name)?.(element, parent?.name ?? "")
  })
  parser.parse(xml)
}

const textCell = (stored: string): Cell => ({
  text: stored
    .replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, "\n")
    .trim(),
})

const isSet = (flag: string | undefined): boolean => flag === "1" || flag === "true"

const columnOf = (address: string): number =>
  [...address.replace(/\d+$/, "")].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1

const rowOf = (address: string): number => Number(address.replace(/^\D+/, ""))

interface Book {
  readonly file: string
  readonly strings: ReadonlyArray<Cell>
  /** By style. */
  readonly formats: ReadonlyArray<Format>
  readonly is1904: boolean
  /** It says that what is stored with its formulas is not their result. */
  readonly isStale: boolean
}

const cellOf = ({ t: type, s: style }: Element["attributes"], stored: string, book: Book): Cell => {
  if (stored === "") return EMPTY
  if (type === "s") return book.strings[Number(stored)] ?? EMPTY
  if (type === "b") return { text: isSet(stored) ? "TRUE" : "FALSE", value: isSet(stored) }
  if (type === "e") return { text: stored, fault: "its formula has failed" }
  if (type === "d") return { text: stored.replace(/(T00:00:00)?(\.0+)?Z?$/, "") }
  if ((type ?? "n") !== "n" || !Number.isFinite(Number(stored))) return textCell(stored)
  return numberCell(Number(stored), book.formats[Number(style ?? 0)] ?? "", book.is1904)
}

const uncalculated = (formula: string): Cell => ({
  text: formula,
  fault: "it was never calculated, so open the file in a spreadsheet, recalculate it and save it",
})

/** The cells that a formula fills, as an array formula does. Only the first of them holds it. */
interface Spill {
  readonly formula: string
  readonly from: string
  readonly to: string
}

const isIn = ({ from, to }: Spill, row: number, column: number): boolean =>
  row >= rowOf(from) && row <= rowOf(to) && column >= columnOf(from) && column <= columnOf(to)

const linesOf = (xml: string, book: Book): ReadonlyArray<Line> => {
  const lines = new Map<number, Line & { readonly cells: Array<Cell | undefined> }>()
  let [row, column] = [0, -1]
  let cells: Array<Cell | undefined> = []
  let [stored, formula] = ["", ""]
  let spills: ReadonlyArray<Spill> = []
  const isStale = book.isStale || /<(\w+:)?sheetCalcPr [^>]*fullCalcOnLoad="(1|true)"/.test(xml)
  const store = ({ text }: Element): void => {
    stored = text
  }
  walk(xml, {
    v: store,
    is: store,
    f: ({ text, attributes: { t: type, ref = "" } }, parent) => {
      if (parent !== "c") return
      formula = `=${text}`
      const [from = "", to] = ref.split(":")
      if (isStale && type !== "shared" && to !== undefined) spills = [...spills, { formula, from, to }]
    },
    c: ({ attributes }) => {
      column = attributes.r ? columnOf(attributes.r) : column + 1
      const at = attributes.r ? rowOf(attributes.r) : row + 1
      const source = formula || spills.find((spill) => isIn(spill, at, column))?.formula
      const isUncalculated = source && (isStale || (!stored && attributes.t !== "str"))
      const cell = isUncalculated ? uncalculated(source) : cellOf(attributes, stored, book)
      if (isFilled(cell) && column < MAX_COLUMNS) cells[column] = cell
      ;[stored, formula] = ["", ""]
    },
    row: ({ attributes }) => {
      row = Number(attributes.r ?? row + 1)
      const isHidden = isSet(attributes.hidden) || Number(attributes.ht ?? 1) === 0
      if (cells.length > 0) lines.set(row, { row, cells, isHidden })
      spills = spills.filter(({ to }) => rowOf(to) > row)
      if (lines.size > 2 * MAX_ROWS) throw tooManyRows(book)
      ;[column, cells] = [-1, []]
    },
    // A cell that spans several rows is shown for each, and kept in the first.
    mergeCell: ({ attributes }) => {
      const [from = "", to = ""] = (attributes.ref ?? "").split(":")
      const cell = lines.get(rowOf(from))?.cells[columnOf(from)]
      for (let next = rowOf(from) + 1; cell && next <= Math.min(rowOf(to), row); next++) {
        const line = lines.get(next)
        if (line) line.cells[columnOf(from)] ??= cell
      }
    },
  })
  return [...lines.values()]
}

const unpack = (bytes: Uint8Array, file: string): Readonly<Record<string, Uint8Array>> => {
  let total = 0
  // Each part is unpacked into as many bytes as it declares, and no more.
  return unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      if (!/^xl\/.*\.(xml|rels)$/.test(name) || /^xl\/(pivot|calcChain|drawings|external)/.test(name)) return false
      total += originalSize
      if (total <= MAX_UNPACKED) return true
      throw problem({ file }, `it unpacks to more than ${MAX_UNPACKED / MIB} MiB.`, "Save the one sheet as CSV.")
    },
  })
}

/** A workbook that is cut off or edited by hand may fail anywhere. */
const orDamaged = <A>(file: string, read: () => A): A => {
  try {
    return read()
  } catch (error) {
    if (Diagnostic.is(error)) throw error
    throw problem({ file }, "the workbook is damaged or incomplete.", "Open it in a spreadsheet, and save it again.")
  }
}

const formatsOf = (styles: string): ReadonlyArray<Format> => {
  const codes = new Map<string | undefined, string | undefined>()
  const formats: Array<Format> = []
  walk(styles, {
    numFmt: ({ attributes }, parent) => parent === "numFmts" && codes.set(attributes.numFmtId, attributes.formatCode),
    xf: ({ attributes: { numFmtId: id } }, parent) =>
      parent === "cellXfs" && formats.push(codes.get(id) ?? builtInFormat(Number(id))),
  })
  return formats
}

/** Programs that write formulas and cannot calculate them leave that to whoever opens the file. */
const awaitsCalculation = ({
  fullCalcOnLoad,
  calcCompleted = "1",
  calcMode,
  calcOnSave = "1",
}: Element["attributes"]): boolean =>
  isSet(fullCalcOnLoad) || !isSet(calcCompleted) || (calcMode === "manual" && !isSet(calcOnSave))

const tabsOf = (parts: Readonly<Record<string, Uint8Array>>, file: string): ReadonlyArray<Tab> => {
  if (!parts["xl/workbook.xml"])
    throw problem({ file }, "it is an .ods, .xlsb, .numbers or zip file, not xlsx.", "Save it as .xlsx or CSV.")
  const xmlOf = (path = ""): string => new TextDecoder().decode(own(parts, path))
  // Each under its id, and under the last word of its type.
  const paths = new Map<string | undefined, string>()
  walk(xmlOf("xl/_rels/workbook.xml.rels"), {
    Relationship: ({ attributes: { Id, Type = "", Target = "" } }) => {
      const path = posix.resolve("/xl", Target).slice(1)
      paths.set(Id, path).set(posix.basename(Type), path)
    },
  })
  const strings: Array<Cell> = []
  walk(xmlOf(paths.get("sharedStrings")), { si: ({ text }) => strings.push(textCell(text)) })
  const book = { file, strings, formats: formatsOf(xmlOf(paths.get("styles"))), is1904: false, isStale: false }
  const sheets: Array<Element["attributes"]> = []
  const activeTabs: Array<number> = []
  walk(xmlOf("xl/workbook.xml"), {
    workbookPr: ({ attributes }) => {
      book.is1904 ||= isSet(attributes.date1904)
    },
    calcPr: ({ attributes }) => {
      book.isStale = awaitsCalculation(attributes)
    },
    workbookView: ({ attributes }) => activeTabs.push(Number(attributes.activeTab ?? 0)),
    sheet: ({ attributes }) => sheets.push(attributes),
  })
  return sheets.map(({ name = "", id, state = "visible" }, index) => ({
    name,
    isVisible: state === "visible",
    isActive: index === (activeTabs[0] ?? 0),
    read: () => ({
      file,
      sheet: sheets.length > 1 ? name : undefined,
      lines: orDamaged(file, () => linesOf(xmlOf(paths.get(id)), book)),
    }),
  }))
}

export const readWorkbook = (bytes: Uint8Array, file: string): ReadonlyArray<Tab> =>
  orDamaged(file, () => tabsOf(unpack(bytes, file), file))
