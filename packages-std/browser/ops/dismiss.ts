import { TargetSchema } from "browserflow/pack"
import { define } from "../Definition.js"
import { substitute } from "../Substitution.js"

const fields = { target: TargetSchema }

export const dismiss = define("dismiss", fields, {
  traits: () => ({ onlyLooks: true }),
  perform: ({ target }, { act, values }) => act({ op: "dismiss", target: substitute(target, values) }),
})
