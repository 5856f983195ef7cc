import type { Action } from "browserflow"
import { type By, isPositional, type Known } from "browserflow/pack"
import { namesIn, type Values } from "./Expressions.js"
import { isFigure } from "./Field.js"
import { plainTexts } from "./Inputs.js"
import { traitsOf } from "./Operation.js"
import { commits, hasCommits, type RecordedOp, type Recording } from "./Recording.js"
import { hasPlaceholder, substitute } from "./Substitution.js"
import { allOps, type Place } from "./Tree.js"

/* What the Browser is told of an op, beyond what to do: all that recording saw of it. */

const clueOf = ({ recorded }: RecordedOp, ...ways: ReadonlyArray<By>): string | undefined =>
  ways.map((way) => recorded?.target?.evidence.clues.find(({ by }) => by === way)?.value).find(Boolean)

/** "Delete" that has become "Delete all" is another button, whatever its id. These targets say that the name may vary. */
export const boundNameOf = (operation: RecordedOp): string | undefined => {
  const { keepsName, target = {} } = traitsOf(operation)
  const isBound = (commits(operation) || keepsName) && target.anyOf === undefined && target.hasText === undefined
  return isBound ? clueOf(operation, "name", "text", "label") : undefined
}

/** The last cell, or one whose number is an input, is meant by its place. */
const MEANS_PLACE = /last|(nth-[\w-]+\(|\[)\s*\$\{\{/

const columnOf = (operation: RecordedOp): string | undefined => {
  const { reads, target = {} } = traitsOf(operation)
  const { css, xpath, nth } = target
  const counts = nth === undefined && isPositional({ css, xpath }) && !MEANS_PLACE.test(`${css ?? xpath}`)
  return reads && counts && !operation.recorded?.target?.finder ? clueOf(operation, "column") : undefined
}

/** The values that are read next and may go by themselves, as a toast does. Without evidence, any may. */
const glimpsesAfter = ({ ops, index, values }: Position): Known["glimpses"] => {
  const end = ops.findIndex((next, at) => at > index && (!traitsOf(next).onlyLooks || traitsOf(next).list))
  return ops.slice(index + 1, end < 0 ? undefined : end).flatMap((operation) => {
    const { reads, target } = traitsOf(operation)
    if (!reads || !target || hasPlaceholder(reads.attribute ?? "")) return []
    const { recorded } = operation
    const mayGo = !recorded || recorded.proof?.pace === "fleeting"
    if (!mayGo || operation.when !== undefined || JSON.stringify(target).includes("output.")) return []
    const finder = recorded?.target?.finder ?? substitute(target, values)
    return { target: finder, attribute: reads.attribute, figure: isFigure(reads) }
  })
}

/** One op among the others of its block. */
export interface Position {
  readonly ops: ReadonlyArray<RecordedOp>
  readonly index: number
  readonly values: Values
  /** Such as `3`, or `3.2` for a nested op. */
  readonly number: string
  readonly place: Place
  /** The decisions that have led to it, such as `2 update, 4`: the cases that were taken, and the actions whose `when` held. */
  readonly way: string
}

export const knownOf = (operation: RecordedOp, position: Position): Known => {
  const { recorded, optional, commit } = operation
  const seen = recorded?.ways?.find(({ way }) => way === position.way)
  const following = position.ops[position.index + 1]
  const empty = following && traitsOf(following).list?.empty
  const { reads, list } = traitsOf(operation)
  const hasNext = list?.next !== undefined
  return {
    ...recorded?.proof,
    confirmation: seen?.confirmation ?? recorded?.proof?.confirmation,
    isRecorded: recorded !== undefined,
    isOptional: optional,
    // A list's pager may well turn by POST.
    isHarmless: commit === false || (hasNext && !commit),
    isGiven: !namesIn("value" in operation ? operation.value : "").some((name) => /^(output|row)\b/.test(name)),
    inputs: plainTexts([position.values.item ?? null, position.values.row ?? null]),
    isLast: position.index === position.ops.length - 1,
    name: boundNameOf(operation),
    column: columnOf(operation),
    empty: hasPlaceholder(empty ?? "") ? undefined : empty,
    hasNext,
    scrolls: list?.next === "scroll",
    limit: list?.limit,
    glimpses: reads || list ? undefined : glimpsesAfter(position),
  }
}

/** Sets up the context of a Run. */
export const configurationOf = ({ page, requests, ops }: Recording, input: Values["input"]): Action => ({
  op: "configure",
  page,
  requests,
  known: {
    inputs: plainTexts(input),
    hasCommits: hasCommits(ops),
    hasSources: allOps(ops).some(({ recorded }) => recorded?.proof?.sources),
  },
})
