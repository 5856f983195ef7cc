import { doubtOf, elementOf, isOneOf, isStart, type Move } from "./Move.js"
import type { IsCommit } from "./Round.js"

/* "Only if the input is not empty", for an op and the gestures that are of no use without it. */

/** The inputs that a move's ops use. */
type InputsOf = (move: Move) => ReadonlyArray<string>

/** To an expression, a hyphen in a name is a minus. */
export const conditionOn = (name: string): string =>
  `\${{ ${name.includes("-") ? `input['${name}']` : `input.${name}`} != '' }}`

export const inputOfCondition = (when: unknown): string | undefined =>
  /^\$\{\{ input(?:\.|\[')([\w-]+)(?:'\])? != '' \}\}$/.exec(`${when}`)?.[1]

const picksOption = ({ intent }: Move): boolean =>
  intent.op === "click" && /^(option|menuitem\w*|treeitem)$/.test(intent.on?.evidence.role ?? "")

const opensChoice = (move: Move): boolean =>
  move.intent.op === "click" && (doubtOf(move) === "enters" || move.intent.on?.isOpener === true)

/** A suggestion that is taken, a step through the suggestions, or the Tab that leaves the field. */
const completes = (move: Move, before: Move | undefined): boolean =>
  before !== undefined &&
  isOneOf(before, "text", "press") &&
  (picksOption(move) || (move.intent.op === "press" && /^(Tab|Arrow\w+)$/.test(move.intent.key)))

export class Conditions {
  constructor(
    private readonly moves: ReadonlyArray<Move>,
    private readonly inputsOf: InputsOf,
    private readonly isCommit: IsCommit,
  ) {}

  /** The moves around one that uses an input, which go with it. */
  private groupAround(index: number, input: string): ReadonlyArray<Move> {
    const { moves } = this
    const isOwn = (move: Move): boolean => this.inputsOf(move).includes(input)
    let [start, end] = [index, index + 1]
    for (let move = moves[end]; move && !this.isCommit(move); move = moves[++end])
      if (!completes(move, moves[end - 1]) || (!isOwn(move) && this.inputsOf(move).length > 0)) break
    for (let move = moves[start - 1]; move && !this.isCommit(move); move = moves[--start - 1]) {
      const group = moves.slice(start, end)
      const isChoice = group.some((each) => isOneOf(each, "click"))
      const isSameElement = elementOf(move) !== undefined && elementOf(move) === elementOf(group[0])
      const searches = isOneOf(move, "text") && isOwn(move) && group.some(picksOption)
      if (opensChoice(move) && isChoice && !isSameElement) return [move, ...group]
      if (!searches && !(isSameElement && (isOwn(move) || this.inputsOf(move).length === 0))) break
    }
    return moves.slice(start, end)
  }

  /** What the toolbar can make depend on an input: the last op, or the one that it only completes. */
  get offer(): { readonly input: string; readonly moves: ReadonlyArray<Move> } | undefined {
    const { moves } = this
    const last = moves.at(-1)
    const index = moves.findLastIndex((move) => this.inputsOf(move).length > 0)
    const own = moves[index]
    // The first op opens the page, which a Run cannot do without.
    const input = own && !isStart(own) ? (own.onlyIf ?? this.inputsOf(own)[0]) : undefined
    if (!last || !own || input === undefined) return undefined
    const group = this.groupAround(index, input)
    // An Enter that makes a tag of the text, and not one that sends the form.
    const isEnter = last.intent.op === "press" && elementOf(last) === elementOf(own) && !last.hasSentRequest
    if (group.includes(last)) return { input, moves: [own] }
    return isEnter && group.at(-1) === moves.at(-2) ? { input, moves: [own, last] } : undefined
  }

  /** The input that each move depends on. */
  get all(): ReadonlyMap<Move, string> {
    return new Map(
      this.moves.flatMap((move, index) => {
        const { onlyIf } = move
        if (onlyIf === undefined) return []
        const group = this.inputsOf(move).includes(onlyIf) ? this.groupAround(index, onlyIf) : [move]
        return group.map((each) => [each, onlyIf] as const)
      }),
    )
  }
}
