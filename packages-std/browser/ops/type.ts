import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substituteValue } from "../Substitution.js"

const fields = { target: TargetSchema, value: Schema.String }

export const type = define("type", fields, {
  traits: () => ({ points: "field", inForm: "types", takesSecrets: ["value"] }),
  perform: ({ target, value }, { act, find, values }) =>
    act({ op: "type", target: find(target), value: substituteValue(value, values) }),
})
