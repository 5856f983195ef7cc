import { piecesOf, placeholdersIn, type Scope, wholeOf } from "../../../../packages-std/browser/authoring.js"
import { usage } from "../../../core/domain/Diagnostic.js"
import { isList, type Json } from "../../../core/domain/Json.js"
import { embed } from "../../../core/flow/Expression.js"
import { array, call, inTemplate, json, literal } from "./Code.js"
import { asKind, expressionOf, type Typed } from "./Expression.js"

type Pieces = ReturnType<typeof piecesOf>

/** Writes one op's strings, with their `${{ }}` as expressions. Each value is escaped as the Tool escapes it. */
export class Strings {
  private readonly uncertain = new Set<string>()

  constructor(
    readonly scope: Scope,
    /** The op, in words. */
    private readonly op: string,
  ) {}

  /** The values in the texts written so far that may be null. */
  get mayLack(): ReadonlyArray<string> {
    return [...this.uncertain]
  }

  refuse(reason: string, hint: string): never {
    throw usage(`a script cannot do ${this.op}: ${reason}.`, hint)
  }

  private value(source: string): Typed {
    return expressionOf(source, this.scope, (part) =>
      this.refuse(`${embed(source)} uses ${part}`, "Work the value out beforehand, and give it as an input."),
    )
  }

  private asText(source: string): string {
    const { code, kind, isLoose } = this.value(source)
    if (kind === "string") return code
    if (kind !== "unknown") return call("asText", code)
    this.uncertain.add(isLoose ? `(${code})` : code)
    return call("asText", code, literal(source))
  }

  private joined(pieces: Pieces, encode: (value: string, isFirst: boolean) => string = (value) => value): string {
    const [only] = pieces.length > 1 ? [] : pieces
    if (typeof only === "object") return encode(this.asText(only.source), true)
    if (pieces.length <= 1) return literal(only ?? "")
    const parts = pieces.map((piece, index) =>
      typeof piece === "string" ? inTemplate(piece) : `\${${encode(this.asText(piece.source), index === 0)}}`,
    )
    return `\`${parts.join("")}\``
  }

  text(text: string, encode?: (value: string, isFirst: boolean) => string): string {
    return this.joined(piecesOf(text), encode)
  }

  /** One text or several. A `${{ }}` that is a list gives each of its items. */
  list(texts: string | ReadonlyArray<string>): string {
    const ofList = (text: string): string | undefined => {
      const source = wholeOf(text)
      const value = source === undefined ? undefined : this.value(source)
      if (source === undefined || (value?.kind !== "list" && value?.kind !== "unknown")) return undefined
      if (value.kind === "unknown") this.asText(source)
      return call("asTexts", value.code, literal(source))
    }
    if (!isList(texts)) return ofList(texts) ?? this.text(texts)
    return array(texts.map((text) => ofList(text)?.replace(/^/, "...") ?? this.text(text)))
  }

  /** With `takesWords`, a text that says yes or no will do. */
  condition(condition: string | boolean, takesWords = false): string {
    if (typeof condition === "boolean") return `${condition}`
    const value = this.value(wholeOf(condition) ?? "")
    return takesWords && value.kind !== "boolean" ? call("yesOrNo", value.code) : asKind(value, "boolean").code
  }

  /** Those of a `forEach`. */
  items(items: string | ReadonlyArray<Json>): string {
    if (typeof items === "string") return asKind(this.value(wholeOf(items) ?? ""), "list").code
    return json(items, (text, key) => {
      if (key === "xpath") return this.xpath(text, "")
      return key === "css" ? this.css(text) : key === "pattern" ? this.pattern(text) : this.text(text)
    })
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
  xpath(xpath: string, prefix = "xpath="): string {
    const sources = placeholdersIn(xpath)
    if (sources.length === 0) return literal(prefix + xpath)
    // An expression may have quotes of its own, so a number stands in for it while the XPath's strings are found.
    const outline = piecesOf(xpath).map((piece) =>
      typeof piece === "string" ? piece : embed(`${sources.indexOf(piece.source)}`),
    )
    const filled = (text: string): string =>
      this.joined(
        piecesOf(text).map((piece) =>
          typeof piece === "string" ? piece : { source: sources[Number(piece.source)] ?? "" },
        ),
      )
    const pieceOf = (token: string): string => {
      if (!token.includes("${{")) return inTemplate(token)
      return `\${${token.startsWith("$") ? call("xpathValue", filled(token)) : call("xpathString", filled(token.slice(1, -1)))}}`
    }
    const tokens = (prefix + outline.join("")).split(/("[^"]*"|'[^']*'|\$\{\{ \d+ \}\})/s)
    return `\`${tokens.map(pieceOf).join("")}\``
  }
}
