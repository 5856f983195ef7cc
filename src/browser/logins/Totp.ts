import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as otpauth from "otpauth"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { sha256 } from "../../core/domain/Digest.js"
import { keyOf, shelf } from "../../core/journal/State.js"
import type { Store } from "../../core/journal/Store.js"
import { noteWait } from "../../host/Waiting.js"

/** A code that is about to lapse would do so on its way to the site. */
const MIN_LIFE_MS = 2000

/** When the latest code of a seed lapses, in milliseconds. */
const CODES = shelf("codes", Schema.Struct({ usedUntil: Schema.Number }))

export interface CodeRequest {
  readonly name: string
  readonly seed: string
  readonly origin: string
}

/** For a seed in base32, as sites print it, or in an `otpauth://` address. Throws for anything else. */
export const generatorOf = ({ TOTP, URI }: typeof otpauth, seed: string): otpauth.TOTP => {
  const totp = /^otpauth:/i.test(seed) ? URI.parse(seed) : new TOTP({ secret: seed.replace(/[\s-]/g, "") })
  if (!(totp instanceof TOTP)) throw new Error("it counts uses, not time")
  if (totp.secret.bytes.length === 0) throw new Error("it holds no key")
  return totp
}

const generatorFor = ({ name, seed }: CodeRequest): Effect.Effect<otpauth.TOTP, Diagnostic> =>
  Effect.tryPromise({
    try: async () => generatorOf(await import("otpauth"), seed),
    // The library's own message may quote the seed.
    catch: () =>
      new Diagnostic({
        code: "secret.invalid",
        message: `the secret "${name}" is no TOTP seed.`,
        hint: "It must be base32, or an otpauth:// address.",
      }),
  })

/** An RFC 6238 code. Sites refuse one that they have seen, so where any Run has used the current one, this waits for the next. */
export const oneTimeCode = (
  request: CodeRequest,
  store: Store,
  onWait?: (ms: number) => void,
): Effect.Effect<string, Diagnostic> =>
  Effect.gen(function* () {
    const totp = yield* generatorFor(request)
    const period = totp.period * 1000
    // Enough of a digest to tell the accounts of one site apart, and far too little to find a seed by.
    const { current, set } = yield* CODES.hold(store, keyOf([request.origin, sha256(totp.secret.hex).slice(0, 6)]))
    const now = Date.now()
    const lapsesAt = now - (now % period) + period
    const { usedUntil = 0 } = current ?? {}
    // Another machine's clock may be a little ahead. One that was far ahead has been set right since.
    const unusedFrom = usedUntil <= lapsesAt + period ? usedUntil : 0
    const timestamp = Math.max(unusedFrom, lapsesAt - now < MIN_LIFE_MS ? lapsesAt : now)
    if (timestamp > now) yield* noteWait("the next one-time code")
    if (timestamp - now > MIN_LIFE_MS) onWait?.(timestamp - now)
    yield* Effect.sleep(timestamp - now)
    yield* set({ usedUntil: timestamp - (timestamp % period) + period })
    return totp.generate({ timestamp })
  }).pipe(Effect.scoped)
