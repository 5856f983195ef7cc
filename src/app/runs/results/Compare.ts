import { changes, surplus } from "../../../core/domain/Changes.js"
import { isObject, type Json, own } from "../../../core/domain/Json.js"

/** The elements of a list in the last Run, and in this one. */
export type Sides = readonly [before: ReadonlyArray<Json>, after: ReadonlyArray<Json>]

const MOST_KEYS = 30

/** Undefined where the field does not tell these elements apart. */
const valuesOf = (elements: ReadonlyArray<Json>, field: string): ReadonlySet<Json> | undefined => {
  const values = new Set<Json>()
  for (const element of elements) {
    const value = isObject(element) ? own(element, field) : undefined
    if (value === undefined || typeof value === "object" || values.has(value)) return undefined
    values.add(value)
  }
  return values
}

/** The fields that tell the elements of every list apart. First comes the one by which most are found again. */
export const keysFor = (lists: ReadonlyArray<Sides>): ReadonlyArray<string> => {
  const sample = lists
    .find(([before, after]) => before.length + after.length > 0)
    ?.flatMap((side) => side.slice(0, 1))[0]
  const foundBy = (field: string): number => {
    let found = 0
    for (const sides of lists) {
      const [before, after] = sides.map((side) => valuesOf(side, field))
      if (!before || !after) return -1
      for (const value of after) if (before.has(value)) found++
    }
    return found
  }
  return Object.keys(isObject(sample) ? sample : {})
    .slice(0, MOST_KEYS)
    .map((field) => ({ field, found: foundBy(field) }))
    .filter(({ found }) => found >= 0)
    .sort((a, b) => b.found - a.found)
    .map(({ field }) => field)
}

export interface Compared {
  /** By their index in the new list. */
  readonly added: ReadonlySet<number>
  /** With what each was. */
  readonly changed: ReadonlyMap<number, Json>
  readonly removed: ReadonlyArray<Json>
}

/** As `changes()` in an expression. With no key, nothing says what an element was, so one that differs is a new one. */
export const compare = ([before, after]: Sides, key: string | undefined): Compared => {
  if (key === undefined) {
    // In a list of its own, each is an object, and so can be found again.
    const [olds, news] = [before.map((element) => [element]), after.map((element) => [element])]
    const [gone, come] = [new Set(surplus(olds, news)), new Set(surplus(news, olds))]
    const added = new Set(news.flatMap((boxed, index) => (come.has(boxed) ? index : [])))
    return { added, changed: new Map(), removed: olds.filter((boxed) => gone.has(boxed)).flat() }
  }
  const { added, changed, removed } = changes(before, after, key)
  const places = new Map(after.map((element, index) => [element, index]))
  const placeOf = (element: Json): number => places.get(element) ?? -1
  return {
    added: new Set(added.map(placeOf)),
    changed: new Map(changed.map((change) => [placeOf(change.after), change.before])),
    removed,
  }
}
