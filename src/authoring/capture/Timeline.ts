import type { Ledger } from "../../browser/outcome/Ledger.js"
import type { Session } from "../../browser/Session.js"
import type { Entered } from "../../browser/session/Entered.js"
import { originOf } from "../../core/domain/Address.js"
import { booleanOf } from "../../core/domain/Booleans.js"
import type { Gesture } from "../../page/capture/Protocol.js"
import type { Kept } from "./Kept.js"
import {
  doubtOf,
  elementOf,
  enteredBy,
  type Intent,
  isOneOf,
  isStart,
  isText,
  type Marking,
  type Move,
  type TextMove,
  type Whereabouts,
} from "./Move.js"
import { Round } from "./Round.js"
import type { Frames } from "./Script.js"
import { tidy } from "./Tidy.js"

const isAside = (move: Move): boolean =>
  doubtOf(move) === "idle" ? move.intent.op === "press" && !move.intent.isHeeded : doubtOf(move) !== undefined

const isPartOf = ({ intent, numbers }: Move, move: Move): boolean =>
  move.intent === intent || move.numbers.some((number) => numbers.includes(number))

/** A quantity, a floor and a page may all be 1. */
const isCommonplace = (example: string): boolean => example.length < 3 || booleanOf(example) !== undefined

/** All that the person has done, in order. */
export class Timeline {
  frames: Frames = new Map()
  /** With those that were undone or corrected, since a password among them is still one. */
  readonly typed: Array<TextMove> = []
  readonly promptedPasswords: Array<string> = []
  /** The inputs that were named on the toolbar, with their examples. */
  readonly named = new Map<string, string>()
  private readonly namedAt = new Map<string, Move>()
  private moves: Array<Move> = []
  private readonly byId = new Map<string, Move>()
  private readonly inputs: ReadonlyArray<string>
  private readonly ledger: Ledger
  private readonly entered: Entered
  private readonly openPages: number

  constructor(
    { ledger, entered, tabs }: Session,
    readonly kept: Kept,
  ) {
    this.ledger = ledger
    this.entered = entered
    this.inputs = [...entered.texts]
    this.openPages = tabs.open.length
  }

  add(intent: Intent, where: Whereabouts): Move {
    const origin = intent.op === "navigate" ? originOf(intent.url) : where.origin
    // A request that comes while a value is being read is still the last action's.
    const numbers = /^(extract|mark|enterRow|leaveRow)$/.test(intent.op) ? [] : [this.ledger.begin(false)]
    const move: Move = { ...where, intent, numbers, at: Date.now(), origin }
    this.moves.push(move)
    if (isText(move)) this.typed.push(move)
    if (isOneOf(move, "navigate", "leaveRow")) this.tellEntered()
    return move
  }

  /** For what takes no action. */
  addBefore(tidied: Move, intent: Marking, where: Whereabouts): void {
    const move = this.add(intent, where)
    const index = this.moves.findIndex((each) => isPartOf(tidied, each))
    if (index >= 0) this.moves = this.moves.slice(0, -1).toSpliced(index, 0, move)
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
    this.tellEntered()
  }

  /** Anew each time, since a text is reported again with every key. A row's texts count only during its round. */
  private tellEntered(): void {
    const open = this.moves.slice(this.roundStart)
    const intent = open[0]?.intent
    // A click on a row counts as a move only once the page has answered it, by which time its request has gone.
    const round = intent?.op === "enterRow" ? [this.round, new Round(intent.list, open.slice(-1), () => false)] : []
    const { blanks = [], ownTexts = [] } = round.find((each) => each?.cells) ?? {}
    this.entered.texts.clear()
    for (const text of [...this.textsOutsideRounds, ...open.flatMap(enteredBy), ...blanks, ...ownTexts])
      this.entered.texts.add(text)
  }

  /** The inputs, and what was entered for no row in particular. */
  get textsOutsideRounds(): ReadonlyArray<string> {
    let isInside = false
    const outside = this.moves.filter((move) => {
      if (isOneOf(move, "enterRow", "leaveRow")) isInside = isOneOf(move, "enterRow")
      return !isInside
    })
    return [...this.inputs, ...this.named.values(), ...outside.flatMap(enteredBy)]
  }

  /** Past the last move, unless a row is being shown. */
  private get roundStart(): number {
    const index = this.moves.findLastIndex((move) => isOneOf(move, "enterRow", "leaveRow"))
    return this.moves[index]?.intent.op === "enterRow" ? index : this.moves.length
  }

  /** Of the row that is being shown. */
  get round(): Round | undefined {
    return this.roundStart < this.moves.length ? this.tidied.findLast(({ round }) => round)?.round : undefined
  }

  dropRound(): void {
    this.moves.length = this.roundStart
  }

  /** For the end of the capture. A round that has come to no row is none, and its moves stay as they were done. */
  closeRound(): void {
    const { round } = this
    if (round?.cells) this.add({ op: "leaveRow", list: round.list }, round.list.where)
    else if (round) this.moves.splice(this.roundStart, 1)
    this.tellEntered()
  }

  nameInput(name: string, example: string, tidied: Move): void {
    this.named.set(name, example)
    this.namedAt.set(name, tidied)
  }

  /** The inputs that were named at another move, and whose examples this one might well have by chance. */
  withheldFrom(tidied: Move | undefined): ReadonlyArray<string> {
    return [...this.named].flatMap(([name, example]) => {
      const own = this.namedAt.get(name)
      return isCommonplace(example) && !(own && tidied && isPartOf(own, tidied)) ? name : []
    })
  }

  isLast(move: Move): boolean {
    return this.moves.at(-1) === move
  }

  readonly isCommit = ({ numbers }: Move): boolean => this.ledger.commits.some((number) => numbers.includes(number))

  /** Makes tidied moves depend on an input, or on none. */
  setCondition(tidied: ReadonlyArray<Move>, input: string | undefined): void {
    for (const move of tidied) this.amend(move, { onlyIf: input })
  }

  /** Changes a tidied move, by way of the moves that it was made of. */
  amend(tidied: Move, change: Pick<Move, "onlyIf" | "skips" | "isOptional">): void {
    const isMain = (move: Move): boolean =>
      move.intent === tidied.intent || !doubtOf(move) || ("partOf" in move.intent && move.intent.partOf !== undefined)
    for (const move of this.moves) if (isPartOf(tidied, move) && isMain(move)) Object.assign(move, change)
  }

  /** Takes tidied moves out, with the clicks that only went into their fields, and a round's ways there and back. */
  remove(tidied: ReadonlyArray<Move>): void {
    const all = this.tidied
    const isOwn = (move: Move): boolean => tidied.some((whole) => isPartOf(whole, move))
    const leadsIn = (move: Move, next: Move | undefined): boolean =>
      doubtOf(move) === "enters" && next !== undefined && isOwn(next) && elementOf(next) === elementOf(move)
    let isInRound = false
    this.moves = this.moves.filter((move, index, moves) => {
      if (isOwn(move)) isInRound ||= isOneOf(move, "enterRow")
      else if (isInRound) isInRound = !all.some((whole) => isPartOf(whole, move))
      return !isInRound && !isOwn(move) && !leadsIn(move, moves[index + 1])
    })
    this.tellEntered()
    this.ledger.begin(false)
  }

  /** The move that what happens now is put down to. */
  get latest(): Move | undefined {
    return this.moves.findLast(({ numbers }) => numbers.length > 0)
  }

  /** That, but for a move which only went into a field or out of one, or a key that the page took no notice of. */
  get cause(): Move | undefined {
    return this.moves.findLast((move) => move.numbers.length > 0 && !isOneOf(move, "close") && !isAside(move))
  }

  /** The names of what has been read. */
  get outputs(): ReadonlyArray<string> {
    const read = this.tidied.flatMap(({ intent }) => (intent.op === "extract" ? intent.operation.as : []))
    // What a round reads joins its row.
    return [...this.kept.outputs, ...read, ...Object.keys(this.round?.list.fields ?? {})]
  }

  get tidied(): ReadonlyArray<Move> {
    return tidy(this.moves, this.ledger.commits, this.openPages)
  }

  /** The op that opens the first page stays. */
  get canUndo(): boolean {
    return !this.tidied.every(isStart)
  }

  /** Takes back the last op. */
  undo(): void {
    const { length } = this.tidied
    while (this.canUndo && this.tidied.length >= length) this.moves.pop()
    this.tellEntered()
    this.ledger.begin(false)
  }
}
