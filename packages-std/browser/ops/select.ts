import { TargetSchema } from "browserflow/pack"
import { define, Strings } from "../Definition.js"
import { substituteAll } from "../Substitution.js"

export const select = define("select", {
  fields: { target: TargetSchema, value: Strings },
  traits: () => ({ points: "field", takes: { value: "texts" } }),
  perform: ({ target, value }, { act, find, values }) =>
    act({ op: "select", target: find(target), values: substituteAll(value, values) }),
})
