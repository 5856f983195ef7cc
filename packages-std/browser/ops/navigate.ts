import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substituteUrl } from "../Substitution.js"

export const navigate = define("navigate", {
  fields: { url: Schema.String },
  traits: ({ url }) => ({ commits: "declared", address: url, takesSecrets: ["url"] }),
  perform: ({ url }, { act, values }) => act({ op: "navigate", url: substituteUrl(url, values) }),
})
