import { looksGenerated } from "../../core/domain/Generated.js"
import { escapeRegExp } from "../../core/domain/Text.js"

/** A shorter secret is scrubbed only as a whole word, or it would eat prices. */
export const MIN_LENGTH = 8

const PIECE_LENGTH = 128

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
  const isPlain = /[a-z0-9]/i.test(char)
  const itself = isPlain ? char : /\s/.test(char) ? "\\s|\\+|\\\\{1,2}[nrt]" : `\\\\{0,3}${escapeRegExp(char)}`
  const latin1 = code < 256 ? [`\\\\x${hex(code, 2)}`, percent([code])] : []
  // The browser has made a download's name safe before we see it.
  const inFileName = /[\\/:*?"<>|~%]/.test(char) ? ["[_-]"] : []
  const entities = `&(?:amp;)?(?:#0*${code}|#x0*${hex(code, 1)}${isPlain ? "" : "|[a-z]{2,8}"});`
  return `(?:${[...new Set([entities, percent(Buffer.from(char)), units, ...latin1, ...inFileName, itself])].join("|")})`
}

const patternOf = (text: string, spell: (char: string) => string = spellingsOf): string =>
  text.replace(/\s+|./gsu, (run) => (/^\s/.test(run) ? `(?:${[...new Set(run)].map(spell).join("|")})+` : spell(run)))

/** A long secret is matched piece by piece, since a pattern for all of it would be more than V8 compiles. */
const piecesOf = (text: string): ReadonlyArray<string> => {
  const chars = [...text]
  const starts = Array.from({ length: Math.ceil(chars.length / PIECE_LENGTH) }, (_, index) => index * PIECE_LENGTH)
  return starts.map((start) =>
    chars.slice(Math.max(0, Math.min(start, chars.length - PIECE_LENGTH)), start + PIECE_LENGTH).join(""),
  )
}

/** What base64 makes of some bytes wherever they stand: at each of three alignments, less the characters that neighbours share. */
const base64Cores = (bytes: Buffer): ReadonlyArray<string> =>
  [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString("base64")
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  )

const base64Spelling = (char: string): string =>
  char === "+" ? `(?:${spellingsOf(char)}|-)` : char === "/" ? `(?:${spellingsOf(char)}|_)` : char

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

/** What a field or a site puts between the groups of a card number, an IBAN or a phone number. */
const SEPARATORS = [..." \u00a0\u2009\u202f-‐‑–./()·"]
const MAX_GROUPED_LENGTH = 64

/** A number with any separators in it, or with none, whichever it was given with. */
const regrouped = (secret: string): ReadonlyArray<string> => {
  const chars = [...secret].filter((char) => !SEPARATORS.includes(char))
  const isNumber = chars.every((char) => /[a-z\d]/i.test(char)) && /\d/.test(secret)
  if (!isNumber || chars.length < MIN_LENGTH || chars.length > MAX_GROUPED_LENGTH) return []
  const escapes = SEPARATORS.flatMap((char) => [percent(Buffer.from(char)), `\\\\{1,2}u${hex(char.charCodeAt(0), 4)}`])
  const plain = `[\\s+${escapeRegExp(SEPARATORS.join("")).replace("-", "\\-")}]`
  // V8 writes a group out that repeats three times or fewer, and then takes half a second to compile this.
  const gap = `(?:${[plain, ...escapes, "\\\\/", "&(?:amp;)?(?:#x?[0-9a-f]{2,4}|nbsp|thinsp|ndash);"].join("|")}){0,4}`
  return [chars.join(gap)]
}

export interface Spelling {
  readonly pattern: RegExp
  /** Every text with a match passes this. V8 takes up to 50 ms to compile a pattern, so that waits for such a text. */
  readonly sieve?: RegExp
}

const holdingAll = (secret: string): RegExp =>
  new RegExp(`^${[...new Set(secret.match(/[a-z\d]/gi))].map((char) => `(?=[^]*?${char})`).join("")}`, "iu")

/** Patterns for every way in which a secret may come back. Letter case is ignored, since a style sheet can change it. */
export const patternsFor = (secret: string): ReadonlyArray<Spelling> => {
  const value = secret.trim() || secret
  const isShort = value.length < MIN_LENGTH
  const plain = isShort
    ? [`(?<![\\p{L}\\p{N}](?<!%[0-9a-f]{2})|\\d[.,])${patternOf(value)}(?![\\p{L}\\p{N}]|[.,]\\d)`]
    : [value, value.normalize(), ...partsOfAddress(value)].flatMap(piecesOf).map((piece) => patternOf(piece))
  const base64 = [Buffer.from(secret), Buffer.from(secret, "latin1")]
    .flatMap(base64Cores)
    .filter((core) => core.length >= 6)
    .flatMap(piecesOf)
    .map((piece) => `${patternOf(piece, base64Spelling)}(?:[a-z0-9+/]?={1,2})?`)
  const inHex = isShort ? [] : piecesOf(Buffer.from(value).toString("hex"))
  return [
    ...[...new Set([...plain, ...base64, ...inHex])].map((source) => ({ pattern: new RegExp(source, "giu") })),
    ...regrouped(value).map((source) => ({ pattern: new RegExp(source, "giu"), sieve: holdingAll(value) })),
  ]
}
