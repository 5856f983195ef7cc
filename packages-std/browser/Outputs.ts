import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import type { Schemas } from "./Definition.js"
import { definitionOf, traitsOf } from "./Operation.js"
import { hasCommits, type RecordedOp } from "./Recording.js"
import { blocksOf } from "./Tree.js"

/* What ops give, by name. */

const orNull = (schemas: Schemas): Schemas => Record.map(schemas, (schema) => Schema.NullOr(schema))

/** What a case reads is null where another was taken. */
const ofCases = (cases: ReadonlyArray<Schemas>): Schemas => {
  const names = new Set(cases.flatMap(Record.keys))
  const union = (name: string): Schema.Schema.AnyNoContext =>
    Schema.Union(...cases.map((each) => (Record.has(each, name) ? each[name] : undefined) ?? Schema.Null))
  return Object.fromEntries([...names].map((name) => [name, union(name)]))
}

/** What each round of a loop reads. A round that a person has said was done has read nothing. */
export const roundOutputsOf = ({ do: ops = [] }: RecordedOp): Schemas =>
  hasCommits(ops) ? orNull(outputsOfAll(ops)) : outputsOfAll(ops)

/** An op's own output, and those of its cases. */
export const outputsOf = (operation: RecordedOp): Schemas => {
  const as = "as" in operation ? operation.as : undefined
  const schema = as === undefined ? undefined : definitionOf(operation).gives?.(operation, roundOutputsOf(operation))
  const cases = traitsOf(operation).repeats ? [] : blocksOf(operation).map(({ ops }) => outputsOfAll(ops))
  const all = { ...(as !== undefined && schema && { [as]: schema }), ...ofCases(cases) }
  return operation.optional || operation.when !== undefined ? orNull(all) : all
}

export const outputsOfAll = (ops: ReadonlyArray<RecordedOp>): Schemas => Object.assign({}, ...ops.map(outputsOf))
