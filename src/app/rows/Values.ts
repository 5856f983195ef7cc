import { amountOf, type Numeral, numeralsIn, plainDigits, Unreadable } from "../../../packages-std/browser/authoring.js"
import { booleanOf } from "../../core/domain/Booleans.js"
import type { Json } from "../../core/domain/Json.js"
import type { InputSpec } from "../../core/flow/FlowSpec.js"
import { typeOf, valueOfText } from "../../core/flow/Inputs.js"
import type { Cell } from "./Sheet.js"

const MAX_NUMBER_LENGTH = 100

/** The cell's number, if nothing stands around it but a sign and a currency. */
const numeralOf = (text: string): Numeral | undefined => {
  const [numeral, second] = text.length > MAX_NUMBER_LENGTH ? [] : numeralsIn(text)
  if (!numeral || second) return undefined
  const { before, after, signs } = numeral.signed
  const isPlain = /^ ?[+-]? ?[.,]?0([.,]-{0,2})? ?\.?$/.test(`${before}0${after}`)
  return isPlain && !signs.some(({ text, isWeak }) => text.includes("¢") || (isWeak && text.length < 3))
    ? numeral
    : undefined
}

/** The decimal mark that a number gives away: `1,5` and `1.234.567` do, and `1,234` does not. */
const markIn = (digits: string): string | undefined => {
  const [, whole = "", mark, fraction = ""] = /^(.*)([.,])(\d+)$/.exec(digits) ?? []
  if (mark === undefined) return undefined
  if (whole.includes(mark)) return mark === "." ? "," : "."
  return fraction.length === 3 && /^[1-9]\d{0,2}$/.test(whole) ? undefined : mark
}

const columnMark = (cells: ReadonlyArray<Cell>, usual: string | undefined): string | undefined => {
  const texts = cells.filter(({ text, value }) => typeof value !== "number" && /[.,]/.test(text))
  const marks = new Set(texts.flatMap(({ text }) => markIn(numeralOf(text)?.digits ?? "") ?? []))
  return marks.size === 0 ? usual : marks.size === 1 ? [...marks][0] : undefined
}

const numberReader = (cells: ReadonlyArray<Cell>, usual: string | undefined): ((text: string) => number) => {
  const shown = columnMark(cells, undefined)
  const assumed = columnMark(cells, usual)
  return (text) => {
    if (/^[+-]?\d+([.,]\d+)?e[+-]?\d{1,2}$/i.test(text)) return Number(text.replace(",", "."))
    const numeral = numeralOf(text)
    if (!numeral) {
      const hint = text.includes("%") ? "Write 15% as 15 or as 0.15, whichever the input means." : undefined
      throw new Unreadable("it must be a number", hint ?? "Write it like this: 12.5")
    }
    const { digits } = numeral
    return amountOf(numeral, { language: undefined, isMoney: false }, (mark) => {
      const decimal = markIn(digits) ?? shown ?? (mark === assumed ? assumed : undefined)
      if (decimal !== undefined) return mark === decimal
      throw new Unreadable(
        `"${mark}" may group thousands or mark decimals, and the column does not settle which`,
        `Write ${digits.replace(mark, "")} or ${digits}0.`,
      )
    })
  }
}

const readBoolean = (text: string): boolean => {
  const value = booleanOf(plainDigits(text))
  if (value !== undefined) return value
  throw new Unreadable("it must be true or false", "Write true or false, yes or no, or 1 or 0.")
}

const readString = ({ text, value }: Cell): string => {
  if (typeof value === "object") throw new Unreadable("it must be a string")
  if (value === undefined && /^\d([.,]\d+)?E\+[1-9]\d$/.test(text)) {
    const hint = "Format the column as text, and enter the numbers again."
    throw new Unreadable("a spreadsheet has cut this long number short", hint)
  }
  return text
}

const readJson = (text: string, input: InputSpec): Json => {
  const { type } = input
  const value = valueOfText(input, text)
  if (value !== undefined) return value
  const [noun, example] = type === "list" ? ["a list", '["a", "b"]'] : ["an object", '{"a": 1}']
  throw new Unreadable(`it must be ${noun}`, `Write it as JSON: ${example}`)
}

/** Reads the cells of one column, which are looked at together first. It throws `Unreadable`. */
export const columnReader = (
  input: InputSpec,
  cells: ReadonlyArray<Cell>,
  usualMark: string | undefined,
): ((cell: Cell) => Json) => {
  const { type } = input
  const readNumber = type === "number" ? numberReader(cells, usualMark) : undefined
  return (cell) => {
    const { text, value, fault } = cell
    if (fault !== undefined) throw new Unreadable(fault)
    if (value !== undefined && typeOf(value) === type) return value
    if (readNumber) return readNumber(text)
    if (type === "list" || type === "object") return readJson(text, input)
    return type === "boolean" ? readBoolean(text) : readString(cell)
  }
}
