import * as Schema from "effect/Schema"
import { type Defined, define } from "../Definition.js"
import { substitute, substituteUrl, substituteValue } from "../Substitution.js"

const fields = { url: Schema.String, name: Schema.NonEmptyString, value: Schema.String }

/** These ops differ only in where the Browser puts the value. */
const set = <N extends "setCookie" | "setHeader" | "setStorage">(op: N): Defined<N, typeof fields> =>
  define(op, {
    fields,
    traits: ({ url }) => ({ address: url, takesSecrets: ["url", "value"] }),
    words: ({ name }) => `${name} for`,
    perform: ({ url, name, value }, { act, values }) =>
      act({
        op,
        url: substituteUrl(url, values),
        name: substitute(name, values),
        value: substituteValue(value, values),
      }),
  })

export const setCookie = set("setCookie")
export const setHeader = set("setHeader")
export const setStorage = set("setStorage")
