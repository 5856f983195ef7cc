import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import type { ConnectionOptions } from "node:tls"
import { own } from "../../../core/domain/Json.js"
import { reasonOf } from "../../Files.js"

/* The TLS settings of libpq. `pg` has the same names, but other meanings, and never tries a second way. */

/** With TLS, or without. */
export type Way = ConnectionOptions | false

/** Each parameter of the URL, and the variable that stands in for it. */
const VARIABLES = {
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslcrl: "PGSSLCRL",
} as const

export const isTlsParameter = (name: string): boolean =>
  Object.hasOwn(VARIABLES, name) || ["ssl", "sslpassword", "uselibpqcompat"].includes(name)

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]

/** What `ssl=` has always meant to `pg`. */
const OLD_SWITCH: Readonly<Record<string, string>> = {
  true: "verify-full",
  1: "verify-full",
  "no-verify": "require",
  0: "disable",
}

const ownFolder = (): string =>
  process.platform === "win32" ? join(process.env.APPDATA ?? homedir(), "postgresql") : join(homedir(), ".postgresql")

/** The ways to connect, in the order in which they are tried. It throws an Error that says what is wrong. */
export const waysFor = (parameters: URLSearchParams, host: string): ReadonlyArray<Way> => {
  const setting = (name: keyof typeof VARIABLES): string | undefined =>
    parameters.getAll(name).at(-1) || process.env[VARIABLES[name]] || undefined
  const fileOf = (name: keyof typeof VARIABLES, usual: string): Buffer | undefined => {
    const path = setting(name) ?? join(ownFolder(), usual)
    try {
      return setting(name) === undefined && !existsSync(path) ? undefined : readFileSync(path)
    } catch (error) {
      throw new Error(`the file of ${name} cannot be read: ${reasonOf(error)}`)
    }
  }
  const trustsSystem = setting("sslrootcert") === "system"
  const switched = parameters.has("sslmode") ? undefined : own(OLD_SWITCH, parameters.get("ssl") ?? "")
  const mode = switched ?? setting("sslmode") ?? (trustsSystem ? "verify-full" : "prefer")
  if (!MODES.includes(mode)) throw new Error(`sslmode and PGSSLMODE take one of ${MODES.join(", ")}`)
  if (trustsSystem && mode !== "verify-full") throw new Error("sslrootcert=system goes only with sslmode=verify-full")
  // A Unix socket never has TLS.
  if (mode === "disable" || host.startsWith("/")) return [false]

  const ca = trustsSystem ? undefined : fileOf("sslrootcert", "root.crt")
  // A public authority signs for anyone, so its word means nothing without the host's name.
  if (mode === "verify-ca" && !ca) throw new Error("sslmode=verify-ca needs an authority, in sslrootcert")
  const cert = fileOf("sslcert", "postgresql.crt")
  const tls: ConnectionOptions = {
    ...(ca && { ca, crl: fileOf("sslcrl", "root.crl") }),
    ...(cert && {
      cert,
      key: fileOf("sslkey", "postgresql.key"),
      passphrase: parameters.get("sslpassword") ?? undefined,
    }),
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  }
  return mode === "allow" ? [false, tls] : mode === "prefer" ? [tls, false] : [tls]
}
