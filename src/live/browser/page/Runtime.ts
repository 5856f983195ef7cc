import type { Reading } from "../../../capability/Browser.js"
import type { Evidence } from "../../../domain/Evidence.js"
import type { Finder } from "../../../domain/Locator.js"
import type { Target } from "../../../domain/Target.js"
import { activity, nextTurn, watchActivity } from "./Activity.js"
import { aim, resolveFor, type Slot, surfaceAt, type Traits, traitsNow, traitsOf } from "./Aim.js"
import { describe } from "./Describe.js"
import { closest } from "./Dom.js"
import { lineIn, losesFocus, placeCaret, restoreFocus, watchFocus } from "./Focus.js"
import { fingerprint, readRows, scrollList, scrollToEnd } from "./Lists.js"
import { nearMisses, type Sketch, sketch, sketchAll, wayOnward } from "./NearMisses.js"
import { RUNTIME } from "./Protocol.js"
import { query } from "./Query.js"
import { readCell } from "./Read.js"
import { hasMissed, pointAt, screenPresses, selectText } from "./Ready.js"
import { Scan } from "./Scan.js"
import { isStirring, noteAction } from "./Work.js"

/* The entry of the script that every document gets before its own. */

const MOST_LISTED = 5

/** One look for an element. */
export type Look<Found> =
  | ({ readonly status: "found"; readonly abstained: ReadonlyArray<number> } & Found)
  | { readonly status: "missing" }
  | { readonly status: "ambiguous"; readonly count: number; readonly matches: ReadonlyArray<Sketch> }
  | { readonly status: "disputed"; readonly votes: ReadonlyArray<Sketch | undefined> }

/** Finds an element and takes what is wanted of it, in one go, so that the page cannot change in between. */
const look = <Found>(
  finder: Finder,
  op: string | undefined,
  take: (scan: Scan, element: Element) => Found,
): Look<Found> => {
  const scan = new Scan()
  const found = resolveFor(scan, finder, op)
  switch (found.status) {
    case "found":
      return { status: "found", abstained: found.abstained, ...take(scan, found.element) }
    case "ambiguous":
      return {
        status: "ambiguous",
        count: found.matches.length,
        matches: sketchAll(scan, found.matches.slice(0, MOST_LISTED)),
      }
    case "disputed":
      return { status: "disputed", votes: found.votes.map(([match]) => match && sketch(scan, match)) }
    case "missing":
      return found
  }
}

export interface Surroundings {
  readonly language: string
  readonly base: string
  /** The page says that this part is still being filled in. */
  readonly isBusy: boolean
  /** Something is animating, which may be a figure that counts up. */
  readonly isStirring: boolean
}

const surroundings = (element?: Element): Surroundings => ({
  language: (element ?? document.documentElement).closest("[lang]")?.getAttribute("lang") ?? "",
  base: document.baseURI,
  isBusy: element !== undefined && closest(element, "[aria-busy=true]") !== undefined,
  isStirring: isStirring(),
})

const runtime = {
  activity,
  nextTurn,
  aim: (finder: Finder, op: string, slot: Slot): Look<Traits> =>
    look(finder, op, (scan, element) => {
      if (op !== "frame") noteAction()
      aim(scan, slot, finder, op, element)
      return traitsOf(element, op)
    }),
  read: (finder: Finder, reading: Reading): Look<Surroundings & { readonly cell: string | null }> =>
    look(finder, undefined, (scan, element) => ({ cell: readCell(scan, element, reading), ...surroundings(element) })),
  describe: (
    target: Target,
    op: string | undefined,
    reads: Reading | undefined,
  ): Look<{ readonly evidence: Evidence }> =>
    look(target, op, (scan, element) => ({ evidence: describe(scan, element, target, reads) })),
  /** The text of each element that a target matches. */
  texts: (target: Target): ReadonlyArray<string> => {
    const scan = new Scan()
    return query(scan, target)
      .slice(0, MOST_LISTED)
      .map((element) => scan.text(element) || scan.name(element))
  },
  count: (target: Target): number => query(new Scan(), target).length,
  nearMisses: (finder: Finder): ReadonlyArray<Sketch> => nearMisses(new Scan(), finder),
  wayOnward: (next: Target): Sketch | undefined => wayOnward(new Scan(), next),
  surroundings,
  surfaceAt,
  pointAt,
  hasMissed,
  selectText,
  traitsNow,
  losesFocus,
  lineIn,
  placeCaret,
  restoreFocus,
  readRows,
  fingerprint,
  scrollList,
  scrollToEnd: (): void => scrollToEnd(),
}

export type Runtime = typeof runtime

if (!Reflect.has(window, Symbol.for(RUNTIME))) {
  Object.defineProperty(window, Symbol.for(RUNTIME), { value: runtime })
  screenPresses()
  watchActivity()
  watchFocus()
}
