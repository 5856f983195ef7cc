import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"

export const click = define("click", {
  fields: {
    target: TargetSchema,
    button: Schema.optional(Schema.Literal("left", "middle", "right")),
    count: Schema.optional(Schema.Int.pipe(Schema.between(1, 10))),
    modifiers: Schema.optional(Schema.Array(Schema.Literal("Alt", "Control", "ControlOrMeta", "Meta", "Shift"))),
  },
  traits: () => ({ commits: "assumed", points: "control", inForm: "submits" }),
  perform: ({ target, button, count, modifiers }, { act, find }) =>
    act({ op: "click", target: find(target), button, count, modifiers }),
})
