import { Diagnostic, type Json, Secret, type SecretRef, type Target } from "browserflow"
import { embed, type JsonObject, mapTexts, mentionsOf, own, refuseScrubbed, renderText, split } from "browserflow/pack"
import { isRecord } from "effect/Predicate"

/* The `${{ }}` of ops. */

export interface Values {
  readonly input: Readonly<Record<string, Json | SecretRef>>
  readonly output: JsonObject
  /** Of the innermost `forEach`, and of the innermost list with `do`. */
  readonly item?: Json | undefined
  readonly row?: JsonObject | undefined
  /** What `within: row` stands for. */
  readonly rowTarget?: Target | undefined
}

/** A variable and its fields. It needs no CEL, so a name may have hyphens, and it may be a secret. */
const MENTION = /^(input|output|item|row)(\.[\w-]+)*$/

export const fieldsOf = (source: string): ReadonlyArray<string> | undefined =>
  MENTION.test(source) ? source.split(".") : undefined

/** A `${{` that is never closed is text here. No op can have one, but what a site says can. */
export const piecesOf = (text: string): ReturnType<typeof split> => {
  try {
    return split(text)
  } catch {
    return [text]
  }
}

/** What stands inside each `${{ }}` of a text. */
export const placeholdersIn = (text: string): ReadonlyArray<string> =>
  piecesOf(text).flatMap((piece) => (typeof piece === "string" ? [] : piece.source))

/** The source of a text that is one `${{ }}` and nothing else. */
export const wholeOf = (text: string): string | undefined => {
  const [first, ...others] = piecesOf(text.trim())
  return typeof first === "object" && others.length === 0 ? first.source : undefined
}

/** It throws for what does not parse. */
export const mentionsIn = (source: string): ReadonlyArray<ReadonlyArray<string | number>> => {
  const fields = fieldsOf(source)
  return fields ? [fields] : mentionsOf(embed(source))
}

/** What the expressions anywhere in some ops, or in a part of one, make use of: `input.code`, `row.name`. */
export const namesIn = (value: unknown): ReadonlyArray<string> => {
  const names = new Set<string>()
  mapTexts(value, (text, path) => {
    const mentions = path.includes("recorded") ? [] : placeholdersIn(text).flatMap(mentionsIn)
    for (const mention of mentions) names.add(mention.slice(0, 2).join("."))
    return text
  })
  return [...names]
}

/** Undefined for a field that is not there. */
export const evaluate = (source: string, { rowTarget: _, ...variables }: Values): Json | SecretRef | undefined => {
  const fields = fieldsOf(source)
  if (!fields) return renderText(embed(source), variables)
  const under = (owner: unknown, key: string): unknown => (isRecord(owner) ? own(owner, key) : undefined)
  // It is a part of the variables.
  return fields.reduce(under, variables) as Json | SecretRef | undefined
}

export const wrongKind = (source: string, kind: string): Diagnostic =>
  new Diagnostic({ code: "flow.expression_failed", message: `${embed(source)} must be ${kind} here.` })

/** A value as it stands in a text. */
export const asText = (value: Json | SecretRef | undefined, source: string): string | SecretRef => {
  if (Secret.isRef(value)) return value
  // Money stands for its text, and a download for its path.
  const plain: unknown = isRecord(value) ? (value.text ?? value.path ?? value) : value
  refuseScrubbed(plain, source, "used in an op")
  if (plain === null || plain === undefined) {
    const why = /^(output|row)\./.test(source) ? ", because the op that reads it found none" : ""
    throw new Diagnostic({ code: "tool.browser.value_missing", message: `${source} has no value${why}.` })
  }
  if (typeof plain === "object") throw wrongKind(source, "a text or a number")
  return `${plain}`
}
