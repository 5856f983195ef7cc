import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"

export const check = define("check", {
  fields: { target: TargetSchema, checked: Schema.optional(Schema.Boolean) },
  traits: () => ({ points: "control", keepsName: true }),
  perform: ({ target, checked }, { act, find }) => act({ op: "check", target: find(target), checked }),
})
