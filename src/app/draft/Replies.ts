import type { RecordedOp } from "../../../packages-std/browser/authoring.js"
import { linesOf } from "../../authoring/capture/Show.js"
import { isList, type Json } from "../../core/domain/Json.js"
import { clip, plural } from "../../core/domain/Text.js"

/* The parts of a reply that could grow without end. */

const MOST_LISTED = 30
const MAX_VALUE = 4000

/** The latest ops that were done, and the first of those that follow. */
export const listOf = (done: ReadonlyArray<RecordedOp>, later: ReadonlyArray<RecordedOp>): ReadonlyArray<string> => {
  const { length } = linesOf(done)
  return linesOf([...done, ...later])
    .map(({ number, words }, index) => `${number} ${index < length ? "" : "(later) "}${clip(words, 200)}`)
    .slice(Math.max(0, length - MOST_LISTED), length + MOST_LISTED)
}

/** As much of what an op has read as shows whether that is right. A Run gives it whole. */
export const shortened = (value: Json): { readonly value: Json; readonly note?: string } => {
  const { length } = JSON.stringify(value)
  if (length <= MAX_VALUE) return { value }
  if (!isList(value)) return { value: clip(`${value}`, MAX_VALUE), note: "The value is cut short here." }
  const first = value.slice(0, Math.max(1, Math.floor((value.length * MAX_VALUE) / length)))
  return {
    value: first,
    note: `It has read ${plural(value.length, "row")}, of which the first ${first.length} are given.`,
  }
}
