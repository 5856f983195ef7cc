import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { Diagnostic } from "./Diagnostic.js"
import { isList, isRecord } from "./Json.js"

const SecretRefTypeId: unique symbol = Symbol.for("browserflow/SecretRef")

/** The name of a secret. It carries a symbol, so that no JSON from a site can pose as one. */
export interface SecretRef {
  readonly [SecretRefTypeId]: true
  readonly $secret: string
}

/** Text that may have secrets in it, as references. */
export type Text = string | ReadonlyArray<string | SecretRef>

export const ref = (name: string): SecretRef => ({ [SecretRefTypeId]: true, $secret: name })

export const isRef = (value: unknown): value is SecretRef => Predicate.hasProperty(value, SecretRefTypeId)

export const REF_IDENTIFIER = "a secret"

/** Marks a place in a Tool's input that takes only a secret. */
export const Ref: Schema.Schema<SecretRef> = Schema.declare(isRef, { identifier: REF_IDENTIFIER })

/** Marks a place in a Tool's input that takes plain text or a secret. */
export const OrString: Schema.Schema<string | SecretRef> = Schema.Union(Schema.String, Ref)

/** The names of the secrets anywhere in a value. */
export const namesIn = (value: unknown): ReadonlyArray<string> => {
  if (isRef(value)) return [value.$secret]
  return isList(value) || isRecord(value) ? Object.values(value).flatMap(namesIn) : []
}

/** What stands for a secret in anything that is shown or stored. */
export const placeholder = (name: string): string => `[secret:${name}]`

/** The first placeholder in a text, also where a file's name has respelled it. */
export const scrubbedIn = (text: string): string | undefined => /\[secret[:_][\w-]+\]/i.exec(text)?.[0]

/** Scrubbed text is not what the site gave. `what` names the value, and `use` is what cannot be done with it. */
export const refuseScrubbed = (value: unknown, what: string, use: string): void => {
  const mark = scrubbedIn(JSON.stringify(value) ?? "")
  if (mark === undefined) return
  throw new Diagnostic({
    code: "secret.scrubbed",
    message: `${what} holds ${mark} in place of what the site gave, so it cannot be ${use}.`,
    hint: "If the text holds the secret only by chance, choose a less guessable one. If the secret is meant, pass that.",
  })
}

export const show = (text: Text): string =>
  typeof text === "string" ? text : text.map((part) => (isRef(part) ? placeholder(part.$secret) : part)).join("")

/** `apiToken` is read from `BROWSERFLOW_SECRET_API_TOKEN`. */
export const variableFor = (name: string): string =>
  `BROWSERFLOW_SECRET_${name
    .replace(/([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3_$2$4")
    .replace(/\W/g, "_")
    .toUpperCase()}`
