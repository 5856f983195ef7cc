import { type Field, substitute, toValue, type Values } from "../../../packages-std/browser/authoring.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { isObject, type Json } from "../../core/domain/Json.js"
import type { Candidate } from "../../page/repair/Protocol.js"
import type { Survey } from "./Surveyor.js"

const figureOf = (value: Json): string | undefined => {
  if (isObject(value)) return `${value.amount} ${value.currency} ${/\p{Sc}/u.test(`${value.text}`)}`
  return typeof value === "number" ? `${value}` : undefined
}

/** The candidates that read as a field's type, each with its figure where it is one. */
export const readable = (field: Field, values: Values, survey: Survey): ReadonlyMap<Candidate, string | undefined> => {
  const { type, pattern, attribute, locale } = field
  const strict = substitute({ type, pattern, attribute, locale }, values)
  const read = (candidate: Candidate): ReadonlyArray<readonly [Candidate, string | undefined]> => {
    try {
      return [[candidate, figureOf(toValue(candidate.cell ?? null, strict, survey, ""))]]
    } catch (error) {
      if (Diagnostic.is(error)) return []
      throw error
    }
  }
  return new Map(survey.candidates.flatMap(read))
}

/** A figure inside a text that reads the same is one with it. One that reads otherwise is only its dollars or cents. */
export const whole = (figures: ReadonlyMap<Candidate, string | undefined>): ReadonlyArray<Candidate> => {
  // In the order of the page, a parent comes first.
  const known = new Map<number | undefined, { readonly figure: string | undefined } & Pick<Candidate, "identity">>()
  return [...figures].flatMap(([candidate, figure]) => {
    const outer = figure === undefined ? undefined : known.get(candidate.parent)
    known.set(candidate.id, outer ?? { figure, identity: candidate.identity })
    return !outer ? candidate : outer.figure === figure ? { ...candidate, identity: outer.identity } : []
  })
}
