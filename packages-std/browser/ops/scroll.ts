import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"

export const scroll = define("scroll", {
  fields: { target: Schema.optional(TargetSchema) },
  traits: () => ({ points: "control" }),
  perform: ({ target }, { act, find }) => act({ op: "scroll", target: target && find(target) }),
})
