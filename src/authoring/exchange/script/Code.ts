import type { Recording } from "../../../../packages-std/browser/authoring.js"
import { isList } from "../../../core/domain/Json.js"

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

const inTemplate = (text: string): string => visible(text.toWellFormed().replace(/[\\`]|\$(?=\{)/g, "\\$&"))

const PLACEHOLDER = /\$\{\{\s*(.*?)\s*\}\}/s

/** Writes an op's strings, with their `${{ }}` as expressions. Each value is escaped as the Tool escapes it. */
export class Strings {
  constructor(private readonly ops: Recording["ops"]) {}

  private valueOf(placeholder: string): string {
    const [root = "", name = "", field] = placeholder.split(".")
    const value = member(root, name)
    const origin = root === "output" ? this.ops.find((op) => "as" in op && op.as === name) : undefined
    const type = origin?.op === "extract" ? origin.type : undefined
    const part =
      field ?? (origin?.op === "download" || origin?.op === "print" ? "path" : type === "money" ? "text" : undefined)
    const whole = part === undefined ? value : member(value, part)
    return type === "number" || part === "amount" || part === "size" ? `String(${whole})` : whole
  }

  text(text: string, encode: (value: string, isFirst: boolean) => string = (value) => value): string {
    const parts = text.split(PLACEHOLDER)
    if (parts.length === 1) return literal(text)
    const valueAt = (index: number): string => encode(this.valueOf(parts[index] ?? ""), index === 1 && parts[0] === "")
    if (parts.length === 3 && parts[0] === "" && parts[2] === "") return valueAt(1)
    return `\`${parts.map((part, index) => (index % 2 === 0 ? inTemplate(part) : `\${${valueAt(index)}}`)).join("")}\``
  }

  list(texts: string | ReadonlyArray<string>): string {
    return isList(texts) ? array(texts.map((text) => this.text(text))) : this.text(texts)
  }

  url(url: string): string {
    return this.text(url, (value, isFirst) => (isFirst ? value : `encodeURIComponent(${value})`))
  }

  css(css: string): string {
    return this.text(css, (value) => `escapeCss(${value})`)
  }

  pattern(pattern: string): string {
    return this.text(pattern, (value) => `"(?:" + escapeRegExp(${value}) + ")"`)
  }

  /** XPath has no escapes, so each string that holds a value is written anew. A bare value may be a position. */
  xpath(xpath: string): string {
    const tokens = `xpath=${xpath}`.split(/("[^"]*"|'[^']*'|\$\{\{.*?\}\})/s)
    const pieceOf = (token: string): string => {
      if (!PLACEHOLDER.test(token)) return inTemplate(token)
      return `\${${token.startsWith("$") ? call("xpathValue", this.text(token)) : call("xpathString", this.text(token.slice(1, -1)))}}`
    }
    return PLACEHOLDER.test(xpath) ? `\`${tokens.map(pieceOf).join("")}\`` : literal(tokens.join(""))
  }
}
