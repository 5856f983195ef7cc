import { TargetSchema } from "browserflow/pack"
import { define } from "../Definition.js"

export const drag = define("drag", {
  fields: { target: TargetSchema, to: TargetSchema },
  traits: ({ to }) => ({ commits: "assumed", points: "handle", to }),
  perform: ({ target, to }, { act, find }) => act({ op: "drag", target: find(target), to: find(to, "to") }),
})
