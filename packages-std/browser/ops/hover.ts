import { TargetSchema } from "browserflow/pack"
import { define } from "../Definition.js"

const fields = { target: TargetSchema }

export const hover = define("hover", fields, {
  traits: () => ({ points: "control" }),
  perform: ({ target }, { act, find }) => act({ op: "hover", target: find(target) }),
})
