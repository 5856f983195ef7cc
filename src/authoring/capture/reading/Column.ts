import * as Either from "effect/Either"
import { type Field, toValue } from "../../../../packages-std/browser/authoring.js"
import { messageOf } from "../../../core/domain/Diagnostic.js"
import { isRecord, type Json } from "../../../core/domain/Json.js"
import { clip, collapse, plural } from "../../../core/domain/Text.js"
import type { Choice, Pointed, Preview, Said, Source } from "../../../page/capture/Protocol.js"
import { nameFrom } from "../Names.js"
import { KEY_NAME } from "../Round.js"
import { patternFor } from "./Part.js"

export const TYPES = ["text", "number", "money", "date", "url", "raw"] as const

/** What no op and no preview may hold. */
export interface Privacy {
  readonly scrub: (text: string) => string
  /** The inputs' examples, and what has been entered. */
  readonly values: ReadonlyArray<string>
}

const isBlank = (text: string | null): boolean => /^[-–—]?$/.test(collapse(text ?? ""))

const showValue = (value: Json): string => {
  if (Array.isArray(value)) return clip(`[${value.map(showValue).join(", ")}]`, 200)
  if (isRecord(value)) return `${value.amount} ${value.currency ?? ""}`.trim()
  return clip(JSON.stringify(value), 200)
}

/** What was pointed at, read in one way: its field in an op, and what a Run would give in each row. */
export class Column {
  readonly source: Source
  readonly field: Field
  /** A value is one row. */
  readonly values: ReadonlyArray<Either.Either<Json, string>>

  constructor(
    readonly pointed: Pointed,
    readonly choice: Choice,
    private readonly privacy: Privacy,
  ) {
    const { sources, row } = pointed
    const type = TYPES.find((each) => each === choice.type) ?? "text"
    // A link's words are no address.
    const link =
      type === "url" && choice.source === 0 ? sources.find(({ attribute }) => attribute === "href") : undefined
    this.source = link ?? sources[choice.source] ?? sources[0]
    const { attribute, cells, target } = this.source
    const every = choice.isAll ? this.source.every : undefined
    const textOf = (said: Said | undefined): string | null => {
      const text = (type === "money" || type === "number" ? said?.figure : said?.text) ?? null
      return text && privacy.scrub(text)
    }
    const texts = cells.map(textOf)
    const isParsed = type !== "text" && type !== "raw"
    const isLacking = texts.some((text, index) => index !== row && (text === null || (isParsed && isBlank(text))))
    const pattern = this.patternIn(texts.map((text) => collapse(text ?? "")))
    this.field = {
      target: every?.target ?? target,
      attribute,
      pattern: Either.getOrUndefined(pattern),
      type: type === "text" ? undefined : type,
      all: every && true,
      optional: choice.isOptional || (isLacking && !every) || undefined,
    }
    // A pattern that runs away would take its whole time limit in every row, so its first failure stands for the rest.
    let failure = Either.isLeft(pattern) ? Either.left(pattern.left) : undefined
    this.values = (every?.cells.map((matches) => matches.map(textOf)) ?? texts).map((cell, index) => {
      const value = failure ?? this.parse(cell, cells.length > 1 ? `Row ${index + 1}` : "It")
      if (Either.isLeft(value) && this.field.pattern) failure = Either.left(value.left)
      return value
    })
  }

  private patternIn(texts: ReadonlyArray<string>): Either.Either<string | undefined, string> {
    const [own = "", part] = [texts[this.pointed.row], collapse(this.choice.part)]
    if (part === "" || part === own) return Either.right(undefined)
    const pattern = patternFor(own, part, texts, this.privacy.values)
    if (pattern !== undefined) return Either.right(pattern)
    const isPattern = /\(.*\)/.test(part) && !part.includes("${{") && this.privacy.scrub(part) === part
    return isPattern
      ? Either.right(part)
      : Either.left(`Type a part of ${JSON.stringify(clip(own, 200))}, or a pattern with a (group)`)
  }

  parse(cell: Parameters<typeof toValue>[0], name = "It"): Either.Either<Json, string> {
    return Either.try({ try: () => toValue(cell, this.field, this.pointed, name), catch: messageOf })
  }

  with(change: Partial<Choice>): Column {
    return new Column(this.pointed, { ...this.choice, ...change }, this.privacy)
  }

  get isValid(): boolean {
    return this.values.every(Either.isRight)
  }

  previewAt(row: number): Preview {
    return Either.match(this.values[row] ?? Either.right(null), {
      onLeft: (text) => ({ text, isValid: false }),
      onRight: (value) => ({ text: showValue(value), isValid: true }),
    })
  }

  /** Of the row that was pointed at, unless a Run would stop at another. */
  get preview(): Preview {
    const { row } = this.pointed
    const own = this.previewAt(row)
    if (!this.isValid) return own.isValid ? this.previewAt(this.values.findIndex(Either.isLeft)) : own
    const { length } = this.values.filter((value) => Either.getOrUndefined(value) === null)
    const notes = [
      length > 0 && this.values.length > 1 && `none in ${plural(length, "row")}`,
      this.field.pattern && `by ${this.field.pattern}`,
    ]
    return { ...own, text: [own.text, ...notes].filter(Boolean).join(" · ") }
  }
}

export const nameFor = ({ captions }: Pointed, { scrub }: Privacy): string | undefined =>
  captions.map((caption) => scrub(caption) === caption && nameFrom(caption)).find(Boolean) || undefined

/** What each text must look like for its type to be proposed. The parsers take far more, such as "3 items". */
const LOOKS: ReadonlyArray<readonly [string, RegExp]> = [
  ["money", /^\W*(\p{Lu}{1,3} ?)?\p{Sc}|\p{Sc}\W*$/u],
  ["date", /\b\d{4}-\d\d-\d\d|\b\d\d?[./]\d\d?[./]\d{4}\b|^(?=.*\p{L}{3})(?=.*\b\d\d?\b).{6,20}\b\d{4}\b.{0,16}$/u],
  ["number", /^[-−]?(0|[1-9]\d{0,8})([.,]\d+)*$/],
]

/** Figures that nobody adds up. */
const NO_AMOUNT = /zip|post|phone|tel|fax|account|iban|year/i

/** As it is most likely meant: its text or else its icon's label, and as the type that all its rows have. */
export const proposed = (pointed: Pointed, privacy: Privacy): Column => {
  const { sources, row } = pointed
  const source = Math.max(
    0,
    sources.findIndex(({ cells, attribute }) => attribute !== "href" && !isBlank(cells[row]?.text ?? null)),
  )
  const plain = new Column(pointed, { source, type: "text", part: "", isOptional: false, isAll: false }, privacy)
  const texts = plain.source.cells.flatMap(({ figure }) => (isBlank(figure) ? [] : collapse(figure ?? "")))
  const name = nameFor(pointed, privacy) ?? ""
  // One figure alone may as well be a code.
  const mayBeAmount = texts.length > 1 && !KEY_NAME.test(name) && !NO_AMOUNT.test(name)
  const types = LOOKS.flatMap(([type, look]) =>
    texts.length > 0 && texts.every((text) => look.test(text)) && (type !== "number" || mayBeAmount) ? type : [],
  )
  const isOwnBlank = isBlank(plain.source.cells[row]?.text ?? null)
  return (
    (plain.source.attribute === "href" ? ["url"] : types)
      .map((type) => plain.with({ type, isOptional: isOwnBlank }))
      .find(({ isValid }) => isValid) ?? plain
  )
}
