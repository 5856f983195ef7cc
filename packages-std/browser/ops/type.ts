import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substituteValue } from "../Substitution.js"

export const type = define("type", {
  fields: { target: TargetSchema, value: Schema.String },
  traits: () => ({ points: "field", inForm: "types", takesSecrets: ["value"] }),
  perform: ({ target, value }, { act, find, values }) =>
    act({ op: "type", target: find(target), value: substituteValue(value, values) }),
})
