import * as Schema from "effect/Schema"
import { Schedule } from "../../core/flow/FlowSpec.js"

const Text = (most: number): Schema.Schema<string> =>
  Schema.String.pipe(Schema.filter((text) => text.length <= most || `it may have ${most} characters at most`))

/** The keys and indexes that lead into the output, as `choicesFor` gives them. None is the whole of it. */
const Path = Schema.Array(Schema.Union(Text(200), Schema.NonNegativeInt)).pipe(Schema.maxItems(20))

const Limit = Schema.Number.pipe(Schema.between(-1e15, 1e15))

export const ROW_CHANGES = ["added", "removed", "changed"] as const

/** What is worth a message. */
export const Condition = Schema.Union(
  /** A number has come past a limit. It is told again only after it has been back. */
  Schema.Struct({ kind: Schema.Literal("below"), path: Path, limit: Limit }),
  Schema.Struct({ kind: Schema.Literal("above"), path: Path, limit: Limit }),
  /** The output, or a part of it, differs from the last look. */
  Schema.Struct({ kind: Schema.Literal("change"), path: Schema.optional(Path) }),
  /** Rows of a list, which the field `key` tells apart. `changes` is by default all three. */
  Schema.Struct({
    kind: Schema.Literal("rows"),
    path: Path,
    key: Text(200),
    changes: Schema.optional(Schema.NonEmptyArray(Schema.Literal(...ROW_CHANGES))),
  }),
  /** Nothing but a failure, and the recovery. */
  Schema.Struct({ kind: Schema.Literal("failure") }),
)
export type Condition = typeof Condition.Type

/** What a watch runs. */
export const Subject = Schema.Struct({
  /** A Tool's ref, a Recording's name, or the file of a Flow. */
  target: Text(1000),
  /** Without the secrets, and as a person types them. */
  input: Schema.optional(Schema.Record({ key: Schema.String, value: Text(100_000) })),
  /** The inputs of a Tool that take text or a secret, and are to be the secret of their name. */
  secrets: Schema.optional(Schema.Array(Text(100))),
})
export type Subject = typeof Subject.Type

export const WatchRequest = Schema.Struct({
  ...Subject.fields,
  /** How often, such as one of `FREQUENCIES`. The time zone is by default this machine's. */
  ...Schedule.pick("cron", "timezone").fields,
  condition: Condition,
  /** The NAME of the secret that holds the address to tell. */
  to: Schema.String,
  /** Whether a failure and the recovery are told beside the condition. By default they are. */
  tellsFailures: Schema.optional(Schema.Boolean),
  /** Of its messages, and what its name is made from. By default, the target with its inputs. */
  title: Schema.optional(Text(200)),
  /** The person's word that a target which can commit may do so at every tick. */
  allowCommits: Schema.optional(Schema.Boolean),
})
export type WatchRequest = typeof WatchRequest.Type

/** The usual answers to "how often". */
export const FREQUENCIES = [
  { label: "Every minute", cron: "* * * * *" },
  { label: "Every 5 minutes", cron: "*/5 * * * *" },
  { label: "Every 15 minutes", cron: "*/15 * * * *" },
  { label: "Every hour", cron: "0 * * * *" },
  { label: "Every 6 hours", cron: "0 */6 * * *" },
  { label: "Every day at 08:00", cron: "0 8 * * *" },
  { label: "Every weekday at 08:00", cron: "0 8 * * 1-5" },
  { label: "Every Monday at 08:00", cron: "0 8 * * 1" },
] as const
