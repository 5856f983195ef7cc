import { Diagnostic, type Json, type Target } from "browserflow"
import { showTarget } from "browserflow/pack"
import * as Effect from "effect/Effect"
import type { Result } from "./Definition.js"
import type { Field, Rows } from "./Field.js"

/* `all: true`: every match, as a list. */

/** Every match of an op's target is a row with one field, so it is awaited, turned and proved as any list is. */
export const asRows = <Op extends Field & { readonly as: string }>(operation: Op, each: Target): Op & Rows => {
  const { as, attribute, pattern, type, optional } = operation
  return { ...operation, each, fields: { [as]: { attribute, pattern, type, optional } } }
}

const columnOf = ({ value }: Result, name: string): ReadonlyArray<Json> =>
  Array.isArray(value) ? value.map((row) => row[name]) : []

/** The values of those rows. */
export const fromRows = (result: Result, as: string): Result => ({
  ...result,
  value: columnOf(result, as).filter((value) => value !== null),
})

/** One row may have no match. Where none has any, the page may as well have changed. */
export const checkMatches = (
  result: Result,
  { fields = {} }: Pick<Rows, "fields">,
): Effect.Effect<void, Diagnostic> => {
  for (const [name, { all, optional, target = {} }] of Object.entries(fields)) {
    const lists = all && !optional ? columnOf(result, name) : []
    if (lists.length > 0 && lists.flat().length === 0)
      return new Diagnostic({
        code: "tool.browser.list_incomplete",
        message: `nothing in any row matched ${showTarget(target)}, for the field "${name}".`,
        hint: "If all rows may lack it, mark the field optional: true. Otherwise repair the Recording.",
      })
  }
  return Effect.void
}
