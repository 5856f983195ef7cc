import type { Recording } from "../../../packages-std/browser/authoring.js"
import { isList } from "../../core/domain/Json.js"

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

export const key = (name: string): string =>
  isIdentifier(name) ? name : name === "__proto__" ? `[${literal(name)}]` : literal(name)

type Entries = Readonly<Record<string, string | number | boolean | undefined>>

/** An object of those entries that are defined, whose strings are source already. Undefined where none is. */
export const object = (entries: Entries): string | undefined => {
  const parts = Object.entries(entries).flatMap(([name, value]) =>
    value === undefined ? [] : `${key(name)}: ${value}`,
  )
  return parts.length === 0 ? undefined : `{ ${parts.join(", ")} }`
}

export const call = (name: string, ...parts: ReadonlyArray<string | undefined>): string =>
  `${name}(${parts.filter((part) => part !== undefined).join(", ")})`

export const indent = (lines: ReadonlyArray<string>): ReadonlyArray<string> => lines.map((line) => line && `  ${line}`)

const PLACEHOLDER = /\$\{\{\s*(.*?)\s*\}\}/s

/** Writes an op's strings, with their `${{ }}` as expressions. Each value is escaped as the Tool escapes it. */
export class Strings {
  constructor(private readonly ops: Recording["ops"]) {}

  private valueOf(placeholder: string): string {
    const [root = "", name = "", field] = placeholder.split(".")
    const value = member(root, name)
    const origin = root === "output" ? this.ops.find((op) => "as" in op && op.as === name) : undefined
    const type = origin?.op === "extract" ? origin.type : undefined
    const part = field ?? (origin?.op === "download" ? "path" : type === "money" ? "text" : undefined)
    const whole = part === undefined ? value : member(value, part)
    return type === "number" || part === "amount" || part === "size" ? `String(${whole})` : whole
  }

  text(text: string, encode: (value: string, isFirst: boolean) => string = (value) => value): string {
    const parts = text.split(PLACEHOLDER)
    if (parts.length === 1) return literal(text)
    const valueAt = (index: number): string => encode(this.valueOf(parts[index] ?? ""), index === 1 && parts[0] === "")
    if (parts.length === 3 && parts[0] === "" && parts[2] === "") return valueAt(1)
    const fixed = (part: string): string => visible(part.toWellFormed().replace(/[\\`]|\$(?=\{)/g, "\\$&"))
    return `\`${parts.map((part, index) => (index % 2 === 0 ? fixed(part) : `\${${valueAt(index)}}`)).join("")}\``
  }

  list(texts: string | ReadonlyArray<string>): string {
    return isList(texts) ? `[${texts.map((text) => this.text(text)).join(", ")}]` : this.text(texts)
  }

  url(url: string): string {
    return this.text(url, (value, isFirst) => (isFirst ? value : `encodeURIComponent(${value})`))
  }

  css(css: string): string {
    return this.text(css, (value) => `escapeCss(${value})`)
  }

  pattern(pattern: string): string {
    const source = this.text(pattern, (value) => `escapeRegExp(${value})`)
    const flags = /\\p\{/i.test(pattern) ? "u" : ""
    const isPlain = /^[ -~\p{L}\p{Sc}]*$/u.test(pattern) && !PLACEHOLDER.test(pattern)
    return isPlain ? `${new RegExp(pattern, flags)}` : call("new RegExp", source, flags ? literal(flags) : undefined)
  }

  /** XPath has no escapes, so each string that holds a value is written anew. */
  xpath(xpath: string): string {
    const parts = `xpath=${xpath}`.split(/("[^"]*"|'[^']*'|\$\{\{.*?\}\})/s)
    const pieces: Array<string> = []
    let fixed = ""
    for (const part of parts) {
      if (!PLACEHOLDER.test(part)) fixed += part
      else {
        const isBare = part.startsWith("$")
        pieces.push(
          literal(fixed),
          call("xpathText", this.text(isBare ? part : part.slice(1, -1)), isBare ? "true" : undefined),
        )
        fixed = ""
      }
    }
    return [...pieces, ...(fixed ? [literal(fixed)] : [])].join(" + ")
  }
}
