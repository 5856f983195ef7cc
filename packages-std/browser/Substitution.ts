import { Diagnostic, type Json, Secret, type SecretRef } from "browserflow"
import { mapTexts, own, refuseScrubbed } from "browserflow/pack"
import { isRecord } from "effect/Predicate"
import { escape as escapeRegExp } from "effect/RegExp"

export interface Values {
  readonly input: Readonly<Record<string, string | SecretRef>>
  readonly output: Readonly<Record<string, Json>>
}

const PLACEHOLDER = /\$\{\{\s*(.*?)\s*\}\}/gs

export const hasPlaceholder = (value: unknown): boolean => JSON.stringify(value).includes("${{")

/** What stands inside each `${{ }}` of a text. */
export const placeholdersIn = (text: string): ReadonlyArray<string> =>
  [...text.matchAll(PLACEHOLDER)].map(([, name = ""]) => name)

const lookUp = (values: Values, name: string): string | SecretRef => {
  const value = name.split(".").reduce<unknown>((owner, key) => (isRecord(owner) ? own(owner, key) : undefined), values)
  if (Secret.isRef(value)) return value
  // Money stands for its text, and a download for its path.
  const plain = isRecord(value) ? (value.text ?? value.path) : value
  refuseScrubbed(plain, name, "used in an op")
  if (plain !== null && plain !== undefined) return `${plain}`
  throw new Diagnostic({
    code: "tool.browser.value_missing",
    message: `${name} has no value, because the op that reads it found none.`,
  })
}

/** Text with its secrets left as references. The live Layer encodes those in a URL, as this does the other values. */
const toText = (text: string, values: Values, encode: (value: string, isFirst: boolean) => string): Secret.Text => {
  const parts = text.split(PLACEHOLDER).map((part, index, all) => {
    const value = index % 2 === 0 ? part : lookUp(values, part)
    return index % 2 === 0 || Secret.isRef(value) ? value : encode(value, index === 1 && all[0] === "")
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

const substituteXpath = (xpath: string, values: Values): string =>
  xpath.replace(/"[^"]*"|'[^']*'|\$\{\{.*?\}\}/gs, (token) => {
    if (!hasPlaceholder(token)) return token
    const isBare = token.startsWith("$")
    const value = replace(isBare ? token : token.slice(1, -1), values, (plain) => plain)
    return isBare && /^\d+$/.test(value) ? value : xpathString(value)
  })

export const substituteGlob = (glob: string, values: Values): string =>
  replace(glob, values, (value, isFirst) =>
    (isFirst ? value : encodeURIComponent(value.toWellFormed())).replace(/[\\*{},]/g, "\\$&"),
  )

const substituteString = (text: string, key: string | number | undefined, values: Values): string => {
  if (key === "xpath") return substituteXpath(text, values)
  if (key === "css") return replace(text, values, escapeCss)
  return replace(text, values, key === "pattern" ? (value) => `(?:${escapeRegExp(value)})` : (value) => value)
}

/** Fills in every string of a value that takes no secrets. Each value stays text, wherever it lands. */
export const substitute = <A>(value: A, values: Values): A =>
  value === undefined ? value : mapTexts(value, (text, path) => substituteString(text, path.at(-1), values))
