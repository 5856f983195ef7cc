import type { Finder } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import { resolveFor } from "../query/Aim.js"
import { query } from "../query/Query.js"
import { Scan } from "../query/Scan.js"
import { point, stopPointing } from "./Pointing.js"
import { type Candidate, type Question, type Standing, SURVEYOR } from "./Protocol.js"
import { elementOf, idOf, survey } from "./Survey.js"
import { targetsFor } from "./Ways.js"

const MOST_MATCHES = 50

/** A field stands as it does in the worst of its rows, and one that takes `all` as in the best. */
const fieldStanding = (scan: Scan, field: Target, each: Target, all = false): Standing => {
  const found = query(scan, each).map((row) => query(scan, field, row))
  const fault = all && found.some(({ length }) => length > 0) ? undefined : found.find(({ length }) => length !== 1)
  return { status: !fault ? "found" : fault.length > 0 ? "ambiguous" : "missing", matches: (found[0] ?? []).map(idOf) }
}

const standing = (finder: Finder, { use, each, all }: Question): Standing => {
  const scan = new Scan()
  if (each && !("locators" in finder)) return fieldStanding(scan, finder, each, all)
  const found = resolveFor(scan, finder, use)
  const of = (status: Standing["status"], elements: ReadonlyArray<Element>): Standing => ({
    status,
    matches: elements.slice(0, MOST_MATCHES).map(idOf),
  })
  switch (found.status) {
    case "found":
      return of(found.abstained[0] === 0 ? "drifted" : "found", [found.element])
    case "ambiguous":
      return of(use === "rows" || use === "waitFor" ? "found" : "ambiguous", found.matches)
    case "disputed":
      return of("disputed", found.votes.flat())
    case "missing":
      return of("missing", [])
  }
}

const surveyor = {
  standing,
  point,
  stopPointing,
  element: elementOf,
  survey: (question: Question, matches: ReadonlyArray<number>): ReadonlyArray<Candidate> =>
    survey(new Scan(), question, matches),
  /** None where the element has left the page. */
  targets: (id: number, old: Target, { reads, row }: Question): ReadonlyArray<Target> => {
    const element = elementOf(id)
    const isRead = reads !== undefined && reads.attribute === undefined
    return element ? targetsFor(new Scan(), element, old, isRead, row?.texts ?? []) : []
  },
}

export type Surveyor = typeof surveyor

if (!Reflect.has(window, Symbol.for(SURVEYOR))) Object.defineProperty(window, Symbol.for(SURVEYOR), { value: surveyor })
