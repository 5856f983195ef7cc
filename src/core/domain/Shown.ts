import { isList, isObject, type Json, type JsonObject } from "./Json.js"
import { plural } from "./Text.js"

/* Values as a person reads them in a message. */

const hasOnly = (value: JsonObject, ...keys: ReadonlyArray<string>): boolean =>
  Object.keys(value).length === keys.length && keys.every((key) => Object.hasOwn(value, key))

export const isMoney = (value: JsonObject): boolean => hasOnly(value, "amount", "currency", "text")

/** What `download` and `print` give. */
export const isSavedFile = (value: JsonObject): boolean => hasOnly(value, "name", "path", "size", "sha256")

export const showValue = (value: Json | undefined): string => {
  if (value === undefined || value === null) return ""
  if (isList(value)) return value.map(showValue).join(value.some(isObject) ? "; " : ", ")
  if (!isObject(value)) return `${value}`
  if (isMoney(value)) return showValue(value.text)
  if (isSavedFile(value)) return `${showValue(value.name)} (${plural(Number(value.size), "byte")})`
  return showPairs(Object.entries(value).map(([name, field]) => [name, showValue(field)]))
}

/** `name: Lamp, price: $24.00`, without those that are empty. */
export const showPairs = (pairs: ReadonlyArray<readonly [name: string, text: string]>): string =>
  pairs.flatMap(([name, text]) => (text ? `${name}: ${text}` : [])).join(", ")
