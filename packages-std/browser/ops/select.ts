import { TargetSchema } from "browserflow/pack"
import { define, Strings } from "../Definition.js"
import { substitute } from "../Substitution.js"

export const select = define("select", {
  fields: { target: TargetSchema, value: Strings },
  traits: () => ({ points: "field" }),
  perform: ({ target, value }, { act, find, values }) =>
    act({ op: "select", target: find(target), values: substitute([value].flat(), values) }),
})
