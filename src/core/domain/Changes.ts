import { formatPath, isList, isObject, type Json, type JsonObject, mapValues, own, type Path } from "./Json.js"
import { isMoney, isSavedFile, showValue } from "./Shown.js"
import { quote } from "./Text.js"

/* What has changed between two readings of the same thing. */

export interface Changes {
  readonly added: ReadonlyArray<JsonObject>
  readonly removed: ReadonlyArray<JsonObject>
  readonly changed: ReadonlyArray<{ readonly key: Json; readonly before: JsonObject; readonly after: JsonObject }>
}

/** The same text for the same value. A saved file counts by its content, since each Run keeps it in a folder of its own. */
const identityOf = (value: Json | undefined): string => {
  if (isList(value)) return `[${value.map(identityOf)}]`
  if (!isObject(value)) return JSON.stringify(value ?? null)
  const names = isSavedFile(value) ? ["sha256"] : Object.keys(value).filter((name) => value[name] !== null)
  return `{${names.sort().map((name) => `${JSON.stringify(name)}:${identityOf(value[name])}`)}}`
}

export const isSame = (before: Json | undefined, after: Json | undefined): boolean =>
  JSON.stringify(before) === JSON.stringify(after) || identityOf(before) === identityOf(after)

/** A row without a key, or two with one, could only be matched by a guess. */
const byKey = (rows: Json, key: string, side: string): ReadonlyMap<string, JsonObject> => {
  if (!isList(rows)) throw new Error(`${side} must be a list of objects, not ${quote(rows)}`)
  const found = new Map<string, JsonObject>()
  for (const [index, row] of rows.entries()) {
    const value = isObject(row) ? (own(row, key) ?? null) : null
    if (!isObject(row) || value === null)
      throw new Error(`row ${index + 1} of ${side} has no ${quote(key)}: ${quote(row)}`)
    const identity = identityOf(value)
    if (found.has(identity))
      throw new Error(
        `two rows of ${side} have the ${quote(key)} ${quote(value)}, so that field cannot tell them apart`,
      )
    found.set(identity, row)
  }
  return found
}

/** Compares two lists of objects by a field. With no list before, nothing has changed. */
export const changes = (before: Json, after: Json, key: string): Changes => {
  // It is checked at the first look too, or the fault would be kept for all later ones.
  const now = byKey(after, key, "the new list")
  const then = before === null ? now : byKey(before, key, "the old list")
  const only = (rows: typeof now, others: typeof now): ReadonlyArray<JsonObject> =>
    [...rows].flatMap(([identity, row]) => (others.has(identity) ? [] : [row]))
  const changed = [...now].flatMap(([identity, row]) => {
    const old = then.get(identity) ?? row
    return old === row || isSame(old, row) ? [] : [{ key: row[key] ?? null, before: old, after: row }]
  })
  return { added: only(now, then), removed: only(then, now), changed }
}

const showStep = (before: Json | undefined, after: Json | undefined): string => {
  const [then, now] = [before, after].map((value) => showValue(value) || "(nothing)")
  // Two files may have one name and size.
  return `${then} → ${now}${then === now ? " (changed)" : ""}`
}

/** The column of `changeTable` that says what became of a row. */
export const CHANGE_COLUMN = "(change)"

/** A row for each change, in which a field that has changed is the text `OLD → NEW`. */
export const changeTable = ({ added, removed, changed }: Changes): ReadonlyArray<JsonObject> => {
  const compared = changed.map(({ before, after }) =>
    mapValues({ ...after, ...before }, (_, name) => {
      const [then, now] = [own(before, name), own(after, name)]
      return isSame(then, now) ? (now ?? null) : showStep(then, now)
    }),
  )
  return Object.entries({ added, removed, changed: compared }).flatMap(([change, rows]) =>
    rows.map((row) => ({ [CHANGE_COLUMN]: change, ...row })),
  )
}

/** The items that the other list does not have, or not so often. */
export const surplus = (items: ReadonlyArray<Json>, others: ReadonlyArray<Json>): ReadonlyArray<Json> => {
  const left = new Map<string, number>()
  for (const identity of others.map(identityOf)) left.set(identity, (left.get(identity) ?? 0) + 1)
  return items.filter((item) => {
    const identity = identityOf(item)
    const count = left.get(identity) ?? 0
    left.set(identity, count - 1)
    return count <= 0
  })
}

/** Those that are not where they are in the other list, which in a long one are few. */
const displaced = (items: ReadonlyArray<Json>, others: ReadonlyArray<Json>): ReadonlyArray<Json> =>
  items.filter((item, index) => index >= others.length || !isSame(item, others[index]))

/** A line for each difference between any two values, such as `price: $59.00 → $49.00`. */
export const differences = (before: Json | undefined, after: Json | undefined, path: Path = []): Array<string> => {
  const line = (text: string): string => (path.length > 0 ? `${formatPath(path)}: ${text}` : text)
  if (isList(before) && isList(after)) {
    const [then, now] = [displaced(before, after), displaced(after, before)]
    // Nothing says which old item a new one was, so both are shown whole.
    const lines = Object.entries({ removed: surplus(then, now), added: surplus(now, then) }).flatMap(([what, items]) =>
      items.map((item) => line(`${what} ${showValue(item) || "(nothing)"}`)),
    )
    return lines.length > 0 || now.length === 0 ? lines : [line("the order has changed")]
  }
  if (isObject(before) && isObject(after) && !isMoney(after) && !isSavedFile(after))
    return Object.keys({ ...after, ...before }).flatMap((name) =>
      differences(own(before, name), own(after, name), [...path, name]),
    )
  return isSame(before, after) ? [] : [line(showStep(before, after))]
}
