import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substitute } from "../Substitution.js"

export const press = define("press", {
  fields: { key: Schema.NonEmptyString, target: Schema.optional(TargetSchema) },
  traits: () => ({ commits: "assumed", points: "control", inForm: "submits" }),
  words: ({ key }) => key,
  perform: ({ key, target }, { act, find, values }) =>
    act({ op: "press", key: substitute(key, values), target: target && find(target) }),
})
