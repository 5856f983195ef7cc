import { Tool } from "browserflow"
import * as Schema from "effect/Schema"
import { chromium } from "./ChromiumDriver.js"
import type { Operation } from "./Operation.js"
import { record } from "./Record.js"
import { scripted } from "./RecordDriver.js"
import type { Recording } from "./Recording.js"

/** `record` checks these itself, with better messages, and a contract that spelled them out would fill a screen. */
const opaque = <A>(): Schema.Schema<A> => Schema.make(Schema.Unknown.ast)

/** `record` as a Tool. It has no `secrets` capability, so ops with secret inputs are written as given. */
export const recordTool = Tool.make({
  ref: "std:record@1.0.0",
  description: "Do some ops once, and give their Recording",
  capabilities: ["browser", "net"],
  input: Schema.Struct({
    name: Schema.String,
    task: Schema.optional(Schema.String),
    ops: Schema.Array(opaque<Operation>()),
    /** Names, or each name with its example. */
    inputs: Schema.optional(
      Schema.Union(Schema.Array(Schema.String), Schema.Record({ key: Schema.String, value: Schema.String })),
    ),
    secrets: Schema.optional(Schema.Array(Schema.String)),
    offline: Schema.optional(Schema.Boolean),
  }),
  output: opaque<Recording>(),
  run: (request) => {
    const { offline, inputs, secrets = [] } = request
    const lacksExamples = Array.isArray(inputs) && inputs.length > 0
    return record(request, offline || lacksExamples || secrets.length > 0 ? scripted : chromium)
  },
})
