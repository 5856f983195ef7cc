import type { Finder } from "../../core/domain/Locator.js"
import { resolveFor } from "./Aim.js"
import { type Sketch, sketch, sketchAll } from "./NearMisses.js"
import { Scan } from "./Scan.js"

export const MOST_LISTED = 5

/** One look for an element. */
export type Look<Found> =
  | ({ readonly status: "found"; readonly abstained: ReadonlyArray<number> } & Found)
  | { readonly status: "missing"; readonly renamedTo?: string | undefined }
  | { readonly status: "ambiguous"; readonly count: number; readonly matches: ReadonlyArray<Sketch> }
  | { readonly status: "disputed"; readonly votes: ReadonlyArray<Sketch | undefined> }

/** Finds an element and takes what is wanted of it, in one go, so that the page cannot change in between. */
export const look = <Found>(
  finder: Finder,
  op: string | undefined,
  take: (scan: Scan, element: Element) => Found | undefined,
): Look<Found> => {
  const scan = new Scan()
  const found = resolveFor(scan, finder, op)
  switch (found.status) {
    case "found": {
      const taken = take(scan, found.element)
      return taken ? { status: "found", abstained: found.abstained, ...taken } : { status: "missing" }
    }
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
