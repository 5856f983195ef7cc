import { readingsOf } from "../Likeness.js"
import type { Pattern } from "./Pattern.js"

/** A number that a person may reach by its buttons, and that a Run simply enters. */
export const spinField: Pattern = {
  op: "fill",
  isGuess: true,
  matches: (element, value) =>
    element.matches("input:is([type=number], [role=spinbutton]):read-write") &&
    (value === undefined || readingsOf(value).length > 0)
      ? element
      : undefined,
  // biome-ignore lint/correctness/useYield: it takes no gesture of its own
  *set() {
    return { why: "plain" }
  },
  read: (_, field) => (field instanceof HTMLInputElement && field.value ? [field.value] : []),
  holds: (scan, field, [value = ""]) =>
    readingsOf(spinField.read(scan, field).join()).some((number) => number === readingsOf(value)[0]),
}
