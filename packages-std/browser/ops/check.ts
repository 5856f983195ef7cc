import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { Condition, define } from "../Definition.js"
import { isTrue } from "../Substitution.js"

export const check = define("check", {
  fields: { target: TargetSchema, checked: Schema.optional(Condition) },
  traits: () => ({ points: "control", keepsName: true, takes: { checked: "yes or no" } }),
  perform: ({ target, checked }, { act, find, values }) =>
    act({
      op: "check",
      target: find(target),
      checked: checked === undefined ? undefined : isTrue(checked, values, true),
    }),
})
