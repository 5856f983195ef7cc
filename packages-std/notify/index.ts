import { Pack, Secret, Tool } from "browserflow"
import type { JsonObject } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

const MAX_FILES = 10

const Row = Schema.Record({ key: Schema.String, value: Schema.Unknown })

/** A path, or what `download` and `print` give. */
const File = Schema.Union(Schema.String, Schema.Struct({ path: Schema.String }, Row))

const Message = Schema.Struct({
  to: Secret.Ref,
  title: Schema.String.pipe(Schema.filter((title) => title.trim() !== "" || "it must not be empty")),
  text: Schema.String,
  table: Schema.optional(Schema.Array(Row)),
  columns: Schema.optional(Schema.Array(Schema.String)),
  files: Schema.optional(
    Schema.Array(File).pipe(
      Schema.filter((files) => files.length <= MAX_FILES || `a message takes ${MAX_FILES} files at most`),
    ),
  ),
})

const send = Tool.make({
  ref: "notify:send@1.0.0",
  description: "Send a message by mail, ntfy, Slack, Discord or Teams, which is a commit",
  capabilities: ["net", "secrets"],
  onlyShows: true,
  input: Message,
  output: Schema.Struct({ channel: Schema.String, isShortened: Schema.Boolean }),
  run: ({ table, files, ...message }, ctx) =>
    Effect.gen(function* () {
      const { warnings, ...receipt } = yield* ctx.net.send({
        ...message,
        // A Tool's input is JSON.
        table: table as ReadonlyArray<JsonObject> | undefined,
        files: files?.map((file) => (typeof file === "string" ? file : file.path)),
      })
      yield* Effect.forEach(warnings, Tool.warn)
      return receipt
    }),
})

/** The Pack `std/notify`, with its Tool by name. */
export const notify = { ...Pack.make({ name: "std/notify", capabilities: ["net", "secrets"], tools: [send] }), send }
