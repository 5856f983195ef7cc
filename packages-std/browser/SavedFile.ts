import * as Schema from "effect/Schema"

/** What an op that keeps a file gives. */
export const SavedFile = Schema.Struct({
  name: Schema.String,
  path: Schema.String,
  size: Schema.Number,
  sha256: Schema.String,
})
