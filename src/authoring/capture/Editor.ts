import {
  allOps,
  hasCommits,
  type Node,
  namesIn,
  nodesOf,
  outputsOf,
  type RecordedOp,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import type { Edit, Listed, Meaning, Panel } from "../../page/capture/Protocol.js"
import type { Kept } from "./Kept.js"
import { isOneOf, type Move } from "./Move.js"
import { literalOf, nameOfValue } from "./Named.js"
import { faultOfName, unused } from "./Names.js"
import { linesOf } from "./Show.js"
import type { Timeline } from "./Timeline.js"
import type { Transcript } from "./Transcript.js"

type Option = Listed["options"][number] & { readonly toggle: () => unknown }

/** The toolbar's list of all the ops, kept and new, and what a person does to one of them there. */
export class Editor {
  private complaint: string | undefined
  /** The number of a commit that the person has asked once to delete. */
  private doubted: string | undefined
  /** A value that is to be an input, once it has a name. */
  private naming:
    | { readonly id: number; readonly example: string; readonly name: string; readonly move: Move }
    | undefined
  private namings = 0

  constructor(
    private readonly kept: Kept,
    private readonly timeline: Timeline,
    private readonly transcript: () => Transcript,
    /** The names of the inputs and the secrets that were given beforehand. */
    private readonly given: ReadonlyArray<string>,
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

  private get inputNames(): ReadonlyArray<string> {
    const used = namesIn(this.ops).flatMap((name) => /^input\.(.+)/.exec(name)?.[1] ?? [])
    return [...this.given, ...used, ...this.transcript().wording.secrets]
  }

  /** Undefined calls it off. */
  nameInput(name: string | undefined): void {
    const { naming } = this
    this.complaint = naming && name !== undefined ? faultOfName(name, this.inputNames) : undefined
    if (this.complaint) return
    if (naming && name !== undefined) this.timeline.nameInput(name, naming.example, naming.move)
    this.naming = undefined
  }

  /** What can be switched for an op, each with what does so. A kept op's evidence would not fit a change. */
  private optionsOf({ operation, number }: Node<RecordedOp>): ReadonlyArray<Option> {
    const { timeline } = this
    const { moves: [move, ...later] = [], isApproach } = this.transcript().origins.get(number) ?? {}
    if (!move || isApproach) return []
    const example = literalOf(operation, move)
    const used = namesIn({ ...operation, do: undefined })
    const name = (): void => {
      this.naming = {
        id: ++this.namings,
        example: example ?? "",
        name: unused(nameOfValue(move), this.inputNames),
        move,
      }
    }
    const marked = (change: Meaning & Option["change"], label: string): ReadonlyArray<Option> => {
      const marks = later.filter(({ intent }) => intent.op === "mark" && intent.meaning === change)
      return marks.length > 0 && change in operation
        ? [{ change, label, isOn: true, toggle: () => timeline.remove(marks) }]
        : []
    }
    const optional: Option = {
      change: "optional",
      label: "Optional",
      isOn: move.isOptional === true,
      toggle: () => timeline.amend(move, { isOptional: !move.isOptional }),
    }
    const inputs = [...timeline.named.keys()]
      .filter((each) => used.includes(`input.${each}`))
      .slice(0, 1)
      .map(
        (each): Option => ({
          change: "input",
          label: `${each} is an input`,
          isOn: true,
          toggle: () => timeline.named.delete(each),
        }),
      )
    return [
      ...(traitsOf(operation).points ? [optional] : []),
      ...(example === undefined
        ? inputs
        : [{ change: "input", label: "This value is an input", isOn: false, toggle: name } as const]),
      ...marked("expect", "Expect that text"),
      ...marked("empty", "That text means no rows"),
    ]
  }

  hear(edit: Edit): void {
    const { ops, doubted } = this
    this.forget()
    // The list may have changed since the person saw it.
    const index = linesOf(ops).findIndex(({ number, words }) => number === edit.number && words === edit.words)
    const node = nodesOf(ops)[index]
    if (node && edit.change === "delete") this.delete(node, doubted === node.number)
    else if (node)
      this.optionsOf(node)
        .find(({ change }) => change === edit.change)
        ?.toggle()
  }

  get panel(): Pick<Panel, "ops" | "place" | "canUndo" | "hasValue" | "naming"> & Partial<Pick<Panel, "status">> {
    const { kept, doubted, naming, ops } = this
    const nodes = nodesOf(ops)
    const listed = linesOf(ops).map((line, index): Listed => {
      const options = nodes[index] ? this.optionsOf(nodes[index]) : []
      return { ...line, isDoubted: line.number === doubted, options: options.map(({ toggle: _, ...option }) => option) }
    })
    const place = allOps([...kept.before, ...this.transcript().ops]).length
    const isLiteral = listed[place - 1]?.options.some(({ change, isOn }) => change === "input" && !isOn) === true
    const status = this.complaint ?? (naming && "Name the input. Each Run gives its own value")
    return {
      ops: listed,
      place,
      canUndo: this.timeline.canUndo,
      hasValue: isLiteral && "value" in (nodes[place - 1]?.operation ?? {}),
      naming: naming && { id: naming.id, name: naming.name },
      ...(status && { status }),
    }
  }
}
