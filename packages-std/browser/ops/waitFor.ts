import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substitute, substituteGlob } from "../Substitution.js"

export const waitFor = define("waitFor", {
  fields: {
    target: Schema.optional(TargetSchema),
    state: Schema.optional(Schema.Literal("visible", "hidden")),
    url: Schema.optional(Schema.String),
  },
  traits: ({ state }) => ({ onlyLooks: true, awaits: state !== "hidden" }),
  either: ["target", "url"],
  perform: ({ target, state, url = "" }, { act, values }) =>
    target
      ? act({ op: "waitFor", target: substitute(target, values), state })
      : act({ op: "waitForUrl", glob: substituteGlob(url, values) }),
})
