import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substitute, substituteValue } from "../Substitution.js"

const Anchor = Schema.optional(Schema.NonEmptyString)

export const type = define("type", {
  fields: { target: TargetSchema, value: Schema.String, after: Anchor, before: Anchor },
  traits: () => ({ points: "field", inForm: "types", takesSecrets: ["value"] }),
  faults: ({ after, before }) => (after && before ? [{ message: "give after or before, and not both." }] : []),
  perform: ({ target, value, after, before }, { act, find, values }) =>
    act({
      op: "type",
      target: find(target),
      value: substituteValue(value, values),
      ...substitute({ after, before }, values),
    }),
})
