import * as Schema from "effect/Schema"
import { define } from "../Definition.js"
import { substituteUrl } from "../Substitution.js"

const fields = { url: Schema.String }

export const navigate = define("navigate", fields, {
  traits: ({ url }) => ({ commits: "declared", address: url, takesSecrets: ["url"] }),
  perform: ({ url }, { act, values }) => act({ op: "navigate", url: substituteUrl(url, values) }),
})
