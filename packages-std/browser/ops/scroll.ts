import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"

const fields = { target: Schema.optional(TargetSchema) }

export const scroll = define("scroll", fields, {
  traits: () => ({ points: "control" }),
  perform: ({ target }, { act, find }) => act({ op: "scroll", target: target && find(target) }),
})
