import * as Schema from "effect/Schema"
import { showTarget, type Target } from "./Target.js"
import { TargetSchema } from "./TargetSchema.js"

/** The ways of knowing an element. */
export const By = Schema.Literal(
  "name",
  "text",
  "hasText",
  "label",
  "placeholder",
  "caption",
  "column",
  "testId",
  "id",
  "nameAttribute",
  "destination",
  "target",
  "kind",
  "path",
)
export type By = typeof By.Type

/** What tells an element from its look-alikes: texts that stand in its row, card or section, and in no other. */
export const Row = Schema.Struct({
  texts: Schema.Array(Schema.String),
  /** How many text-adding ancestors away the texts stand. Absent in a table row, list item or article. */
  depth: Schema.optional(Schema.Int),
  /** The texts are the heading that the element stands under. */
  heading: Schema.optional(Schema.Boolean),
})
export type Row = typeof Row.Type

/** What stays of a name with figures in it, where no other element differed from it only in figures. */
export const Varying = Schema.Struct({
  /** The name without its counts, if it has any. */
  stem: Schema.optional(Schema.String),
  /** Where it led, with a `*` for each part that may not last. */
  address: Schema.optional(Schema.String),
})
export type Varying = typeof Varying.Type

/** One exact rule that finds an element. */
export const Locator = Schema.Struct({
  by: By,
  /** The author's own target for `by: "target"`, and text for all the others. */
  value: Schema.Union(Schema.String, TargetSchema),
  role: Schema.optional(Schema.String),
  /** With a caption or a column, which several nested elements share. */
  tag: Schema.optional(Schema.String),
  row: Schema.optional(Row),
  /** The dialog, the form or the row that the author named in words. No locator looks outside it. */
  within: Schema.optional(TargetSchema),
  /** With no other locator behind it, this one counts only while the element's name still holds this. */
  whileNamed: Schema.optional(Schema.String),
  /** A path counts only while the elements around it are still these. */
  outline: Schema.optional(Schema.String),
  /** Where nothing has this name, its figures may have changed. */
  varying: Schema.optional(Varying),
  /** It stands last, and is asked only where the others find no single element. */
  reserve: Schema.optional(Schema.Boolean),
  why: Schema.optional(Schema.String),
})
export type Locator = typeof Locator.Type

/** An element as a Recording knows it: independent locators, best first, which must agree. */
export interface Located {
  readonly locators: ReadonlyArray<Locator>
  readonly frame?: Finder | undefined
  readonly hidden?: boolean | undefined
  /** The author's words, which the element's text must hold whichever locator finds it. */
  readonly hasText?: string | undefined
  /** It was in a modal dialog, and nothing outside a dialog is taken for it. */
  readonly inDialog?: boolean | undefined
  /** The name that the element must have, apart from figures. No Recording holds it here. */
  readonly named?: string | undefined
  /** Then its figures count too. No Recording holds this either. */
  readonly isCommit?: boolean | undefined
}

export type Finder = Target | Located

export const Located: Schema.Schema<Located> = Schema.Struct({
  locators: Schema.Array(Locator),
  frame: Schema.optional(
    Schema.Union(
      Schema.suspend((): Schema.Schema<Located> => Located),
      TargetSchema,
    ),
  ),
  hidden: Schema.optional(Schema.Boolean),
  hasText: Schema.optional(Schema.String),
  inDialog: Schema.optional(Schema.Boolean),
})

export const showLocator = ({ by, value, role, row, within }: Locator): string => {
  const way = by === "hasText" ? "text containing" : by
  const subject = by === "name" && role ? role : role ? `${role} with ${way}` : way
  const base = typeof value === "string" ? `${subject} ${JSON.stringify(value)}` : showTarget(value)
  if (!row) return within ? `${base} in ${showTarget(within)}` : base
  return `${base} ${row.heading ? "under" : "beside"} ${row.texts.map((text) => JSON.stringify(text)).join(" and ")}`
}

export const showFinder = (finder: Finder): string =>
  "locators" in finder ? finder.locators.slice(0, 1).map(showLocator).join("") : showTarget(finder)
