import type { Finder, Locator } from "../../core/domain/Locator.js"
import { hasWords, loosen, uncounted, words } from "../../core/domain/Text.js"
import { addressOf, CLUES, captionOf, outlineOf } from "./Clues.js"
import { queryCss } from "./Css.js"
import { lineOf } from "./Dom.js"
import { innermost, query, scopesOf } from "./Query.js"
import { mayBeInRow, Neighbourhood } from "./Rows.js"
import type { Scan } from "./Scan.js"

/* A Run's side of finding: exact rules, no scores. */

const WORDED: ReadonlySet<string> = new Set(["name", "text", "label", "placeholder", "caption", "column"])

const matchesOf = (
  scan: Scan,
  { by, value, role, tag, row, outline }: Locator,
  hidden: boolean,
): ReadonlyArray<Element> => {
  const fits = (element: Element): boolean =>
    (role === undefined || scan.role(element) === role) &&
    (tag === undefined || element.localName === tag) &&
    (hidden || scan.visible(element))
  const counts = (element: Element): boolean =>
    mayBeInRow(scan, element, row) && fits(element) && (outline === undefined || outline === outlineOf(element))
  if (typeof value !== "string") return query(scan, { ...value, hidden }).filter(counts)
  if (by === "target" || by === "kind" || by === "path") return queryCss(scan, value).filter(counts)
  const all = role === undefined ? scan.inside() : scan.withRole(role)
  if (!WORDED.has(by)) return all.filter((element) => CLUES[by](scan, element) === value && counts(element))
  const wanted = loosen(value)
  const pool = all.filter(
    (element) =>
      mayBeInRow(scan, element, row) &&
      (by === "name" ? scan.mayBeNamed(element, wanted) : by !== "text" || scan.mayShow(element, wanted)) &&
      fits(element),
  )
  const texts = pool.map((element) => CLUES[by](scan, element) ?? "")
  const exact = pool.filter((_, index) => texts[index] === value)
  const found =
    exact.length > 0
      ? exact
      : pool.filter(
          (_, index) => (texts[index]?.length ?? 0) < value.length * 2 + 10 && loosen(texts[index] ?? "") === wanted,
        )
  return by === "text" && role === undefined ? innermost(found) : found
}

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

/** The elements that one locator matches. */
export const locate = (scan: Scan, locator: Locator, hidden: boolean): ReadonlyArray<Element> => {
  const own = matchesOf(scan, locator, hidden)
  const matches =
    own.length > 0 ? own : kindredRoles(locator).flatMap((role) => matchesOf(scan, { ...locator, role }, hidden))
  const { row, within } = locator
  const scopes = within && new Set(scopesOf(scan, within))
  const inScope = scopes
    ? matches.filter((element) => lineOf(element).some((ancestor) => scopes.has(ancestor)))
    : matches
  if (!row) return inScope
  const neighbourhood = new Neighbourhood(scan, matches)
  return inScope.filter((element) => neighbourhood.isIn(element, row))
}

/** Plain links to one destination count as one element. A link that a script handles may do anything. */
const identityOf = (element: Element): Element | string => {
  const isPlainLink = element.matches("a:not([onclick], [data-method], [data-id], [role=button], [href^='#'], tr a)")
  return (isPlainLink && addressOf(element)) || element
}

/** The one element that several matches amount to, if they do. */
export const single = (scan: Scan, matches: ReadonlyArray<Element>): Element | undefined => {
  if (new Set(matches.map(identityOf)).size === 1) return matches[0]
  const [inner, ...others] = innermost(matches)
  const isWrapped =
    inner &&
    others.length === 0 &&
    matches.every((match) => match.localName === inner.localName && scan.text(match) === scan.text(inner))
  return isWrapped ? inner : undefined
}

/** A count in brackets and an amount to pay change from day to day on the same button. */
const withoutFigures = (name: string): string =>
  name.replace(/\(\s*\d+[^()]*\)|\p{Sc}\s?[\d.,]+|[\d.,]+\s?\p{Sc}/gu, " ")

const nameOf = (scan: Scan, element: Element): string => scan.name(element) || (captionOf(scan, element)?.text ?? "")

const isStillNamed = (scan: Scan, element: Element, name: string): boolean =>
  nameOf(scan, element) === name || hasWords(withoutFigures(nameOf(scan, element)), withoutFigures(name))

const wordingOf = (name: string): string =>
  words(withoutFigures(name))
    .filter((word) => /\p{L}/u.test(word))
    .map(uncounted)
    .join(" ")

const hasName = (scan: Scan, element: Element, name: string): boolean =>
  [nameOf(scan, element), scan.text(element), ...scan.labels(element)].some((own) => wordingOf(own) === wordingOf(name))

export type Resolution =
  | { readonly status: "found"; readonly element: Element; readonly abstained: ReadonlyArray<number> }
  | { readonly status: "missing"; readonly renamedTo?: string | undefined }
  | { readonly status: "ambiguous"; readonly matches: ReadonlyArray<Element> }
  | { readonly status: "disputed"; readonly votes: ReadonlyArray<ReadonlyArray<Element>> }

/** A locator that matches nothing abstains. All the others must agree on one element. */
export const resolve = (scan: Scan, finder: Finder): Resolution => {
  if (!("locators" in finder)) {
    const matches = query(scan, finder)
    const [element] = matches
    if (!element) return { status: "missing" }
    return matches.length === 1 ? { status: "found", element, abstained: [] } : { status: "ambiguous", matches }
  }
  const { locators, hidden = false, named } = finder
  const votes = locators.map((locator) => locate(scan, locator, hidden))
  const cast = votes.filter((matches) => matches.length > 0)
  const agreedBy = (identify: (element: Element) => unknown): ReadonlyArray<Element> => {
    const sets = cast.map((matches) => new Set(matches.map(identify)))
    return (cast[0] ?? []).filter((element) => sets.every((set) => set.has(identify(element))))
  }
  const exactly = agreedBy((element) => element)
  const agreed = exactly.length > 0 ? exactly : agreedBy(identityOf)
  if (cast.length === 0) return { status: "missing" }
  if (agreed.length === 0) return { status: "disputed", votes }
  const element = single(scan, agreed)
  if (!element) return { status: "ambiguous", matches: agreed }
  const vouches = ({ whileNamed }: Locator, index: number): boolean =>
    votes[index]?.length !== 0 &&
    (whileNamed === undefined || named !== undefined || isStillNamed(scan, element, whileNamed))
  if (named !== undefined && !hasName(scan, element, named))
    return { status: "missing", renamedTo: nameOf(scan, element) || scan.text(element) }
  if (!locators.some(vouches)) return { status: "missing" }
  return { status: "found", element, abstained: votes.flatMap((matches, index) => (matches.length === 0 ? index : [])) }
}
