import type { Finder, Located, Locator } from "../../core/domain/Locator.js"
import { hasWords, loosen } from "../../core/domain/Text.js"
import { CLUES, captionOf, outlineOf } from "./Clues.js"
import { queryCss } from "./Css.js"
import { lineOf } from "./Dom.js"
import { hasOtherFigures, stemOf, withoutAmounts, wordingOf } from "./Figures.js"
import { dialogOf, inReach, withoutIdleTwins } from "./Layers.js"
import { holdsText, innermost, query, scopesOf } from "./Query.js"
import { mayBeInRow, Neighbourhood } from "./Rows.js"
import type { Scan } from "./Scan.js"

/* A Run's side of finding: exact rules, no scores. */

const WORDED: ReadonlySet<string> = new Set(["name", "text", "hasText", "label", "placeholder", "caption", "column"])

/** What every locator of an element is held to. */
export type Bounds = Pick<Located, "hidden" | "hasText" | "inDialog">

const matchesOf = (
  scan: Scan,
  { by, value, role, tag, row, outline }: Locator,
  { hidden = false, hasText, inDialog }: Bounds,
): ReadonlyArray<Element> => {
  const fits = (element: Element): boolean =>
    (role === undefined || scan.role(element) === role) &&
    (tag === undefined || element.localName === tag) &&
    (!inDialog || dialogOf(element) !== undefined) &&
    (hidden || scan.visible(element)) &&
    (hasText === undefined || holdsText(scan, element, hasText))
  const counts = (element: Element): boolean =>
    mayBeInRow(scan, element, row) && fits(element) && (outline === undefined || outline === outlineOf(element))
  if (typeof value !== "string") return query(scan, { ...value, hidden }).filter(counts)
  if (by === "target" || by === "kind" || by === "path") return queryCss(scan, value).filter(counts)
  const all = role === undefined ? scan.inside() : scan.withRole(role)
  if (by === "hasText") return innermost(all.filter((element) => counts(element) && holdsText(scan, element, value)))
  if (!WORDED.has(by)) return all.filter((element) => CLUES[by](scan, element) === value && counts(element))
  const wanted = loosen(value)
  const pool = all.filter(
    (element) =>
      mayBeInRow(scan, element, row) &&
      (by === "name" ? scan.mayBeNamed(element, wanted) : by !== "text" || scan.mayShow(element, wanted)) &&
      fits(element),
  )
  const isExact = (text: string): boolean => text === value
  const isNear = (text: string): boolean => text.length < value.length * 2 + 10 && loosen(text) === wanted
  const views = by === "name" || by === "label" || by === "caption" ? [scan, scan.former] : [scan]
  for (const isMatch of [isExact, isNear]) {
    for (const view of views) {
      const found = pool.filter((element) => isMatch(CLUES[by](view, element) ?? ""))
      if (found.length > 0) return by === "text" && role === undefined ? innermost(found) : found
    }
  }
  return []
}

/** Those that a name's locator would choose among, whatever their names. */
export const peersOf = (scan: Scan, { role }: Locator, bounds: Bounds): ReadonlyArray<Element> =>
  role === undefined ? [] : matchesOf(scan, { by: "kind", value: "*", role }, bounds)

const TEXT_FIELDS = ["textbox", "searchbox", "combobox"]
const PRESSABLES = ["link", "button"]

/**
 * A field that gains suggestions, or a link that is made a button, changes its role and stays the same element. But a
 * link that merely has a button's words is another one, so between those two, words count for nothing.
 */
const kindredRoles = ({ by, role = "" }: Locator): ReadonlyArray<string> =>
  (TEXT_FIELDS.includes(role) ? TEXT_FIELDS : PRESSABLES.includes(role) && !WORDED.has(by) ? PRESSABLES : []).filter(
    (other) => other !== role,
  )

/** Of some look-alikes, those in the row and the part of the page that a locator names. */
export const placed = (
  scan: Scan,
  { row, within }: Locator,
  alikes: ReadonlyArray<Element>,
): ReadonlyArray<Element> => {
  const matches = withoutIdleTwins(scan, alikes)
  const scopes = within && new Set(scopesOf(scan, within))
  const inScope = scopes
    ? matches.filter((element) => lineOf(element).some((ancestor) => scopes.has(ancestor)))
    : matches
  if (!row) return inScope
  const neighbourhood = new Neighbourhood(scan, matches)
  return inScope.filter((element) => neighbourhood.isIn(element, row))
}

/** The elements that one locator matches. */
export const locate = (scan: Scan, locator: Locator, bounds: Bounds): ReadonlyArray<Element> => {
  const own = matchesOf(scan, locator, bounds)
  const matches =
    own.length > 0 ? own : kindredRoles(locator).flatMap((role) => matchesOf(scan, { ...locator, role }, bounds))
  const found = placed(scan, locator, matches)
  const { value, varying } = locator
  if (found.length > 0 || !varying || typeof value !== "string") return found
  const refigured = peersOf(scan, locator, bounds).filter((element) => hasOtherFigures(scan, element, value, varying))
  return placed(scan, locator, refigured)
}

/** The one element that several matches amount to, if they do. */
export const single = (scan: Scan, matches: ReadonlyArray<Element>): Element | undefined => {
  if (matches.length === 1 || new Set(matches.map(scan.identity)).size === 1) return matches[0]
  const [inner, ...others] = innermost(matches)
  const isWrapped =
    inner &&
    others.length === 0 &&
    matches.every((match) => match.localName === inner.localName && scan.text(match) === scan.text(inner))
  return isWrapped ? inner : undefined
}

const nameOf = (scan: Scan, element: Element): string => scan.name(element) || (captionOf(scan, element)?.text ?? "")

const namesOf = (scan: Scan, element: Element): ReadonlyArray<string> =>
  [scan, scan.former].map((view) => nameOf(view, element))

const isStillNamed = (scan: Scan, element: Element, name: string): boolean =>
  namesOf(scan, element).some((own) => own === name || hasWords(withoutAmounts(own), withoutAmounts(name)))

const hasName = (scan: Scan, element: Element, name: string, isCommit: boolean): boolean => {
  // A figure in a badge is a count, though no word says so.
  const keepsFigures = isCommit && !/^\D+$/.test(stemOf(scan, element) ?? "")
  return [...namesOf(scan, element), scan.text(element), ...scan.labels(element)].some(
    (own) => wordingOf(own, keepsFigures) === wordingOf(name, keepsFigures),
  )
}

export type Resolution =
  | { readonly status: "found"; readonly element: Element; readonly abstained: ReadonlyArray<number> }
  | { readonly status: "missing"; readonly renamedTo?: string | undefined }
  | { readonly status: "ambiguous"; readonly matches: ReadonlyArray<Element> }
  | { readonly status: "disputed"; readonly votes: ReadonlyArray<ReadonlyArray<Element>> }

/** A locator that matches nothing abstains. All the others must agree on one element. */
const tally = (
  scan: Scan,
  { locators, named, isCommit = false }: Located,
  votes: ReadonlyArray<ReadonlyArray<Element>>,
): Resolution => {
  const cast = votes.filter((matches) => matches.length > 0)
  const agreedBy = (identify: (element: Element) => unknown): ReadonlyArray<Element> => {
    const sets = cast.map((matches) => new Set(matches.map(identify)))
    return (cast[0] ?? []).filter((element) => sets.every((set) => set.has(identify(element))))
  }
  const exactly = agreedBy((element) => element)
  const agreed = exactly.length > 0 ? exactly : agreedBy(scan.identity)
  if (cast.length === 0) return { status: "missing" }
  if (agreed.length === 0) return { status: "disputed", votes }
  const element = single(scan, agreed)
  if (!element) return { status: "ambiguous", matches: agreed }
  const vouches = ({ whileNamed }: Locator, index: number): boolean =>
    Boolean(votes[index]?.length) &&
    (whileNamed === undefined || named !== undefined || isStillNamed(scan, element, whileNamed))
  if (named !== undefined && !hasName(scan, element, named, isCommit))
    return { status: "missing", renamedTo: nameOf(scan, element) || scan.text(element) }
  if (!locators.some(vouches)) return { status: "missing" }
  return { status: "found", element, abstained: votes.flatMap((matches, index) => (matches.length === 0 ? index : [])) }
}

export const resolve = (scan: Scan, finder: Finder): Resolution => {
  if (!("locators" in finder)) {
    const matches = inReach(scan, query(scan, finder))
    const [element] = matches
    if (!element) return { status: "missing" }
    return matches.length === 1 ? { status: "found", element, abstained: [] } : { status: "ambiguous", matches }
  }
  // "Delete (3)" is no way to find "Delete (30)" for a commit.
  const vote = (locator: Locator): ReadonlyArray<Element> =>
    locate(scan, finder.isCommit ? { ...locator, varying: undefined } : locator, finder)
  const reserves = finder.locators.filter(({ reserve }) => reserve)
  const votes = finder.locators.filter(({ reserve }) => !reserve).map(vote)
  const result = tally(scan, finder, votes)
  if (result.status === "found" || reserves.length === 0) return result
  return tally(scan, finder, [...votes, ...reserves.map(vote)])
}
