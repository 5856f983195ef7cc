import { createCipheriv, createDecipheriv, createHmac, randomBytes, scrypt } from "node:crypto"
import { promisify } from "node:util"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { keyOf, shelf } from "../../core/journal/State.js"
import type { Store } from "../../core/journal/Store.js"
import type { LoginState } from "./LoginState.js"

/* Logins that outlive the process: AES-256-GCM, under a key that scrypt derives from the secret `loginKey`. */

export const LOGIN_KEY = "loginKey"

const Sealed = Schema.Struct({ iv: Schema.String, tag: Schema.String, data: Schema.String })
export type Sealed = typeof Sealed.Type

export const LOGINS = shelf("logins", Sealed)
const SALTS = shelf("salts", Schema.Struct({ salt: Schema.String }))

/** A login made by hand is found without the key, so that a wrong key is told from a missing login. */
export const idOfHandMade = (name: string): string => keyOf(["by hand", name])

const saltOf = (store: Store): Effect.Effect<string, Diagnostic> =>
  Effect.flatMap(SALTS.hold(store, "logins"), ({ current, set }) => {
    const salt = current?.salt ?? randomBytes(16).toString("base64")
    return current ? Effect.succeed(salt) : Effect.as(set({ salt }), salt)
  }).pipe(Effect.scoped)

export class Safe {
  private constructor(private readonly keys: Buffer) {}

  static open(store: Store, loginKey: string): Effect.Effect<Safe, Diagnostic> {
    return Effect.flatMap(saltOf(store), (salt) =>
      Effect.promise(async () => new Safe(await promisify<string, string, number, Buffer>(scrypt)(loginKey, salt, 64))),
    )
  }

  /** A name for some credentials, from which nobody without the key can guess them. */
  idOf(fingerprint: string): string {
    return createHmac("sha256", this.keys.subarray(32)).update(fingerprint).digest("hex")
  }

  seal(id: string, state: LoginState): Sealed {
    const iv = randomBytes(12)
    const cipher = createCipheriv("aes-256-gcm", this.keys.subarray(0, 32), iv).setAAD(Buffer.from(id))
    const data = Buffer.concat([cipher.update(JSON.stringify(state)), cipher.final()])
    return { iv: iv.toString("base64"), tag: cipher.getAuthTag().toString("base64"), data: data.toString("base64") }
  }

  /** Undefined where it was sealed with another key, or has been changed. */
  unseal(id: string, { iv, tag, data }: Sealed): LoginState | undefined {
    try {
      const cipher = createDecipheriv("aes-256-gcm", this.keys.subarray(0, 32), Buffer.from(iv, "base64"), {
        authTagLength: 16,
      })
      cipher.setAAD(Buffer.from(id)).setAuthTag(Buffer.from(tag, "base64"))
      return JSON.parse(Buffer.concat([cipher.update(data, "base64"), cipher.final()]).toString())
    } catch {
      return undefined
    }
  }
}
