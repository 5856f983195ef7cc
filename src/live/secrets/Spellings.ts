import { looksGenerated } from "../../domain/Generated.js"
import { escapeRegExp } from "../../domain/Text.js"

/** A shorter secret is scrubbed only as a whole word, or it would eat prices. */
export const MIN_LENGTH = 8

const hex = (value: number, width: number): string => value.toString(16).padStart(width, "0")

/** Percent-encoded once, or several times over. */
const percent = (bytes: Iterable<number>): string => [...bytes].map((byte) => `%(?:25){0,2}${hex(byte, 2)}`).join("")

/** One character, as a URL, a form, JSON or HTML may spell it. Encoders differ in which characters they touch. */
const spellingsOf = (char: string): string => {
  const code = char.codePointAt(0) ?? 0
  const units = char
    .split("")
    .map((unit) => `\\\\{1,2}u${hex(unit.charCodeAt(0), 4)}`)
    .join("")
  const plain = /\s/.test(char) ? "\\s|\\+|\\\\{1,2}[nrt]" : `\\\\{0,3}${escapeRegExp(char)}`
  const latin1 = code < 256 ? [`\\\\x${hex(code, 2)}`, percent([code])] : []
  const entities = `&(?:amp;)?(?:#0*${code}|#x0*${hex(code, 1)}|[a-z]{2,8});`
  return `(?:${[entities, percent(Buffer.from(char)), units, ...latin1, plain].join("|")})`
}

const patternOf = (text: string, spell: (char: string) => string = spellingsOf): string =>
  text.replace(/\s+|[^a-z0-9]/giu, (run) =>
    /^\s/.test(run) ? `(?:${[...new Set(run)].map(spell).join("|")})+` : spell(run),
  )

/** What base64 makes of some bytes wherever they stand: at each of three alignments, less the characters that neighbours share. */
const base64Cores = (bytes: Buffer): ReadonlyArray<string> =>
  [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  )

const base64Spelling = (char: string): string => `(?:${spellingsOf(char)}|${char === "+" ? "-" : "_"})`

/** Of an address such as a webhook's, a server may echo only the part that is the key. */
const partsOfAddress = (secret: string): ReadonlyArray<string> => {
  if (!/^[a-z][a-z0-9+]*:\/\//i.test(secret) || !URL.canParse(secret)) return []
  const { password, pathname, search, searchParams } = new URL(secret)
  const keys = pathname
    .split("/")
    .filter((segment, index, all) => looksGenerated(segment) || (index === all.length - 1 && /[\d_-]/.test(segment)))
  const path = keys.length > 0 || search !== "" ? [`${pathname}${search}`] : []
  return [...path, password, ...keys, ...searchParams.values()].filter((part) => part.length >= MIN_LENGTH)
}

/** Patterns for every way in which a secret may come back. Letter case is ignored, since a style sheet can change it. */
export const patternsFor = (secret: string): ReadonlyArray<RegExp> => {
  const value = secret.trim() || secret
  const plain =
    value.length < MIN_LENGTH
      ? `(?<![\\p{L}\\p{N}](?<!%[0-9a-f]{2}))${patternOf(value)}(?![\\p{L}\\p{N}])`
      : patternOf(value)
  const bytes = [Buffer.from(secret), Buffer.from(secret, "latin1")]
  const encoded = new Set([
    ...bytes
      .flatMap(base64Cores)
      .filter((core) => core.length >= 6)
      .map((core) => `${patternOf(core, base64Spelling)}(?:[a-z0-9+/]?={1,2})?`),
    ...(value.length < MIN_LENGTH
      ? []
      : [Buffer.from(value).toString("hex"), percent(Buffer.from(value)).replaceAll("(?:25){0,2}", "")]),
  ])
  return [plain, ...partsOfAddress(value).map((part) => patternOf(part)), ...encoded].map(
    (source) => new RegExp(source, "giu"),
  )
}
