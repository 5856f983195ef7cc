import type { Diagnostic } from "../domain/Diagnostic.js"
import type { Json, JsonObject, Path } from "../domain/Json.js"
import { problemIn } from "../domain/Source.js"
import { nearest } from "../domain/Suggestion.js"
import { child, keysOf, UNKNOWN } from "../tool/Shape.js"
import { member } from "./Cel.js"
import type { Scope, Wanted } from "./Check.js"
import { embed } from "./Expression.js"

/** The key under `with` that stands for all of the Flow's inputs. */
export const SPREAD = "..."

const isAllInputs = (value: Json): boolean => typeof value === "string" && /^\$\{\{\s*input\s*\}\}\n?$/.test(value)

/** Lists the inputs that `${{ input }}` stands for: those that the Tool takes, and is not given otherwise. */
export const spreadInputs = (
  scope: Scope,
  written: JsonObject | string,
  path: Path,
  { shape, by }: Wanted,
): JsonObject => {
  const { [SPREAD]: all, ...given }: JsonObject = typeof written === "string" ? { [SPREAD]: written } : written
  if (all === undefined) return given
  const refuse = (code: "flow.invalid" | "flow.input_unknown", message: string, hint: string): Diagnostic =>
    problemIn(scope.source, { path }, { code, message, hint })
  if (!isAllInputs(all))
    throw refuse(
      "flow.invalid",
      "only ${{ input }} can stand for a step's inputs.",
      "List the others by name under with.",
    )
  const names = keysOf(scope.variables.input ?? UNKNOWN)
  // A misspelled name would leave an optional input out, in silence.
  const unfilled = keysOf(shape).filter((key) => !names.includes(key) && !Object.hasOwn(given, key))
  for (const name of names.filter((name) => !child(shape, name))) {
    const meant = nearest(name, unfilled)
    if (meant === undefined) continue
    const message = `${by} has no input "${name}", and would be given no "${meant}".`
    throw refuse("flow.input_unknown", message, "Rename the Flow's input, or list the inputs by name under with.")
  }
  const taken = names.filter((name) => child(shape, name)).map((name) => [name, embed(member("input", name))])
  return { ...Object.fromEntries(taken), ...given }
}
