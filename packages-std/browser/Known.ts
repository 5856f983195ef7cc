import type { Target } from "browserflow"
import { type ActionOf, type By, isPositional, type Known } from "browserflow/pack"
import type { Field } from "./Operation.js"
import { commits, type RecordedOp, type Recording } from "./Recording.js"
import { hasPlaceholder, placeholdersIn, substitute, type Values } from "./Substitution.js"

/* What the Browser is told of an op, beyond what to do: all that recording saw of it. */

export const isFigure = ({ type }: Field): true | undefined => type === "money" || type === "number" || undefined

const targetOf = (operation: RecordedOp): Target | undefined => ("target" in operation ? operation.target : undefined)

const clueOf = ({ recorded }: RecordedOp, ...ways: ReadonlyArray<By>): string | undefined =>
  ways.map((way) => recorded?.target?.evidence.clues.find(({ by }) => by === way)?.value).find(Boolean)

/** "Delete" that has become "Delete all" is another button, whatever its id. These targets say that the name may vary. */
const nameOf = (operation: RecordedOp): string | undefined => {
  const { anyOf, hasText } = targetOf(operation) ?? {}
  const isBound = (commits(operation) || operation.op === "check") && anyOf === undefined && hasText === undefined
  return isBound ? clueOf(operation, "name", "text", "label") : undefined
}

/** The last cell, or one whose number is an input, is meant by its place. */
const MEANS_PLACE = /last|(nth-[\w-]+\(|\[)\s*\$\{\{/

const columnOf = (operation: RecordedOp): string | undefined => {
  const { css, xpath, nth } = targetOf(operation) ?? {}
  const counts = nth === undefined && isPositional({ css, xpath }) && !MEANS_PLACE.test(`${css ?? xpath}`)
  return operation.op === "extract" && counts && !operation.recorded?.target?.finder
    ? clueOf(operation, "column")
    : undefined
}

const onlyLooks = (operation: RecordedOp): boolean =>
  operation.op === "extract" ? !operation.each : /^(waitFor|dismiss|failIf)$/.test(operation.op)

/** The values that are read next and may go by themselves, as a toast does. While recording, any may. */
const glimpsesAfter = ({ ops, index, values, isRecording }: Position): Known["glimpses"] => {
  const end = ops.findIndex((operation, at) => at > index && !onlyLooks(operation))
  return ops.slice(index + 1, end < 0 ? undefined : end).flatMap((operation) => {
    if (operation.op !== "extract" || !operation.target || hasPlaceholder(operation.attribute ?? "")) return []
    const { target, attribute, recorded } = operation
    const mayGo = isRecording || !recorded || recorded.proof?.pace === "fleeting"
    if (!mayGo || JSON.stringify(target).includes("output.")) return []
    return { target: recorded?.target?.finder ?? substitute(target, values), attribute, figure: isFigure(operation) }
  })
}

/** One op among the others. */
export interface Position {
  readonly ops: ReadonlyArray<RecordedOp>
  readonly index: number
  readonly values: Values
  readonly isRecording?: boolean | undefined
}

export const knownOf = (operation: RecordedOp, position: Position): Known => {
  const { recorded, optional, commit } = operation
  const following = position.ops[position.index + 1]
  const empty = following?.op === "extract" && !hasPlaceholder(following.empty ?? "") ? following.empty : undefined
  const hasNext = operation.op === "extract" && operation.next !== undefined
  return {
    ...recorded?.proof,
    isRecorded: recorded !== undefined,
    isOptional: optional,
    // A list's pager may well turn by POST.
    isHarmless: commit === false || (hasNext && !commit),
    isGiven: !placeholdersIn("value" in operation ? `${operation.value}` : "").some((name) =>
      name.startsWith("output."),
    ),
    isLast: position.index === position.ops.length - 1,
    name: nameOf(operation),
    column: columnOf(operation),
    empty,
    hasNext,
    glimpses: operation.op === "extract" ? undefined : glimpsesAfter(position),
  }
}

export const plainInputs = (input: Values["input"]): ReadonlyArray<string> =>
  Object.values(input).filter((value) => typeof value === "string")

/** Sets up the context of a Run. */
export const configurationOf = ({ page, requests, ops }: Recording, input: Values["input"]): ActionOf<"configure"> => ({
  op: "configure",
  page,
  requests,
  known: {
    inputs: plainInputs(input),
    hasCommits: ops.some(commits),
    hasSources: ops.some(({ recorded }) => recorded?.proof?.sources),
  },
})
