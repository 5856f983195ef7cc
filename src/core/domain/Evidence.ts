import * as Schema from "effect/Schema"
import { By, Row } from "./Locator.js"

/** One fact about an element, and how far it singles the element out. */
export const Clue = Schema.Struct({
  by: By,
  /** Absent for `by: "target"`, which is the op's own. */
  value: Schema.optional(Schema.String),
  /** On the whole page, together with the evidence's `row`, or not at all. */
  unique: Schema.Literal("page", "row", "no"),
})
export type Clue = typeof Clue.Type

/** What the DOM said of an element while it was recorded. It holds nothing that differs from one visit to the next. */
export interface Evidence {
  readonly tag: string
  readonly role?: string | undefined
  /** Whether the clues were counted among the elements of this role alone. */
  readonly byRole: boolean
  readonly clues: ReadonlyArray<Clue>
  readonly row?: Row | undefined
  /** The element is one of several alike in a table, a list or a grid of cards. */
  readonly repeated?: boolean | undefined
  /** A loose piece of text before the element, rather than a `dt`, a `th` or a text with a colon, is its caption. */
  readonly looseCaption?: boolean | undefined
  /** The elements around it, for a locator that has only its path to go by. */
  readonly outline?: string | undefined
  readonly frame?: Evidence | undefined
}

export const Evidence: Schema.Schema<Evidence> = Schema.Struct({
  tag: Schema.String,
  role: Schema.optional(Schema.String),
  byRole: Schema.Boolean,
  clues: Schema.Array(Clue),
  row: Schema.optional(Row),
  repeated: Schema.optional(Schema.Boolean),
  looseCaption: Schema.optional(Schema.Boolean),
  outline: Schema.optional(Schema.String),
  frame: Schema.optional(Schema.suspend((): Schema.Schema<Evidence> => Evidence)),
})
