import { TargetSchema } from "browserflow/pack"
import { define } from "../Definition.js"
import { substitute } from "../Substitution.js"

export const dismiss = define("dismiss", {
  fields: { target: TargetSchema },
  traits: () => ({ guards: true, onlyLooks: true }),
  perform: ({ target }, { act, values }) => act({ op: "dismiss", target: substitute(target, values) }),
})
