import { TargetSchema } from "browserflow/pack"
import { define, Strings } from "../Definition.js"
import { substitute } from "../Substitution.js"

export const upload = define("upload", {
  fields: { target: TargetSchema, files: Strings },
  traits: () => ({ commits: "assumed", points: "handle" }),
  perform: ({ target, files }, { act, find, values }) =>
    act({ op: "upload", target: find(target), files: substitute([files].flat(), values) }),
})
