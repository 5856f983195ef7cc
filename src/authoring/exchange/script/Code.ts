import { isList, isObject, type Json, mapValues } from "../../../core/domain/Json.js"

/* Text as JavaScript source. Whatever it holds, it stays inside its string or its comment. */

const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

const visible = (source: string): string =>
  source.replace(UNSEEN, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)

export const literal = (text: string): string =>
  visible(
    text.includes('"') && !text.includes("'")
      ? `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"')}'`
      : JSON.stringify(text),
  )

export const comment = (text: string): string => `// ${text.replace(UNSEEN, " ")}`.trimEnd()

const isIdentifier = (name: string): boolean => /^[a-z]\w*$/i.test(name)

export const member = (owner: string, name: string): string =>
  isIdentifier(name) ? `${owner}.${name}` : `${owner}[${literal(name)}]`

const key = (name: string): string =>
  isIdentifier(name) ? name : name === "__proto__" ? `[${literal(name)}]` : literal(name)

type Entries = Readonly<Record<string, string | number | boolean | undefined>>

const LONGEST_OBJECT = 70

export const call = (name: string, ...parts: ReadonlyArray<string | undefined>): string =>
  `${name}(${parts.filter((part) => part !== undefined).join(", ")})`

export const array = (items: ReadonlyArray<string | number>): string => `[${items.join(", ")}]`

export const indent = (source: string): string => source.replace(/^(?=.)/gm, "  ")

export const block = (...lines: ReadonlyArray<string>): string => `{\n${indent(lines.join("\n"))}\n}`

/** An object of those entries that are defined, whose strings are source already. Undefined where none is. */
export const object = (entries: Entries): string | undefined => {
  const parts = Object.entries(entries).flatMap(([name, value]) =>
    value === undefined ? [] : `${key(name)}: ${value}`,
  )
  const line = parts.join(", ")
  if (parts.length === 0) return undefined
  return line.length > LONGEST_OBJECT || line.includes("\n") ? block(...parts.map((part) => `${part},`)) : `{ ${line} }`
}

export const inTemplate = (text: string): string => visible(text.toWellFormed().replace(/[\\`]|\$(?=\{)/g, "\\$&"))

/** JSON as source. `text` writes each string, and gets the key that it stands under. */
export const json = (value: Json, text: (text: string, key: string) => string = literal, under = ""): string => {
  if (typeof value === "string") return text(value, under)
  if (isList(value)) return array(value.map((item) => json(item, text)))
  if (!isObject(value)) return `${value}`
  return object(mapValues(value, (item, name) => json(item, text, name))) ?? "{}"
}
