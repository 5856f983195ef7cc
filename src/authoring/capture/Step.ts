import type { OperationOf } from "../../../packages-std/browser/authoring.js"
import type { ActionOptions } from "../../core/capability/Browser.js"
import type { Json } from "../../core/domain/Json.js"
import type { Proof } from "../../core/domain/Proof.js"
import type { Gesture, Sighting } from "../../page/capture/Protocol.js"

/** An `extract` whose targets have yet to get their frames. */
export interface Reading {
  readonly op: "extract"
  readonly operation: Pick<OperationOf<"extract">, "as" | "type" | "attribute" | "each" | "fields">
  readonly on?: Sighting | undefined
  readonly next?: { readonly on: Sighting; readonly document: string | undefined } | "scroll" | undefined
  readonly value: Json
}

export type Deed =
  | Gesture
  | Reading
  | { readonly op: "navigate"; readonly url: string }
  | { readonly op: "close"; readonly isByItself?: boolean }

export interface Place {
  /** Pages are numbered as they open, from 0. */
  readonly page: number
  readonly pageUrl?: string
  readonly document?: string
  readonly origin?: string | undefined
}

/** One thing that the person did, and what has come of it so far. */
export interface Step extends Place {
  deed: Deed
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
}

export type TextStep = Step & { readonly deed: { readonly op: "text" } }

export const isText = (step: Step | undefined): step is TextStep => step?.deed.op === "text"

export const doubtOf = ({ deed }: Step): Gesture["doubt"] => ("doubt" in deed ? deed.doubt : undefined)

export const elementOf = (step: Step | undefined): string | undefined =>
  step && "on" in step.deed ? step.deed.on?.element : undefined
