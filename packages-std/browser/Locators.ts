import type { Target } from "browserflow"
import {
  type By,
  type Clue,
  type Evidence,
  frameOf,
  isPositional,
  type Located,
  type Locator,
  looksGenerated,
  partsOf,
} from "browserflow/pack"
import type { Traits } from "./Definition.js"
import { hasPlaceholder } from "./Substitution.js"

/*
 * Choosing locators: a pure function of the evidence. A Run applies what is chosen here, and nothing else.
 */

/** Best first: what a person sees, then what the site's own code relies on, then what the author wrote. */
const REASONS: ReadonlyMap<By, string> = new Map([
  ["name", "its role and name are what a person knows it by"],
  ["text", "it shows this text"],
  ["hasText", "its text holds the author's words"],
  ["label", "it has this label"],
  ["placeholder", "it shows this placeholder"],
  ["caption", "this caption stands before it"],
  ["column", "it stands in this column"],
  ["testId", "the site keeps this test id for it"],
  ["id", "its id does not look generated"],
  ["nameAttribute", "its form sends it under this name"],
  ["destination", "it leads here"],
  ["target", "the author's target does not rest on position"],
])

/** These say nothing of what an element is for, so a site may hand them on to another. */
const OPAQUE: ReadonlySet<By> = new Set(["id", "nameAttribute", "target", "kind", "path"])

const PRESSABLE = /^(link|button|tab|menuitem\w*|option|treeitem)$/

const selectorsOf = (target: Target): string =>
  partsOf(target)
    .map(({ css = "", xpath = "" }) => `${css} ${xpath}`)
    .join(" ")

const isGenerated = (target: Target, pattern: RegExp): boolean =>
  [...selectorsOf(target).matchAll(pattern)].some(([, name = ""]) => looksGenerated(name.replaceAll("\\", "")))

const ID_OR_CLASS = /(?:[#.]|[[@](?:id|class)\s*[~^*,]?=?\s*["'])((?:\\.|[\w-])+)/g
const ATTRIBUTE_VALUE = /=\s*["']?([\w-]+)/g

const WORDS = ["name", "label", "placeholder", "text", "hasText"] as const

/** "Save, or else Update" speaks of a page that recording did not see. A name and its selectors are one element's. */
const offersOtherWords = ({ anyOf = [] }: Target): boolean => {
  const differ = (texts: ReadonlyArray<string | undefined>): boolean => new Set(texts.filter(Boolean)).size > 1
  const words = anyOf.map((one) => WORDS.map((key) => one[key]).find(Boolean))
  // An imported step may give one text twice, once cut short.
  const isWhole = (text: string | undefined, _: number, all: ReadonlyArray<string | undefined>): boolean =>
    !all.some((other) => other !== text && other?.includes(text ?? ""))
  const kinds = WORDS.map((key) => anyOf.map((one) => one[key]).filter(key === "text" ? isWhole : Boolean))
  return (words.every(Boolean) && differ(words)) || kinds.some(differ)
}

/**
 * "The first result", "the row of this input" and "either of these names" are the author's meaning. Any other target only
 * says which element.
 */
export const runsAsWritten = (target: Target): boolean => {
  const frame = frameOf(target)
  return (
    hasPlaceholder(target) ||
    offersOtherWords(target) ||
    partsOf(target).some(({ nth }) => nth !== undefined) ||
    (frame !== undefined && runsAsWritten(frame))
  )
}

export const withoutFrame = ({ frame: _, within, ...target }: Target): Target => ({
  ...target,
  ...(within && { within: withoutFrame(within) }),
})

/** Whether a target says no more than a clue does, as `{ label: "Search" }`. */
const repeatsAClue = ({ role: _, hidden: __, ...target }: Target, { clues }: Evidence): boolean => {
  const [only, ...more] = Object.values(target)
  const repeats = ({ by, value }: Clue): boolean =>
    target.css === undefined ? only === value : by === "id" && only === `#${value}`
  return more.length === 0 && clues.some((clue) => clue.unique === "page" && REASONS.has(clue.by) && repeats(clue))
}

/** Whether a target says in words where the element is, as "the row with INV-17" or "the dialog" does. */
const speaks = (target: Target): boolean =>
  partsOf(target).some(
    ({ css, xpath, hasText }) =>
      hasText !== undefined ||
      (xpath === undefined ? css === undefined : /(text\(\)|\.|space\(\.?\))\s*[=,]/.test(xpath)),
  )

/** The text that an op reads must not be what finds its element. */
export type Use = Pick<Traits, "readsText">

/** A code in an address may be a product's, which lasts, or that of today's report, which does not. */
export const isCodedAddress = ({ by, value = "" }: Clue): boolean => by === "destination" && looksGenerated(value)

const locatorsOf = (evidence: Evidence, written: Target, { readsText = false }: Use): ReadonlyArray<Locator> => {
  const target = withoutFrame(written)
  const { role, row, byRole } = evidence
  const name = evidence.clues.find(({ by }) => by === "name" || by === "caption")?.value
  const telling = evidence.clues.filter(({ unique }) => unique !== "no")
  const usable = telling.filter((clue) => !isCodedAddress(clue))
  const hasDigit = ({ value }: Clue): boolean => /\d/.test(value ?? selectorsOf(target).replace(/\bh[1-6]\b/g, ""))

  const holdsValue = readsText && (target.text !== undefined || target.name !== undefined)
  const isSoundTarget = !isPositional(target) && !holdsValue && !isGenerated(target, ID_OR_CLASS)
  const isSolidTarget = isSoundTarget && !isGenerated(target, ATTRIBUTE_VALUE) && !repeatsAClue(target, evidence)
  const solid = usable.filter(({ by }) => REASONS.has(by) && (by !== "target" || isSolidTarget))

  // A value with a name of its own needs no row: its neighbours may well be values too.
  const standsAlone = (clue: Clue): boolean =>
    clue.unique === "page" && (isCodedAddress(clue) || !hasDigit(clue)) && (readsText || clue.by === "destination")
  // The only row of today may be one of many, or another one, tomorrow.
  const isPickedByRow =
    isPositional(target) && !readsText && role !== "link" && row?.depth === undefined && !row?.heading
  const isAmongAlikes = (evidence.repeated === true || isPickedByRow) && !(readsText && solid.some(standsAlone))

  const { within } = target
  const scope =
    within && speaks(within) && !isPositional(within) && !isGenerated(within, ID_OR_CLASS) ? within : undefined
  const namesItsRow = isSoundTarget && (scope !== undefined || speaks({ ...target, css: target.css ?? "" }))

  const toLocator = (clue: Clue, why: string): Locator => {
    const { by, value = target } = clue
    // The author's own words for the row stand by themselves, so that they can outvote a row text that has moved.
    const isPlaced = scope !== undefined || (by === "target" && namesItsRow)
    const needsRow = row !== undefined && (clue.unique === "row" || (isAmongAlikes && !isPlaced && !standsAlone(clue)))
    const needsName = OPAQUE.has(by) && (PRESSABLE.test(role ?? "") || hasDigit(clue) || by === "kind" || by === "path")
    return {
      by,
      value,
      role: byRole ? role : undefined,
      tag: !byRole && (by === "caption" || by === "column" || by === "hasText") ? evidence.tag : undefined,
      row: needsRow ? row : undefined,
      within: by === "target" ? undefined : scope,
      whileNamed: needsName && !(evidence.looseCaption && readsText) ? name : undefined,
      outline: by === "path" ? evidence.outline : undefined,
      varying: by === "name" ? evidence.varying : undefined,
      reserve: isCodedAddress(clue) || undefined,
      why: needsRow
        ? `${why}, and ${row.heading ? "its heading" : "the text beside it"} tells it from its look-alikes`
        : why,
    }
  }

  // The text before a value may be another value, such as a product's name. It helps, but is not missed.
  const rank = ({ by, unique }: Clue): number =>
    [...REASONS.keys()].indexOf(by) +
    ((by === "caption" && evidence.looseCaption) || (readsText && unique === "row") ? REASONS.size : 0)
  const needed = readsText && solid.some(standsAlone) ? solid.filter(({ unique }) => unique === "page") : solid
  const reserves = telling.filter(isCodedAddress).map((clue) => toLocator(clue, "it leads here, if that code lasts"))
  if (needed.length > 0) {
    const best = needed.toSorted((a, b) => rank(a) - rank(b))
    return [...best.map((clue) => toLocator(clue, REASONS.get(clue.by) ?? "")), ...reserves]
  }

  const lastResorts: ReadonlyArray<readonly [By, string, boolean]> = [
    ["target", "nothing else identifies it but the author's target", isSoundTarget],
    ["kind", "nothing else identifies it but its tag and classes", true],
    ["path", "nothing identifies it but its place in the page", true],
  ]
  return lastResorts
    .flatMap(([by, why, isAllowed]) =>
      usable.filter((clue) => isAllowed && clue.by === by).map((clue) => toLocator(clue, why)),
    )
    .slice(0, 1)
    .concat(reserves)
}

/** Independent locators for the element that a target found, each with the reason for it. */
export const chooseLocators = (evidence: Evidence, target: Target, use: Use): Located => {
  const frame = frameOf(target)
  return {
    locators: locatorsOf(evidence, target, use),
    frame: frame && evidence.frame && chooseLocators(evidence.frame, frame, {}),
    hidden: target.hidden || undefined,
    hasText: evidence.clues.find(({ by }) => by === "hasText")?.value,
    inDialog: evidence.inDialog,
  }
}
