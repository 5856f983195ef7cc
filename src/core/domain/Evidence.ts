import * as Schema from "effect/Schema"
import { By, Row, Varying } from "./Locator.js"

/** One fact about an element, and how far it singles the element out. */
export const Clue = Schema.Struct({
  by: By,
  /** Absent for `by: "target"`, which is the op's own. */
  value: Schema.optional(Schema.String),
  /** On the whole page, together with the evidence's `row`, or not at all. */
  unique: Schema.Literal("page", "row", "no"),
})
export type Clue = typeof Clue.Type

const fields = {
  tag: Schema.String,
  role: Schema.optional(Schema.String),
  /** Whether the clues were counted among the elements of this role alone. */
  byRole: Schema.Boolean,
  clues: Schema.Array(Clue),
  row: Schema.optional(Row),
  /** The element is one of several alike in a table, a list or a grid of cards. */
  repeated: Schema.optional(Schema.Boolean),
  /** A loose piece of text before the element, rather than a `dt`, a `th` or a text with a colon, is its caption. */
  looseCaption: Schema.optional(Schema.Boolean),
  /** It is in a dialog that keeps the page, or a look-alike, out of reach. */
  inDialog: Schema.optional(Schema.Boolean),
  varying: Schema.optional(Varying),
  /** The elements around it, for a locator that has only its path to go by. */
  outline: Schema.optional(Schema.String),
}

/** What the DOM said of an element while it was recorded. It holds nothing that differs from one visit to the next. */
export interface Evidence extends Schema.Struct.Type<typeof fields> {
  readonly frame?: Evidence | undefined
}

export const Evidence: Schema.Schema<Evidence> = Schema.Struct({
  ...fields,
  frame: Schema.optional(Schema.suspend((): Schema.Schema<Evidence> => Evidence)),
})
