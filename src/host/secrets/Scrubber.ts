import { decodePercent } from "../../core/domain/Address.js"
import { isList, isRecord, mapValues } from "../../core/domain/Json.js"
import { placeholder } from "../../core/domain/Secret.js"
import { escapeRegExp } from "../../core/domain/Text.js"
import { patternsFor, type Spelling } from "./Spellings.js"

interface Rule extends Spelling {
  readonly name: string
}

/** Takes secrets out of what comes back from the world, before anything else sees, trims or cuts it. */
export class Scrubber {
  private readonly rules: Array<Rule> = []
  private readonly tokens = new Set<string>()

  add(name: string, secret: string): void {
    this.rules.push(...patternsFor(secret).map((spelling) => ({ ...spelling, name })))
  }

  /** The password, the tokens and the keys in the address of a browser or a proxy. */
  addAddress(name: string, address: string): void {
    if (!URL.canParse(address)) return
    const { username, password, pathname, search } = new URL(address)
    const credential = password || username
    if (credential) this.add(name, decodePercent(credential))
    if (credential || search || pathname.length > 1) this.add(name, address)
  }

  /** A session's token. The site made it, so it comes back as it is, or as an address spells it. */
  addToken(name: string, token: string): void {
    if (this.tokens.has(token)) return
    this.tokens.add(token)
    const spellings = new Set([token, decodePercent(token), encodeURIComponent(token.toWellFormed())])
    this.rules.push({ pattern: new RegExp([...spellings].map(escapeRegExp).join("|"), "g"), name })
  }

  /** Six digits may well be a price, so a one-time code is taken only out of addresses and control values. */
  addCode(name: string, code: string): void {
    this.rules.push({ pattern: new RegExp(`(?<=\\w[=/])${code}(?![\\d.,])|^${code}$`, "g"), name })
  }

  readonly text = (text: string): string => {
    // All matches are found first: replacing one secret must not break up another that overlaps it.
    const marks = [...new Set(this.rules.map(({ name }) => placeholder(name)))]
    const spans = this.rules
      .filter(({ sieve }) => sieve?.test(text) !== false)
      .flatMap(({ pattern, name }) =>
        [...text.matchAll(pattern)].map(({ index, 0: match }) => ({ start: index, end: index + match.length, name })),
      )
      .filter(({ start, end }) => !marks.some((mark) => isInside(text, mark, start, end)))
      .sort((a, b) => a.start - b.start || b.end - a.end)
    let clean = ""
    let done = 0
    for (const { start, end, name } of spans) {
      if (start > done || done === 0) clean += text.slice(done, start) + placeholder(name)
      done = Math.max(done, end)
    }
    return clean + text.slice(done)
  }

  /** Keys are left alone: they are ours or a Tool's, and a secret such as "name" must not change a shape. */
  readonly value = <A>(value: A): A => {
    const walk = (item: unknown, key?: string): unknown => {
      if (typeof item === "string") return key !== undefined && OUR_OWN.has(key) ? item : this.text(item)
      if (isList(item)) return item.map((inner) => walk(inner))
      return isRecord(item) ? mapValues(item, walk) : item
    }
    // Strings are replaced by strings, so the type stays.
    return this.rules.length === 0 ? value : (walk(value) as A)
  }
}

/** Fields that hold only words of ours, which a weak secret such as "page" or "browser" must not spoil. */
const OUR_OWN: ReadonlySet<string> = new Set(["code", "status", "kind", "by", "unique", "step", "sha256"])

/** Scrubbing twice must change nothing, even where the secret is "secret". */
const isInside = (text: string, mark: string, start: number, end: number): boolean =>
  text.slice(Math.max(0, end - mark.length), start + mark.length).includes(mark)
