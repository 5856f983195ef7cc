import pg from "pg"
import { Diagnostic, messageOf } from "../../../domain/Diagnostic.js"
import { codeOf } from "../../Files.js"
import { Scrubber } from "../../secrets/Scrubber.js"

/** Where a database is. */
export interface Address {
  readonly connectionString: string
  /** What users are told: no user, no password and no parameters. */
  readonly shown: string
  readonly scrub: (text: string) => string
}

/** It never repeats the URL, since in a wrong one any part may be the password. */
const invalid = (reason: string): Diagnostic =>
  new Diagnostic({
    code: "usage.invalid",
    message: `the store's URL ${reason}.`,
    hint: "Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE. In a name or a password, @ is %40, / is %2F, ? is %3F and # is %23.",
  })

/** The client is only asked what it would connect to, with the PG… variables filling the gaps. */
const settingsOf = (connectionString: string): pg.Client => {
  try {
    return new pg.Client({ connectionString })
  } catch (error) {
    const isMalformed = codeOf(error) === "ERR_INVALID_URL" || error instanceof URIError
    throw invalid(isMalformed ? "is malformed" : `cannot be used: ${messageOf(error).replace(/\.$/, "")}`)
  }
}

export const parseAddress = (given: string): Address => {
  const url = given.trim()
  if (!/^postgres(ql)?:\/\//i.test(url)) throw invalid("must start with postgres:// or postgresql://")
  // A bare / or ? ends a password early, and its rest would be shown as the host or the database.
  if (/#|\/\/.*[/?].*@/s.test(url)) throw invalid("has a #, or an @ after a / or ?")
  // So that sslmode means what it does to psql.
  const connectionString = `${url}${url.includes("?") ? "&" : "?"}uselibpqcompat=true`
  const { host, port, database = "", password } = settingsOf(connectionString)
  const scrubber = new Scrubber()
  if (password) scrubber.add("store", password)
  const server = host.includes(":") ? `[${host}]` : encodeURIComponent(host)
  return { connectionString, shown: `postgres://${server}:${port}/${database}`, scrub: scrubber.text }
}
