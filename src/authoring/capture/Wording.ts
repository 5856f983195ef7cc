import * as otpauth from "otpauth"
import { generatorOf } from "../../browser/logins/Totp.js"
import { decodePercent } from "../../core/domain/Address.js"
import { booleanOf } from "../../core/domain/Booleans.js"
import { placeholder } from "../../core/domain/Secret.js"
import { words } from "../../core/domain/Text.js"
import { Scrubber } from "../../host/secrets/Scrubber.js"
import type { TextMove } from "./Move.js"
import { nameFrom, unused } from "./Names.js"
import { type RowField, wholeWords } from "./RowWording.js"

export interface Known {
  readonly examples: Readonly<Record<string, string>>
  /** The values of the secrets that were named and could be resolved. */
  readonly secrets: Readonly<Record<string, string>>
}

/** What is left of a password that was begun and abandoned says nothing below this, and would spoil other texts. */
const SHORTEST_FRAGMENT = 4

/** A shorter example is too likely to stand in a text by chance. */
const SHORTEST_INNER_EXAMPLE = 3

const wordsIn = (name: string): ReadonlyArray<string> => words(name.replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, " "))

export const input = (name: string): string => `\${{ input.${name} }}`

const isCodeOf = (seed: string, token: string, timestamp: number): boolean => {
  try {
    return generatorOf(otpauth, seed).validate({ token, timestamp, window: 2 }) !== null
  } catch {
    // Most secrets are no seed at all.
    return false
  }
}

const nameOfField = ({ intent: { names, holds } }: TextMove): string => {
  const isPlain = names.some((name) => /password/i.test(name)) && !/\b(new|old|current)\b/i.test(names[0] ?? "")
  return holds !== "password" ? "code" : isPlain ? "password" : names.map(nameFrom).find(Boolean) || "password"
}

const keyOf = (record: Readonly<Record<string, string>>, test: (value: string) => boolean): string | undefined =>
  Object.keys(record).find((name) => test(record[name] ?? ""))

/** In a query a plus is a space, and in a path it is itself. */
const decoded = (part: string): ReadonlyArray<string> => [part.replaceAll("+", " "), part].map(decodePercent)

/** Puts inputs and secrets in the place of what a person typed. */
export class Wording {
  readonly scrubber = new Scrubber()
  /** The fields of the row whose round is being worded. */
  row: ReadonlyArray<RowField> = []
  /** The inputs that the move which is being worded does not take. */
  withheld: ReadonlyArray<string> = []
  /** The name of each secret, by its value. */
  private readonly names = new Map<string, string>()
  private readonly usedInputs = new Set<string>()

  constructor(
    private readonly known: Known,
    kept: ReadonlyArray<TextMove>,
    all: ReadonlyArray<TextMove>,
    prompted: ReadonlyArray<string>,
  ) {
    for (const [name, value] of Object.entries(known.secrets)) this.hide(value, name)
    const typed = kept.flatMap(({ intent }) => this.names.get(intent.value) ?? [])
    const fragments = all.filter(({ intent }) => intent.value.length >= SHORTEST_FRAGMENT)
    for (const move of [...kept, ...fragments]) {
      const { keys, holds } = move.intent
      const value = keys || move.intent.value
      const example = keyOf(known.examples, (text) => text === value)
      const seed = this.seedOf(move)
      const isSecret = holds === "password" || (holds === "code" && !example)
      if (seed) this.scrubber.addCode(seed, value.replaceAll(" ", ""))
      else if (isSecret && value !== "" && !this.names.has(value)) {
        const name = example ?? unused(nameOfField(move), [...typed, ...Object.keys(known.examples)])
        typed.push(name)
        this.hide(value, name)
      }
    }
    for (const answer of prompted) this.scrubber.add("password", answer)
  }

  private hide(value: string, name: string): void {
    this.names.set(value, name)
    this.scrubber.add(name, value)
  }

  private get examples(): Known["examples"] {
    return Object.fromEntries(Object.entries(this.known.examples).filter(([name]) => !this.withheld.includes(name)))
  }

  get secrets(): ReadonlyArray<string> {
    return [...this.names.values()]
  }

  /** For a one-time code: the secret that it comes from, or else one that a Run will have to be given. */
  seedOf({ intent: { value, holds }, at }: TextMove): string | undefined {
    if (!/^\d{3,4} ?\d{3,4}$/.test(value) || Object.values(this.known.secrets).includes(value)) return undefined
    const isAssumed = holds === "code" && !Object.values(this.known.examples).includes(value)
    const source = keyOf(this.known.secrets, (seed) => isCodeOf(seed, value.replaceAll(" ", ""), at))
    return source ?? (isAssumed ? unused("totp", Object.keys(this.known.examples)) : undefined)
  }

  /** Of several inputs with one example, each is taken in turn, and then a field of the row. */
  example(...texts: ReadonlyArray<string | undefined>): string | undefined {
    const { examples } = this
    const names = Object.keys(examples).filter(
      (name) => examples[name] !== "" && texts.includes(examples[name]) && !this.secrets.includes(name),
    )
    const fresh = names.find((each) => !this.usedInputs.has(each))
    const field = this.row.find(({ text }) => texts.includes(text))
    if (fresh === undefined && field) return field.expression
    const name = fresh ?? names[0]
    if (name !== undefined) this.usedInputs.add(name)
    return name && input(name)
  }

  private withSecrets(clean: string): string {
    return this.secrets.reduce((text, name) => text.replaceAll(placeholder(name), () => input(name)), clean)
  }

  /** An op has no way to write `${{`, so a text that holds it is typed in parts. */
  typed({ intent: { value, keys, holds } }: TextMove, isMasked: boolean): ReadonlyArray<string> {
    const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase()
    const unmasked = isMasked ? Object.values(this.known.examples).filter((text) => bare(text) === bare(value)) : []
    const example = holds === "password" ? undefined : this.example(value, keys, ...unmasked)
    const secret = this.names.get(value) ?? this.names.get(keys ?? value)
    if (example || secret) return [example ?? input(secret ?? "")]
    return this.scrubber
      .text(keys || value)
      .split(/(?<=\$)(?=\{\{)/)
      .map((part) => this.withSecrets(holds === "text" ? this.withExamples(part) : part))
  }

  /** Where examples stand in a longer text as whole words, the longest first. */
  private withExamples(text: string): string {
    const examples = [
      ...Object.values(this.known.examples).filter((example) => example.length >= SHORTEST_INNER_EXAMPLE),
      ...this.row.flatMap((field) => (field.isTelling ? field.text : [])),
    ]
    return text.replace(wholeWords(examples), (found) => this.example(found) ?? found)
  }

  /** The input that a box was ticked for: one of its name or, where nothing else could be meant, the only yes or no. */
  answer(checked: boolean, names: ReadonlyArray<string>, isOnlyBox: boolean): string | undefined {
    const answers = Object.entries(this.examples).filter(([, example]) => booleanOf(example) !== undefined)
    const isNamed = (name: string): boolean =>
      names.some((text) => wordsIn(name).some((word) => word.length > 2 && wordsIn(text).includes(word)))
    const named = answers.filter(([name]) => isNamed(name))
    // A figure or a letter alone is more likely a quantity or a code.
    const meant = named.length > 0 || !isOnlyBox ? named : answers.filter(([, example]) => example.length > 1)
    const [[name, example = ""] = [], other] = meant
    return name && !other && booleanOf(example) === checked ? input(name) : undefined
  }

  /** For a text that takes no secret and is compared with the page's, where a zero-width space counts for nothing. */
  plain(text: string): string {
    return this.scrubber.text(text).replaceAll("${{", () => "$\u200b{{")
  }

  /** For words that a page must show. */
  shown(text: string): string {
    return this.example(text) ?? this.withExamples(this.plain(text))
  }

  address(url: string): string {
    const examples = [...Object.values(this.known.examples), ...this.row.map(({ text }) => text)]
    const isBase = (example: string): boolean =>
      /^https?:\/\//i.test(example) && url.startsWith(example) && /^$|^[/?#]/.test(url.slice(example.length))
    const base = examples.find(isBase)
    const start = base ?? /^[^/]*\/\/[^/?#]*/.exec(url)?.[0] ?? ""
    const rest = url
      .slice(start.length)
      .replaceAll("${{", "$%7B%7B")
      .replace(/(?<=[/=#])[^/?&=#]+(?![^/?&#])/g, (part) => this.example(...decoded(part)) ?? part)
    const clean = rest
      .split(/(\$\{\{.*?\}\})/)
      .map((part, index) => (index % 2 === 0 ? this.withSecrets(this.scrubber.text(part)) : part))
    const whole = this.names.get(url)
    return whole
      ? input(whole)
      : `${this.example(base) ?? this.withSecrets(this.scrubber.text(start))}${clean.join("")}`
  }
}
