import {
  allOps,
  hasCommits,
  type Node,
  namesIn,
  nodesOf,
  outputsOf,
  type RecordedOp,
} from "../../../packages-std/browser/authoring.js"
import type { Edit, Panel } from "../../page/capture/Protocol.js"
import type { Kept } from "./Kept.js"
import { isOneOf, type Move } from "./Move.js"
import { linesOf } from "./Show.js"
import type { Timeline } from "./Timeline.js"
import type { Transcript } from "./Transcript.js"

/** The toolbar's list of all the ops, kept and new, and what a person does to one of them there. */
export class Editor {
  private complaint: string | undefined
  /** The number of a commit that the person has asked once to delete. */
  private doubted: string | undefined

  constructor(
    private readonly kept: Kept,
    private readonly timeline: Timeline,
    private readonly transcript: () => Transcript,
  ) {}

  private get ops(): ReadonlyArray<RecordedOp> {
    return [...this.kept.before, ...this.transcript().ops, ...this.kept.after]
  }

  forget(): void {
    this.complaint = this.doubted = undefined
  }

  private objectionToDeleting({ operation, number }: Node<RecordedOp>, move: Move | undefined): string | undefined {
    const { ops } = this
    if (number === "1" && operation.op === "navigate" && ops[1]?.op !== "navigate")
      return "Op 1 opens the page, which a Run cannot do without"
    const names = Object.keys(outputsOf(operation)).map((name) => `output.${name}`)
    const user = nodesOf(ops).findLast(
      (node) =>
        !`${node.number}.`.startsWith(`${number}.`) &&
        !number.startsWith(`${node.number}.`) &&
        namesIn(node.operation).some((name) => names.includes(name)),
    )
    if (user) return `Op ${user.number} uses what op ${number} reads. Delete that first`
    if (move && isOneOf(move, "navigate", "close") && move.numbers.length === 0)
      return `Op ${number} leads to the page of the next op. Delete that first`
    if (move?.round && !move.round.holdsWithout(move))
      return `Op ${number} goes into the row. Delete the ops after it first`
    return undefined
  }

  private delete(node: Node<RecordedOp>, isSure: boolean): void {
    const { kept, timeline } = this
    const { number, operation } = node
    const transcript = this.transcript()
    const { moves = [], isApproach = false } = transcript.origins.get(number) ?? {}
    const [move] = moves
    if (move && isApproach) {
      timeline.amend(move, { skips: [...(move.skips ?? []), operation.op] })
      return
    }
    this.complaint = this.objectionToDeleting(node, move)
    if (this.complaint) return
    const old = kept.numbered(transcript.ops.length).get(number)
    if (!isSure && (old ? hasCommits([old]) : moves.some(timeline.isCommit))) {
      this.doubted = number
      this.complaint = `Op ${number} changes something on the site. Deleting it takes back nothing that was done`
    } else if (old) kept.delete(old)
    else timeline.remove(moves)
  }

  hear(edit: Edit): void {
    const { ops, doubted } = this
    this.forget()
    // The list may have changed since the person saw it.
    const index = linesOf(ops).findIndex(({ number, words }) => number === edit.number && words === edit.words)
    const node = nodesOf(ops)[index]
    if (node) this.delete(node, doubted === node.number)
  }

  get panel(): Pick<Panel, "ops" | "place" | "canUndo"> & Partial<Pick<Panel, "status">> {
    const { kept, complaint, doubted } = this
    const { ops } = this.transcript()
    return {
      ops: linesOf(this.ops).map((line) => ({ ...line, isDoubted: line.number === doubted })),
      place: allOps([...kept.before, ...ops]).length,
      canUndo: this.timeline.canUndo,
      ...(complaint && { status: complaint }),
    }
  }
}
