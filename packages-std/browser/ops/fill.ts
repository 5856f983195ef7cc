import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { placeholdersIn } from "../Expressions.js"
import { substituteValue } from "../Substitution.js"

const NO_SEED = {
  message: "totp must be one secret input.",
  hint: 'Write totp: "${{ input.seed }}", and record with --secret seed.',
}

export const fill = define("fill", {
  fields: { target: TargetSchema, value: Schema.optional(Schema.String), totp: Schema.optional(Schema.String) },
  traits: () => ({ points: "field", inForm: "types", takesSecrets: ["value", "totp"] }),
  either: ["value", "totp"],
  textFault: (text, key, isSecret) =>
    key !== "totp" || (/^\$\{\{[^}]*\}\}$/.test(text) && placeholdersIn(text).some(isSecret)) ? undefined : NO_SEED,
  perform: ({ target, value = "", totp }, { act, find, values }) =>
    act({
      op: "fill",
      target: find(target),
      value: substituteValue(totp ?? value, values),
      totp: totp === undefined ? undefined : true,
    }),
})
