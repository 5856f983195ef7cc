import { showTarget } from "../../core/domain/Target.js"
import { hasWords, loosen, quote } from "../../core/domain/Text.js"
import type { Candidate } from "../../page/repair/Protocol.js"
import { isInOldPlace, isOnTopic } from "./Likeness.js"
import { likeness, QUALIFIER, SIDESHOW, type Terms, TOPIC, termsOf, termsOfCode, VERB, without } from "./Vocabulary.js"
import { codeTermsOf, isField, isPassword, isRead, namesOf, sameIdentifiers, type Wanted } from "./Wanted.js"

/* What speaks against a candidate. With any of these it may be shown, but only a person can choose it. */

interface Veto {
  readonly reason: string
  /** It says that this is another thing, and not just that it may be. */
  readonly isFirm: boolean
}

type Rule = (wanted: Wanted, candidate: Candidate, isOnly: boolean) => Veto | false | undefined

const firm = (reason: string): Veto => ({ reason, isFirm: true })
const doubt = (reason: string): Veto => ({ reason, isFirm: false })

const FAMILIES = [
  /^(textbox|searchbox|combobox|spinbutton|listbox)$/,
  /^(checkbox|switch)$/,
  /^(link|button|tab|menuitem)$/,
]

const otherControl: Rule = (wanted, candidate) => {
  const { role } = wanted
  if (wanted.tag && isPassword(wanted) !== isPassword(candidate))
    return firm(`it is ${isPassword(candidate) ? "a" : "no"} password field`)
  if (!role || role === candidate.role || (wanted.purpose !== "control" && !isField(wanted))) return undefined
  const reason = `it is ${candidate.role ? `a ${candidate.role}` : "plain text"}, not a ${role}`
  if (!FAMILIES.some((family) => family.test(role) && family.test(candidate.role))) return firm(reason)
  // A link that merely has a button's words is another one.
  const isVouched = sameIdentifiers(wanted, candidate).length > 0 || candidate.submits || wanted.use === "turn"
  return /^(link|button|tab|menuitem)$/.test(role) && !isVouched && doubt(reason)
}

const otherRow: Rule = ({ row = [], isRepeated }, { isInRow }) =>
  isInRow === false &&
  (isRepeated ? firm : doubt)(`it is not beside ${row.map((text) => quote(text, 40)).join(" and ")}`)

const otherScope: Rule = (_, { isInScope, isInRow }) =>
  isInScope === false && !isInRow && firm("it is not in the place that the target names")

const taken: Rule = (_, { isTaken }) => isTaken && doubt("the Recording uses it for something else")

const UNDOING: ReadonlySet<string> = new Set(["delete", "cancel", "not", "stop", "undo", "reject", "clear", "discard"])

const differ = (old: Terms, now: Terms, counts: (term: string) => boolean): boolean =>
  [...without(old, now), ...without(now, old)].some(counts)

const otherWords: Rule = (wanted, candidate, isOnly) => {
  const [oldName] = namesOf(wanted, wanted.facts)
  const [name] = namesOf(wanted, candidate.facts)
  if (oldName === undefined || name === undefined || loosen(oldName) === loosen(name)) return undefined
  const ofRow = (wanted.row ?? []).flatMap(termsOf)
  const [old, now] = [without(termsOf(oldName), ofRow), without(termsOf(name), ofRow)]
  const [lost, gained] = [without(old, now), without(now, old)]
  const contrast = `${quote(name, 40)} is not ${quote(oldName, 40)}`
  const isSameLink = sameIdentifiers(wanted, candidate).includes("destination")
  const hasAny = (terms: Terms, kind: ReadonlySet<string>): boolean => terms.some((term) => kind.has(term))
  const hasDigit = (term: string): boolean => /\d/.test(term)

  if (isField(wanted) && hasAny(lost, TOPIC) && hasAny(gained, TOPIC))
    return firm(`it asks for another thing: ${contrast}`)
  if (!isRead(wanted) && !isSameLink && hasAny(gained, VERB) && (hasAny(lost, VERB) || hasAny(gained, UNDOING)))
    return firm(`it does another thing: ${contrast}`)
  if (!isSameLink && lost.some(hasDigit) && gained.some(hasDigit)) return firm(`it has another number: ${contrast}`)
  if (isRead(wanted) && lost.length > 0 && gained.length > 0) return firm(`it has another caption: ${contrast}`)
  if (isField(wanted) && !hasAny(gained, QUALIFIER) && isOnTopic(wanted, candidate, isOnly)) return undefined
  // "Euros to dollars" has the words of "Dollars to euros".
  const isReordered = `${without(old, lost)}` !== `${without(now, gained)}`
  const isReworded = isReordered || (lost.length > 0 && gained.length > 0)
  // "Delete" that has become "Delete customer" may take more with it.
  const isWidened = gained.length > 0 && hasAny(old, UNDOING) && !candidate.isInRow
  return (
    (isReworded || isWidened || differ(old, now, (term) => VERB.has(term) || QUALIFIER.has(term) || hasDigit(term))) &&
    doubt(`it may mean another thing: ${contrast}`)
  )
}

/** A page has many links with like words, and a gone one leaves its neighbours behind. */
const otherLink: Rule = (wanted, candidate) => {
  if (candidate.role !== "link" || isRead(wanted) || sameIdentifiers(wanted, candidate).length > 0) return undefined
  const [old = [], now = []] = [wanted.facts, candidate.facts].map((facts) => termsOf(namesOf(wanted, facts)[0] ?? ""))
  const isReworded = old.length > 0 && likeness(old, now) < 1
  return isReworded && !candidate.isInRow && wanted.use !== "turn" && doubt("it has other words and another address")
}

/** The old price, the postage and the total all read as money. */
const otherValue: Rule = (wanted, { facts, cell }) => {
  if (!isRead(wanted)) return undefined
  const isFigure = wanted.type === "money" || wanted.type === "number"
  const caption = facts.column ?? (/[:：]$/.test(facts.caption ?? "") || isFigure ? facts.caption : "")
  const old = [...codeTermsOf(wanted.facts), ...namesOf(wanted, wanted.facts).flatMap(termsOf)]
  // The text before a price may be a product's name, so only a short one is taken for a caption.
  const captioned = termsOf(caption ?? "")
  const now = [
    ...codeTermsOf(facts),
    ...(captioned.length <= 2 ? captioned : []),
    ...termsOf(isFigure ? `${cell}` : ""),
  ]
  const mark = without(now, old).find((term) => QUALIFIER.has(term) || term === "save")
  return mark !== undefined && mark !== "new" && doubt(`it is marked ${quote(mark)}, and the old one was not`)
}

/** Where a search finds nothing, a shop shows other things in boxes of the same shape. */
const otherPlace: Rule = (wanted, candidate) => {
  const { meant, inputs = [], use } = wanted
  const { rewrites, place, beside, facts } = candidate
  const [rewrite] = rewrites ?? []
  if (!meant || !rewrite || use === "turn") return undefined
  if (rewrite.isOutOfTurn) return firm("it is not in the row that nth means")
  const here = [...termsOfCode(place), ...(use === "rows" ? codeTermsOf(facts) : [])]
  const { movedFrom } = rewrite
  const old = [...termsOfCode(JSON.stringify(meant)), ...codeTermsOf(wanted.facts)]
  const sideshow = isInOldPlace(wanted, candidate) ? undefined : without(here, old).find((term) => SIDESHOW.has(term))
  if (sideshow && (movedFrom || meant.nth !== undefined || use === "rows"))
    return firm(`it stands in a place marked ${quote(sideshow)}`)
  if (!movedFrom || beside.some((text) => inputs.some((input) => hasWords(text, input)))) return undefined
  const named = termsOfCode([movedFrom.css, movedFrom.name, movedFrom.testId, movedFrom.label].join(" "))
  return likeness(named, here) === 0 && doubt(`nothing says that its place is the old ${showTarget(movedFrom)}`)
}

const unsureForSecret: Rule = (wanted, candidate, isOnly) => {
  if (!wanted.takesSecret || sameIdentifiers(wanted, candidate).length > 0) return undefined
  const [old = [], now = []] = [wanted.facts, candidate.facts].map((facts) => termsOf(namesOf(wanted, facts)[0] ?? ""))
  const isThePassword = isOnly && isPassword(wanted) && isPassword(candidate)
  return !isThePassword && likeness(old, now) < 1 && doubt("a secret goes only into a field that is surely the same")
}

const RULES = [
  otherControl,
  otherRow,
  otherScope,
  otherWords,
  otherLink,
  otherValue,
  otherPlace,
  taken,
  unsureForSecret,
]

export const vetoesOf = (wanted: Wanted, candidate: Candidate, isOnly: boolean): ReadonlyArray<Veto> =>
  RULES.flatMap((rule) => rule(wanted, candidate, isOnly) || [])
