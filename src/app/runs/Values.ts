import { isList, isObject, type Json } from "../../core/domain/Json.js"
import type { Value } from "./Views.js"

/** About as many characters of one value as the page is given. */
const ROOM = 50_000

/** A value that is small enough to show. Shortening goes by what is left, so the start of a long list stays whole. */
export const shortened = (json: Json, entry: number, room = ROOM): Value => {
  let left = room
  let isCut = false
  const more = (count: number, what: string): string => {
    isCut = true
    return `… ${count.toLocaleString("en")} more ${what}`
  }
  const within = <A, B>(items: ReadonlyArray<A>, change: (item: A) => B, rest: (count: number) => B): Array<B> => {
    const kept: Array<B> = []
    for (const item of items) {
      if (left <= 0) return [...kept, rest(items.length - kept.length)]
      kept.push(change(item))
    }
    return kept
  }
  const walk = (value: Json): Json => {
    left -= 12
    if (isList(value)) return within(value, walk, (count) => more(count, "items"))
    if (isObject(value)) {
      type Field = readonly [string, Json]
      return Object.fromEntries(
        within<Field, Field>(
          Object.entries(value),
          ([key, item]) => [key, walk(item)],
          (count) => ["…", more(count, "fields")],
        ),
      )
    }
    if (typeof value !== "string") return value
    const length = Math.min(value.length, room / 2)
    left -= length
    return length < value.length ? value.slice(0, length) + more(value.length - length, "characters") : value
  }
  const short = walk(json)
  return { json: short, wholeAt: isCut ? entry : undefined }
}
