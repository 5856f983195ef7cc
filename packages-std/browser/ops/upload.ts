import { TargetSchema } from "browserflow/pack"
import { define, Strings } from "../Definition.js"
import { substituteAll } from "../Substitution.js"

export const upload = define("upload", {
  fields: { target: TargetSchema, files: Strings },
  traits: () => ({ commits: "assumed", points: "handle", takes: { files: "texts" } }),
  perform: ({ target, files }, { act, find, values }) =>
    act({ op: "upload", target: find(target), files: substituteAll(files, values) }),
})
