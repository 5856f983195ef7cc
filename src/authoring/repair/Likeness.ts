import { partsOf, WAYS } from "../../core/domain/Target.js"
import { hasWords, quote } from "../../core/domain/Text.js"
import type { Candidate } from "../../page/repair/Protocol.js"
import { likeness, spelledAlike, termsOf, termsOfCode, without } from "./Vocabulary.js"
import {
  classesOf,
  codesOf,
  codeTermsOf,
  inputTypeOf,
  isField,
  isRead,
  namesOf,
  sameIdentifiers,
  type Wanted,
} from "./Wanted.js"

/* What speaks for a candidate. */

/** How sure each sign alone makes us, where it holds in full. */
const WEIGHTS = {
  words: 0.9,
  spelling: 0.6,
  testId: 0.7,
  destination: 0.7,
  nameAttribute: 0.6,
  id: 0.5,
  nearDestination: 0.4,
  /** The site's code is most of what is known of a value or a row, and the least of what is known of a control. */
  codeOfValue: 0.8,
  codeOfControl: 0.25,
  topic: 0.6,
  wordsInCode: 0.3,
  way: 0.7,
  fields: 0.8,
  onlyInPlace: 0.62,
  only: 0.35,
  row: 0.3,
  submits: 0.45,
  classes: 0.3,
  sameKind: 0.1,
} as const

const SAME = {
  testId: "has the same test id",
  id: "has the same id",
  nameAttribute: "is sent under the same name",
  destination: "leads to the same address",
} as const

export interface Sign {
  readonly weight: number
  readonly reason: string
}

const best = (
  olds: ReadonlyArray<string>,
  nows: ReadonlyArray<string>,
  weigh: (old: string, now: string) => number,
  say: (old: string, now: string) => string,
): ReadonlyArray<Sign> =>
  olds
    .flatMap((old) => nows.map((now) => ({ old, now, weight: weigh(old, now) })))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, 1)
    .flatMap(({ old, now, weight }) => (weight > 0 ? { weight, reason: say(old, now) } : []))

const byWords = (wanted: Wanted, { facts }: Candidate): ReadonlyArray<Sign> =>
  best(
    namesOf(wanted, wanted.facts),
    namesOf(wanted, facts),
    (old, now) =>
      old === now
        ? WEIGHTS.words
        : Math.max(WEIGHTS.words * likeness(termsOf(old), termsOf(now)), WEIGHTS.spelling * spelledAlike(old, now)),
    (old, now) => {
      if (old === now) return `is still ${isRead(wanted) ? "captioned" : "called"} ${quote(old, 40)}`
      return `${quote(now, 40)} ${hasWords(now, old) ? "contains" : "is like"} ${quote(old, 40)}`
    },
  )

const byCode = (wanted: Wanted, { facts }: Candidate): ReadonlyArray<Sign> => {
  const isNameless = isRead(wanted) || wanted.purpose === "region" || wanted.use === "frame"
  // A row's link has that row's words, so its code is all that is known of it. Only the very same terms vouch for it.
  const isOfRow = namesOf(wanted, wanted.facts).length === 0 && partsOf(wanted.meant ?? {}).some(({ row }) => row)
  const weigh = (share: number): number =>
    share * (isNameless || (isOfRow && share === 1) ? WEIGHTS.codeOfValue : WEIGHTS.codeOfControl)
  return best(
    codesOf(wanted.facts).filter((code) => code.startsWith(".") || !codesOf(facts).includes(code)),
    codesOf(facts),
    (old, now) => weigh(likeness(termsOfCode(old), termsOfCode(now))),
    (old, now) => (old === now ? `still has ${old}` : `${quote(now, 40)} in its markup is like ${quote(old, 40)}`),
  )
}

const byDestination = ({ facts: { destination: old } }: Wanted, { facts }: Candidate): ReadonlyArray<Sign> =>
  best(
    old && old !== facts.destination ? [old] : [],
    facts.destination ? [facts.destination] : [],
    (a, b) => WEIGHTS.nearDestination * likeness(termsOfCode(a), termsOfCode(b)),
    (_, now) => `leads to a similar address, ${quote(now, 40)}`,
  )

/** A field that was called "Search" is now of the type search, or is the only one of a form that searches. */
export const isOnTopic = (wanted: Wanted, { facts, role, place }: Candidate, isOnly: boolean): boolean => {
  const [old = []] = namesOf(wanted, wanted.facts).map(termsOf)
  const marks = `${inputTypeOf(facts) ?? ""} ${role === "searchbox" ? "search" : ""} ${isOnly ? place : ""}`
  return old.length > 0 && without(old, [...codeTermsOf(facts), ...termsOfCode(marks)]).length === 0
}

/** The old target still says where to look, and only what it looks for there has changed. */
export const isInOldPlace = ({ meant }: Wanted, { rewrites: [rewrite] = [] }: Candidate): boolean =>
  rewrite !== undefined && !rewrite.movedFrom && (meant?.within !== undefined || /\S[\s>]+\S/.test(meant?.css ?? ""))

/** `isOnly` says that no other candidate is a field of its kind, or a value of its type. */
export const signsOf = (wanted: Wanted, candidate: Candidate, isOnly: boolean): ReadonlyArray<Sign> => {
  const { meant, row = [], type } = wanted
  const { fit = 0, rewrites: [rewrite] = [] } = candidate
  const when = (holds: boolean | undefined, weight: number, reason: string): ReadonlyArray<Sign> =>
    holds ? [{ weight, reason }] : []
  return [
    ...byWords(wanted, candidate),
    ...sameIdentifiers(wanted, candidate).map((by) => ({ weight: WEIGHTS[by], reason: SAME[by] })),
    ...byDestination(wanted, candidate),
    ...byCode(wanted, candidate),
    ...when(classesOf(wanted.facts) !== "" && wanted.facts.kind === candidate.facts.kind, WEIGHTS.classes, ""),
    ...when(
      isOnTopic(wanted, candidate, isOnly && isField(wanted)),
      isField(wanted) || isRead(wanted) ? WEIGHTS.topic : WEIGHTS.wordsInCode,
      "its markup still speaks of the old name",
    ),
    ...when(
      meant && rewrite && WAYS.every((way) => meant[way] === rewrite.target[way]),
      WEIGHTS.way,
      "only the box around it has changed",
    ),
    ...when(fit > 0, WEIGHTS.fields * fit, `has ${fit === 1 ? "all" : "some"} of the list's fields`),
    ...when(
      isOnly,
      isRead(wanted) && isInOldPlace(wanted, candidate) ? WEIGHTS.onlyInPlace : WEIGHTS.only,
      isRead(wanted) ? `is the only ${type} there` : "is the only such field",
    ),
    ...when(candidate.isInRow, WEIGHTS.row, `is still beside ${row.map((text) => quote(text, 40)).join(" and ")}`),
    ...when(candidate.submits && wanted.role === "button", WEIGHTS.submits, "sends the form that was just filled"),
    ...when(candidate.tag === wanted.tag && candidate.role === (wanted.role ?? ""), WEIGHTS.sameKind, ""),
  ]
}

/** Each sign takes its share of the doubt that the others leave. */
export const scoreOf = (signs: ReadonlyArray<Sign>): number =>
  1 - signs.reduce((doubt, { weight }) => doubt * (1 - weight), 1)
