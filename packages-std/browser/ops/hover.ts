import { TargetSchema } from "browserflow/pack"
import { define } from "../Definition.js"

export const hover = define("hover", {
  fields: { target: TargetSchema },
  traits: () => ({ points: "control" }),
  perform: ({ target }, { act, find }) => act({ op: "hover", target: find(target) }),
})
