import type { Ledger } from "../../browser/outcome/Ledger.js"
import type { Entered } from "../../browser/session/Entered.js"
import { originOf } from "../../core/domain/Address.js"
import type { Gesture, Sighting } from "../../page/capture/Protocol.js"
import { doubtOf, type Intent, isOneOf, isText, type Move, type TextMove, type Whereabouts } from "./Move.js"
import { tidy } from "./Tidy.js"

const isAside = (move: Move): boolean =>
  doubtOf(move) === "idle" ? move.intent.op === "press" && !move.intent.isHeeded : doubtOf(move) !== undefined

const enteredBy = ({ intent }: Move): ReadonlyArray<string> => {
  if (intent.op === "text") return [intent.value]
  return intent.op === "select" ? intent.options.flatMap(({ label, value }) => [label, value]) : []
}

/** All that the person has done, in order. */
export class Timeline {
  /** By the document in each. */
  readonly frames = new Map<string, { readonly on: Sighting; readonly document: string }>()
  /** With those that were undone or corrected, since a password among them is still one. */
  readonly typed: Array<TextMove> = []
  readonly promptedPasswords: Array<string> = []
  private moves: Array<Move> = []
  private readonly byId = new Map<string, Move>()
  private readonly inputs: ReadonlyArray<string>

  constructor(
    private readonly ledger: Ledger,
    private readonly entered: Entered,
  ) {
    this.inputs = [...entered.texts]
  }

  add(intent: Intent, where: Whereabouts): Move {
    const origin = intent.op === "navigate" ? originOf(intent.url) : where.origin
    // A request that comes while a value is being read is still the last action's.
    const numbers = intent.op === "extract" ? [] : [this.ledger.begin(false)]
    const move: Move = { ...where, intent, numbers, at: Date.now(), origin }
    this.moves.push(move)
    if (isText(move)) this.typed.push(move)
    return move
  }

  note(id: string, gesture: Gesture | undefined, where: () => Whereabouts): void {
    const known = this.byId.get(id)
    if (gesture && known) known.intent = gesture
    else if (gesture) this.byId.set(id, this.add(gesture, where()))
    else if (known) {
      this.moves = this.moves.filter((move) => move !== known)
      const { latest } = this
      if (latest) latest.numbers = [...latest.numbers, ...known.numbers]
    }
    // Anew each time, since a text is reported again with every key.
    this.entered.texts.clear()
    for (const text of [...this.inputs, ...this.moves.flatMap(enteredBy)]) this.entered.texts.add(text)
  }

  /** The move that what happens now is put down to. */
  get latest(): Move | undefined {
    return this.moves.findLast(({ intent }) => intent.op !== "extract")
  }

  /** That, but for a move which only went into a field or out of one, or a key that the page took no notice of. */
  get cause(): Move | undefined {
    return this.moves.findLast((move) => !isOneOf(move, "extract", "close") && !isAside(move))
  }

  /** The names of what has been read. */
  get outputs(): ReadonlyArray<string> {
    return this.tidied.flatMap(({ intent }) => (intent.op === "extract" ? intent.operation.as : []))
  }

  get tidied(): ReadonlyArray<Move> {
    return tidy(this.moves, this.ledger.commits)
  }

  /** Takes back the last op. The first one opens the page, and stays. */
  undo(): void {
    const { length } = this.tidied
    while (length > 1 && this.tidied.length >= length) this.moves.pop()
    this.ledger.begin(false)
  }
}
