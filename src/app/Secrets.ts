import { checkSource } from "../host/secrets/Sources.js"

export { scrubEverywhere } from "../host/secrets/Leaks.js"

/** The secrets that a person has named, each with its source if they gave one. */
export type NamedSecrets = Readonly<Record<string, string | undefined>>

/** Throws where a secret itself stands in place of its source. */
export const checkSources = (secrets: NamedSecrets): NamedSecrets => {
  for (const [name, source] of Object.entries(secrets)) {
    // Base64 ends in "=", so what looks like a name may be the secret.
    if (source !== undefined) checkSource(/^=*$/.test(source) ? "NAME" : name, source)
  }
  return secrets
}
