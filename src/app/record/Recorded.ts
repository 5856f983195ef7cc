import { commits, nodesOf, type Recording, showOp } from "../../../packages-std/browser/authoring.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import type { Saved } from "../../host/workspace/Save.js"
import { showConfirmation } from "./Confirmation.js"
import type { Trial } from "./Trial.js"

/** What an author is told of a Recording that has been saved. */
export interface Recorded extends Saved {
  readonly inputs: Recording["inputs"]
  /** Each by its number and in words, with what Runs will take as proof that it was done. */
  readonly commits: ReadonlyArray<{ readonly op: string; readonly words: string; readonly confirmation: string }>
  /** The ops that no example came to, where others were done. */
  readonly untried: ReadonlyArray<{ readonly op: string; readonly words: string }>
  /** The requests that were seen to change nothing. */
  readonly ignored: ReadonlyArray<string>
  readonly trial?: Trial | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const untriedIn = ({ ops }: Recording): Recorded["untried"] => {
  const nodes = nodesOf(ops)
  const isOpen = ({ operation, number }: (typeof nodes)[number]): boolean =>
    !operation.recorded && (number.includes(".") || operation.when !== undefined)
  const open = nodes.some(({ operation }) => operation.recorded) ? nodes.filter(isOpen) : []
  return open.map(({ operation, number }) => ({ op: number, words: showOp(operation) }))
}

export const recordedOf = (recording: Recording, saved: Saved): Omit<Recorded, "warnings"> => ({
  ...saved,
  inputs: recording.inputs,
  untried: untriedIn(recording),
  ignored: recording.requests.background,
  commits: nodesOf(recording.ops).flatMap(({ operation: op, number }) =>
    commits(op) ? { op: number, words: showOp(op), confirmation: showConfirmation(op) } : [],
  ),
})

/** For programs. The ops inside one go by its number here. */
export const summaryOf = ({ contract, path, commits, trial, warnings }: Recorded): object => ({
  ref: contract.ref,
  digest: contract.provenance.source_digest,
  path,
  commits: [...new Set(commits.map(({ op }) => Number.parseInt(op, 10)))],
  trial,
  warnings,
})
