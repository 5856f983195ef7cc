import { Diagnostic, type Json, Secret } from "browserflow"
import { booleanOf, embed, isList, mapTexts, quote } from "browserflow/pack"
import { isRecord } from "effect/Predicate"
import { escape as escapeRegExp } from "effect/RegExp"
import { asText, evaluate, piecesOf, type Values, wholeOf, wrongKind } from "./Expressions.js"

/* Filling values into an op. Each stays text, wherever it lands. */

/** Whether it means something else in each Run or round. */
export const hasPlaceholder = (value: unknown): boolean => /\$\{\{|[{,]"row":true/.test(JSON.stringify(value))

/** Text with its secrets left as references. The live Layer encodes those in a URL, as this does the other values. */
const toText = (text: string, values: Values, encode: (value: string, isFirst: boolean) => string): Secret.Text => {
  const parts = piecesOf(text).map((piece, index) => {
    if (typeof piece === "string") return piece
    const value = asText(evaluate(piece.source, values), piece.source)
    return Secret.isRef(value) ? value : encode(value, index === 0)
  })
  return parts.some(Secret.isRef) ? parts.filter((part) => part !== "") : parts.join("")
}

export const substituteValue = (text: string, values: Values): Secret.Text => toText(text, values, (value) => value)

export const substituteUrl = (url: string, values: Values): Secret.Text => {
  const text = toText(url, values, (value, isFirst) => (isFirst ? value : encodeURIComponent(value.toWellFormed())))
  // No encoding keeps a browser from reading these as steps along the path.
  const dots = (address: string): number =>
    address
      .replace(/[?#].*/s, "")
      .split("/")
      .filter((segment) => /^\.\.?$/.test(segment)).length
  const base = toText(url, values, (value, isFirst) => (isFirst ? value : "x"))
  if (dots([text].flat().join("")) > dots([base].flat().join(""))) {
    throw new Diagnostic({
      code: "tool.browser.url_invalid",
      message: `a value of "." or ".." cannot stand in the path of ${url}.`,
    })
  }
  return text
}

const replace = (text: string, values: Values, encode: (value: string, isFirst: boolean) => string): string =>
  `${toText(text, values, encode)}`

/** Hex escapes mean the same inside a CSS string and in a bare name. */
const escapeCss = (value: string): string =>
  value.replace(/^\d|[^\w\u0080-\uffff]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)

/** XPath 1.0 has no escapes, so a text with both kinds of quote must be put together. */
export const xpathString = (value: string): string =>
  value.includes('"') ? `concat("${value.replaceAll('"', `", '"', "`)}")` : `"${value}"`

const substituteXpath = (xpath: string, values: Values): string => {
  const pieces = piecesOf(xpath)
  // An expression may have quotes of its own, so a number stands in for it while the XPath's strings are found.
  const outline = pieces.map((piece, index) => (typeof piece === "string" ? piece : embed(`${index}`))).join("")
  const filled = (text: string): string =>
    text.replace(/\$\{\{ (\d+) \}\}/g, (whole, index) => {
      const piece = pieces[Number(index)]
      return typeof piece === "object" ? `${asText(evaluate(piece.source, values), piece.source)}` : whole
    })
  return outline.replace(/"[^"]*"|'[^']*'|\$\{\{ \d+ \}\}/gs, (token) => {
    if (!token.includes("${{")) return token
    const isBare = token.startsWith("$")
    const value = filled(isBare ? token : token.slice(1, -1))
    return isBare && /^\d+$/.test(value) ? value : xpathString(value)
  })
}

export const substituteGlob = (glob: string, values: Values): string =>
  replace(glob, values, (value, isFirst) =>
    (isFirst ? value : encodeURIComponent(value.toWellFormed())).replace(/[\\*{},]/g, "\\$&"),
  )

const substituteString = (text: string, key: string | number | undefined, values: Values): string => {
  if (key === "xpath") return substituteXpath(text, values)
  if (key === "css") return replace(text, values, escapeCss)
  return replace(text, values, key === "pattern" ? (value) => `(?:${escapeRegExp(value)})` : (value) => value)
}

const withRow = (value: unknown, values: Values): unknown => {
  if (isList(value)) return value.map((item) => withRow(item, values))
  if (!isRecord(value)) return value
  const { row, ...rest } = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withRow(item, values)]))
  if (row === true) return { ...values.rowTarget, ...rest }
  return row === undefined ? rest : { ...rest, row }
}

/** Fills in every string of a value that takes no secrets, and every target that is the row. */
export const substitute = <A>(value: A, values: Values): A => {
  if (value === undefined) return value
  const filled = mapTexts(value, (text, path) => substituteString(text, path.at(-1), values))
  // One target has taken the place of another. It comes last, since the row's own texts are the site's.
  return values.rowTarget ? (withRow(filled, values) as A) : filled
}

/** One text or several. A `${{ }}` that is a list gives each of its items. */
export const substituteAll = (texts: string | ReadonlyArray<string>, values: Values): ReadonlyArray<string> =>
  [texts].flat().flatMap((text) => {
    const source = wholeOf(text)
    const value = source === undefined ? undefined : evaluate(source, values)
    return source !== undefined && isList(value)
      ? value.map((item) => `${asText(item, source)}`)
      : substitute(text, values)
  })

/** A condition, which is one whole `${{ }}`. With `takesWords`, a text that says yes or no will do. */
export const isTrue = (condition: string | boolean, values: Values, takesWords = false): boolean => {
  if (typeof condition === "boolean") return condition
  const source = wholeOf(condition) ?? ""
  const value = evaluate(source, values)
  const truth = takesWords && typeof value === "string" ? booleanOf(value) : value
  if (typeof truth !== "boolean") throw wrongKind(source, `true or false, not ${quote(value ?? null)},`)
  return truth
}

/** The items of a `forEach`: those of one whole `${{ }}`, or those that are written out. */
export const itemsOf = (items: string | ReadonlyArray<Json>, values: Values): ReadonlyArray<Json> => {
  if (typeof items !== "string") return substitute(items, values)
  const source = wholeOf(items) ?? ""
  const value = evaluate(source, values)
  if (!isList(value)) throw wrongKind(source, `a list, not ${quote(value ?? null)},`)
  return value
}
