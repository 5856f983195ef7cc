import { TargetSchema } from "browserflow/pack"
import { define, Strings } from "../Definition.js"
import { substitute } from "../Substitution.js"

const fields = { target: TargetSchema, value: Strings }

export const select = define("select", fields, {
  traits: () => ({ points: "field" }),
  perform: ({ target, value }, { act, find, values }) =>
    act({ op: "select", target: find(target), values: substitute([value].flat(), values) }),
})
