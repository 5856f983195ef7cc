import { setTimeout as sleep } from "node:timers/promises"

/** A code that is about to lapse would do so on its way to the site. */
const MIN_LIFE_MS = 2000

/** The RFC 6238 code for a seed in base32, as sites print it, or in an `otpauth://` address. */
export const oneTimeCode = async (seed: string): Promise<string> => {
  const { TOTP, URI } = await import("otpauth")
  const totp = /^otpauth:/i.test(seed) ? URI.parse(seed) : new TOTP({ secret: seed.replace(/[\s-]/g, "") })
  if (!(totp instanceof TOTP)) throw new Error("it counts uses, not time")
  if (totp.remaining() < MIN_LIFE_MS) await sleep(totp.remaining() + 10)
  return totp.generate()
}
