import type { Field, OperationOf } from "../../../packages-std/browser/authoring.js"
import type { ActionOptions } from "../../core/capability/Browser.js"
import type { Json } from "../../core/domain/Json.js"
import type { Proof } from "../../core/domain/Proof.js"
import type { Target } from "../../core/domain/Target.js"
import type { Gesture, InRow, Meaning, Setting, Sighting } from "../../page/capture/Protocol.js"
import type { Round, RowList } from "./Round.js"

/** An `extract` whose targets have yet to get their frames. */
export interface Reading {
  readonly op: "extract"
  readonly operation: Pick<OperationOf<"extract">, "as" | "each" | "fields" | Exclude<keyof Field, "optional">>
  readonly on?: Sighting | undefined
  readonly next?: { readonly on: Sighting; readonly document: string | undefined } | "scroll" | undefined
  readonly value: Json
  /** For a list inside a row of another. */
  readonly inRow?: InRow | undefined
}

/** A text that the person has given a meaning. Its target has yet to get its frame and its inputs. */
export interface Marking {
  readonly op: "mark"
  readonly meaning: Meaning
  readonly target: Target
  readonly isRejection?: boolean
  /** It showed before the last op too, so it cannot stand for that op's success. */
  readonly isOld?: boolean
}

/** What the person did: a gesture in a page, a reading on the toolbar, or something to the browser itself. */
export type Intent =
  | Gesture
  | Setting
  | Reading
  | Marking
  | { readonly op: "navigate"; readonly url: string; readonly isStart?: boolean }
  | { readonly op: "close"; readonly isByItself?: boolean }
  /** What comes between these two is to be done for each row of the list that was just read. */
  | { readonly op: "enterRow"; readonly list: RowList }
  | { readonly op: "leaveRow"; readonly list: RowList; readonly isAway?: boolean }

export interface Whereabouts {
  /** Pages are numbered as they open, from 0. */
  readonly page: number
  readonly pageUrl?: string
  readonly document?: string
  readonly origin?: string | undefined
}

/** One thing that the person did, and what has come of it so far. */
export interface Move extends Whereabouts {
  intent: Intent
  /** By which the Ledger knows it. */
  numbers: ReadonlyArray<number>
  readonly at: number
  dialog?: ActionOptions["dialog"]
  /** The number of the page that it opened. */
  opens?: number | undefined
  /** Of the error page that it led to. */
  status?: number
  /** The name of the file that it downloaded. */
  file?: string
  proof?: Proof
  hasSentRequest?: boolean
  /** Where the page that it led to was too slow for the default. */
  timeout?: number
  /** The input without which it is skipped. */
  onlyIf?: string | undefined
  /** The kinds of op on the way to it, `hover` and `scroll`, that the person has deleted. */
  skips?: ReadonlyArray<string>
  isOptional?: boolean | undefined
  /** Of the page that a value was read on. A Run must know that, before it takes the lack of the value for a fact. */
  face?: Proof
  readonly round?: Round
}

export type TextMove = Move & { readonly intent: { readonly op: "text" } }

export const isOneOf = (move: Move, ...ops: ReadonlyArray<Intent["op"]>): boolean => ops.includes(move.intent.op)

/** It opens the first page. */
export const isStart = ({ intent }: Move): boolean => intent.op === "navigate" && intent.isStart === true

export const isText = (move: Move | undefined): move is TextMove => move?.intent.op === "text"

export const enteredBy = ({ intent }: Move): ReadonlyArray<string> => {
  if (intent.op === "text") return [intent.value]
  return intent.op === "select" ? intent.options.flatMap(({ label, value }) => [label, value]) : []
}

export const doubtOf = ({ intent }: Move): Gesture["doubt"] => ("doubt" in intent ? intent.doubt : undefined)

export const sightingOf = (move: Move | undefined): Sighting | undefined =>
  move && "on" in move.intent ? move.intent.on : undefined

export const elementOf = (move: Move | undefined): string | undefined => sightingOf(move)?.element
