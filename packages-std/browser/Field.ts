import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"

/* What is read from a page: one value, or a list of rows. */

const { optional } = Schema

const isLocale = (locale: string): boolean => {
  try {
    // The first use of Intl costs a command a tenth of its start-up.
    return locale === "en-US" || Intl.NumberFormat.supportedLocalesOf(locale).length > 0
  } catch {
    // Intl throws for a malformed one.
    return false
  }
}

export const Locale = Schema.String.pipe(
  Schema.filter((locale) => isLocale(locale) || `"${locale}" is no locale, such as en-US or de-DE`),
)

export const Value = Schema.Struct({
  target: optional(TargetSchema),
  attribute: optional(Schema.NonEmptyString),
  pattern: optional(Schema.NonEmptyString),
  type: optional(Schema.Literal("text", "raw", "number", "money", "date", "url")),
  locale: optional(Locale),
  all: optional(Schema.Boolean),
})

export const Field = Schema.Struct({ ...Value.fields, optional: optional(Schema.Boolean) })
export type Field = typeof Field.Type

export const isFigure = ({ type }: Field): true | undefined => type === "money" || type === "number" || undefined

export const Rows = Schema.Struct({
  each: optional(TargetSchema),
  fields: optional(Schema.Record({ key: Schema.String, value: Field })),
  next: optional(Schema.Union(Schema.Literal("scroll"), TargetSchema)),
  limit: optional(Schema.Int.pipe(Schema.positive())),
  key: optional(Schema.String),
  empty: optional(TargetSchema),
})
export type Rows = typeof Rows.Type & Pick<Field, "locale"> & { readonly each: typeof TargetSchema.Type }
