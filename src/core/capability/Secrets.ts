import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Diagnostic } from "../domain/Diagnostic.js"
import type { SecretRef } from "../domain/Secret.js"

interface SecretsService {
  /** Fails unless the secret can be had. It gives nothing: only the live Layers ever see the bytes. */
  readonly require: (secret: SecretRef) => Effect.Effect<void, Diagnostic>
}

export class Secrets extends Context.Tag("browserflow/Secrets")<Secrets, SecretsService>() {}
