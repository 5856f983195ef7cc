import { TargetSchema } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { define, Name } from "../Definition.js"
import { SavedFile } from "../SavedFile.js"
import { substitute, substituteUrl } from "../Substitution.js"

const { optional } = Schema

export const download = define("download", {
  fields: { as: Name, target: optional(TargetSchema), url: optional(Schema.String), to: optional(Schema.String) },
  traits: ({ url }) => ({ points: "control", address: url, takesSecrets: ["url"] }),
  words: ({ as }) => `${as} from`,
  either: ["target", "url"],
  gives: () => SavedFile,
  perform: ({ target, url, to }, { act, find, values }) =>
    act({
      op: "download",
      target: target && find(target),
      url: url && substituteUrl(url, values),
      to: substitute(to, values),
    }),
})
