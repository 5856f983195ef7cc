import { CHANGE_COLUMN } from "../../core/domain/Changes.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { formatPath, type JsonObject, type Path } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { quote } from "../../core/domain/Text.js"
import { member } from "../../core/flow/Cel.js"
import { embed, literal } from "../../core/flow/Expression.js"
import { allows, alternatives, child, keysOf, type Shape, showShape } from "../../core/tool/Shape.js"
import { labelOf } from "./Choices.js"
import { type Condition, ROW_CHANGES } from "./Request.js"

/* The expressions for each kind of Condition. They compare `steps.value` with `memory.seen`, from the look before. */

export interface News {
  /** In words that follow "Tells when". */
  readonly summary: string
  /** The expression for the part of the output that is watched. */
  readonly value: string
  /** The expression for a list of what is new. */
  readonly found: string
  /** The message, but for its address and title, from all such lists that are `memory.untold`. */
  readonly message: JsonObject
}

export const invalid = (message: string, hint?: string): Diagnostic =>
  new Diagnostic({ code: "watch.invalid", message, hint })

/** The expression for a part of the output. It is null where an optional part on the way is. */
const reach = (output: Shape, path: Path): { readonly value: string; readonly shape: Shape } => {
  let [source, shape] = ["steps.read", output]
  const absent: Array<string> = []
  for (const [depth, key] of path.entries()) {
    const inner = child(shape, key)
    if (!inner)
      throw invalid(
        `the output has no ${quote(formatPath(path.slice(0, depth + 1)))}.`,
        suggest(`${key}`, keysOf(shape)),
      )
    if (alternatives(shape).some(({ type }) => type === "null")) absent.push(`${source} == null`)
    source = typeof key === "number" ? `${source}[${key}]` : member(source, key.toWellFormed())
    shape = inner
  }
  return { value: absent.length > 0 ? `${absent.join(" || ")} ? null : ${source}` : source, shape }
}

const LINES = { text: embed('memory.untold.join("\\n")') }

/** One expression over several lines. */
const lines = (...parts: ReadonlyArray<string>): string => parts.join("\n  ")

export const newsOf = (condition: Exclude<Condition, { kind: "failure" }>, output: Shape, timezone: string): News => {
  const { path = [] } = condition
  const { value, shape } = reach(output, path)
  const label = labelOf(path)
  const demand = (type: "number" | "list"): void => {
    if (!allows(shape, type)) throw invalid(`${quote(label)} is no ${type}, but ${showShape(shape)}.`)
  }
  if (condition.kind === "change") {
    const [before, after] = ["memory.seen", "steps.value"].map((side) =>
      path.length > 0 ? `{${literal(label)}: ${side}}` : side,
    )
    const found = `memory.hasLooked ? differences(${before}, ${after}) : []`
    return { summary: `${label} changes`, value, found, message: LINES }
  }
  if (condition.kind === "rows") {
    const { key, changes = ROW_CHANGES } = condition
    demand("list")
    const row = child(shape, 0) ?? shape
    if (!child(row, key)) throw invalid(`the rows of ${quote(label)} have no ${quote(key)}.`, suggest(key, keysOf(row)))
    const wanted = ROW_CHANGES.filter((change) => changes.includes(change))
    const [kinds, kind] = [`[${wanted.map(literal).join(", ")}]`, member("row", CHANGE_COLUMN)]
    const all = `changeTable(memory.seen, steps.value, ${literal(key)})`
    const counts = lines(
      kinds,
      `.filter(kind, memory.untold.exists(row, ${kind} == kind))`,
      `.map(kind, string(size(memory.untold.filter(row, ${kind} == kind))) + " " + kind).join(", ")`,
    )
    return {
      summary: `rows of ${label} are ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(wanted)}`,
      value,
      found: wanted.length < ROW_CHANGES.length ? `${all}.filter(row, ${kind} in ${kinds})` : all,
      message: { text: `Rows: ${embed(counts)}.`, table: embed("memory.untold") },
    }
  }
  demand("number")
  const { kind, limit } = condition
  const isPast = (side: string): string => `${side} != null && ${side} ${kind === "below" ? "<" : ">"} ${limit}`
  const found = lines(
    `!(${isPast("steps.value")}) || (${isPast("memory.seen")}) ? [] : [`,
    `${literal(label)} + (memory.seen == null ? " is " : " went from " + string(memory.seen) + " to ")`,
    `+ string(steps.value) + ", which is ${kind} ${limit} ("`,
    // A message that had to wait may be out of date when it is read.
    `+ formatDate(now(), "d MMM, HH:mm", ${literal(timezone)}) + ")."]`,
  )
  return { summary: `${label} goes ${kind} ${limit}`, value, found, message: LINES }
}
