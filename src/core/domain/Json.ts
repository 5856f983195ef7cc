export type Json = null | boolean | number | string | ReadonlyArray<Json> | JsonObject
export interface JsonObject {
  readonly [key: string]: Json
}

/** The keys and indexes that lead to a value inside another. */
export type Path = ReadonlyArray<string | number>

export const isList = (value: unknown): value is ReadonlyArray<unknown> => Array.isArray(value)

export const isRecord = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

export const isObject = (value: Json | undefined): value is JsonObject => isRecord(value)

/** What is left of a value after a trip through a file, so that a live Run and its replay see the same thing. */
export const toJson = (value: unknown): Json =>
  JSON.parse(JSON.stringify(value ?? null, (_, item) => (typeof item === "string" ? item.toWellFormed() : item)))

/** A key of a record whose keys come from users, where `constructor` must not be found on the prototype. */
export const own = <A>(record: Readonly<Record<string, A>> | undefined, key: string): A | undefined =>
  record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined

export const mapValues = <A, B>(
  record: Readonly<Record<string, A>>,
  change: (value: A, key: string) => B,
): Record<string, B> => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]))

/** Replaces every string in a value. */
export const mapStrings = <A>(value: Json, change: (text: string, path: Path) => A, path: Path = []): unknown => {
  if (typeof value === "string") return change(value, path)
  if (isList(value)) return value.map((item, index) => mapStrings(item, change, [...path, index]))
  return isObject(value) ? mapValues(value, (item, key) => mapStrings(item, change, [...path, key])) : value
}

/** The same for any value that is JSON but for its undefined fields. Strings are replaced by strings, so its type stays. */
export const mapTexts = <A>(value: A, change: (text: string, path: Path) => string): A =>
  mapStrings(toJson(value), change) as A

export const formatPath = (path: Path): string =>
  path.map((key, index) => (typeof key === "number" ? `[${key}]` : index === 0 ? key : `.${key}`)).join("")

interface Difference {
  readonly path: Path
  readonly before: Json | undefined
  readonly after: Json | undefined
}

/** The first place at which two values differ. */
export const difference = (before: Json | undefined, after: Json | undefined): Difference | undefined => {
  const under = (key: string | number, a: Json | undefined, b: Json | undefined): Difference | undefined => {
    const found = difference(a, b)
    return found && { ...found, path: [key, ...found.path] }
  }
  if (isList(before) && isList(after)) {
    for (let index = 0; index < Math.max(before.length, after.length); index++) {
      const found = under(index, before[index], after[index])
      if (found) return found
    }
    return undefined
  }
  if (isObject(before) && isObject(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      const found = under(key, own(before, key), own(after, key))
      if (found) return found
    }
    return undefined
  }
  return before === after ? undefined : { path: [], before, after }
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi

/** As `JSON.parse`, but a whole number that would be rounded, such as a long id, becomes text. */
export const parseJson = (text: string): Json => {
  const isRounded = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
  return JSON.parse(
    /\d{16}/.test(text) ? text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)) : text,
  )
}
