import type { RecordedElement } from "../../../packages-std/browser/authoring.js"
import type { By } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import type { Candidate, Facts } from "../../page/repair/Protocol.js"
import type { Purpose } from "./Parts.js"
import { type Terms, termsOfCode } from "./Vocabulary.js"

/** All that is known of an element that was lost. */
export interface Wanted {
  /** As in a Question. */
  readonly use: string
  readonly purpose: Purpose
  readonly tag?: string | undefined
  readonly role?: string | undefined
  readonly facts: Facts
  /** The texts of its row. */
  readonly row?: ReadonlyArray<string> | undefined
  /** Those rows were items of a list, and not just whatever stood nearby. */
  readonly isRepeated?: boolean | undefined
  /** Its target, where that runs as written. */
  readonly meant?: Target | undefined
  readonly takesSecret?: boolean | undefined
  /** The type of what is read from it. */
  readonly type?: string | undefined
  /** The values of the inputs, which the results for them tend to repeat. */
  readonly inputs?: ReadonlyArray<string> | undefined
}

/** The end of a selector names the element itself. */
const factsOfTarget = (target: Target): Facts => {
  const { name, label, placeholder, text, testId, css = "", anyOf = [] } = target
  const last = css.replace(/\[[^\]]*\]|:[\w-]+(\([^)]*\))?/g, "").match(/[^\s>+~,]+(?=\s*$)/)?.[0] ?? ""
  const own = {
    name,
    label,
    placeholder,
    text,
    testId,
    id: /#([\w-]+)/.exec(last)?.[1],
    nameAttribute: /\[name=["']?([^\]"']+)["']?\]\s*$/.exec(css)?.[1],
    kind: last.includes(".") ? last.replace(/#[\w-]+/, "") : undefined,
  }
  return Object.assign(
    {},
    ...anyOf.toReversed().map(factsOfTarget),
    Object.fromEntries(Object.entries(own).filter(([, value]) => value)),
  )
}

/** A target that runs as written says more of what was meant than the element that it happened to find. */
export const wantedFrom = (element: RecordedElement | undefined, target: Target): Omit<Wanted, "use" | "purpose"> => {
  const { tag, role = target.role, clues = [], row, repeated } = element?.evidence ?? {}
  const recorded = Object.fromEntries(clues.flatMap(({ by, value }) => (value && by !== "path" ? [[by, value]] : [])))
  const facts = { ...recorded, ...(!element?.finder && factsOfTarget(target)) }
  return { tag, role, facts, row: row?.texts, isRepeated: repeated }
}

const SAID: ReadonlyArray<By> = ["name", "label", "text", "hasText", "placeholder"]
const CAPTIONS: ReadonlyArray<By> = ["column", "caption"]

const IDENTIFIERS = ["testId", "id", "nameAttribute", "destination"] as const

export const isRead = ({ purpose }: Wanted): boolean => purpose === "value"

export const isField = ({ purpose }: Wanted): boolean => purpose === "field"

/** What a person knows an element by, best first. For a value that is its caption, and never what it says. */
export const namesOf = (wanted: Wanted, facts: Facts): ReadonlyArray<string> => {
  const hasOwnWords = !isRead(wanted) || (wanted.facts.name ?? wanted.facts.text) !== undefined
  const said = hasOwnWords ? SAID.filter((by) => by !== "text" || !isField(wanted)) : (["label"] as const)
  const names = said.flatMap((by) => facts[by] ?? [])
  return [...new Set(names.length > 0 ? names : CAPTIONS.flatMap((by) => facts[by] ?? []))]
}

export const classesOf = ({ kind = "" }: Facts): string => kind.replace(/^[^.]*/, "")

export const inputTypeOf = ({ kind = "" }: Facts): string | undefined => /\[type=(\w+)/.exec(kind)?.[1]?.toLowerCase()

export const isPassword = ({ facts }: Wanted | Candidate): boolean => inputTypeOf(facts) === "password"

/** What the site's code calls an element. */
export const codesOf = (facts: Facts): ReadonlyArray<string> =>
  [facts.testId, facts.id, facts.nameAttribute, classesOf(facts)].flatMap((code) => code || [])

export const codeTermsOf = (facts: Facts): Terms => codesOf(facts).flatMap(termsOfCode)

export const sameIdentifiers = ({ facts }: Wanted, candidate: Candidate): ReadonlyArray<(typeof IDENTIFIERS)[number]> =>
  IDENTIFIERS.filter((by) => facts[by] !== undefined && facts[by] === candidate.facts[by])
