import {
  namesIn,
  nodesOf,
  placeholdersIn,
  type RecordedOp,
  showOp,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import { showTarget } from "../../core/domain/Target.js"
import type { Line } from "../../page/capture/Protocol.js"
import { inputOfCondition } from "./Conditions.js"

/** An op in words, with the inputs that its value takes, but never a value itself. */
const showOpWithInputs = (operation: RecordedOp): string => {
  const { expect, optional } = operation
  const { empty } = traitsOf(operation).list ?? {}
  const signs = [expect && `expect ${showTarget(expect)}`, empty && `no rows if ${showTarget(empty)}`]
  const words = [showOp(operation), ...signs].filter(Boolean).join(", ")
  const own = { ...operation, do: undefined, when: undefined }
  const inputs = namesIn(own).filter((name) => !placeholdersIn(words).includes(name))
  const condition = inputOfCondition(operation.when)
  // These come first, since the toolbar cuts a long line short.
  const manner = [condition && `if ${condition}:`, optional && "optional:", operation.do && "for each row:"].flatMap(
    (part) => part || [],
  )
  return [...manner, words, ...inputs.map((name) => `← ${name}`)].join(" ").replace(/\$\{\{ ?(.*?) ?\}\}/g, "‹$1›")
}

export const linesOf = (ops: ReadonlyArray<RecordedOp>): ReadonlyArray<Line> =>
  nodesOf(ops).map(({ number, operation }) => ({ number, words: showOpWithInputs(operation) }))
