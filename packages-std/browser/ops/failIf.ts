import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substitute } from "../Substitution.js"

export const failIf = define("failIf", {
  fields: { target: TargetSchema, rejected: Schema.optional(Schema.Boolean) },
  traits: () => ({ guards: true, onlyLooks: true }),
  perform: ({ target, rejected }, { act, values }) =>
    act({ op: "failIf", target: substitute(target, values), rejected }),
})
