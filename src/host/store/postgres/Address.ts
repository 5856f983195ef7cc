import pg from "pg"
import { type Diagnostic, messageOf, usage } from "../../../core/domain/Diagnostic.js"
import { codeOf } from "../../Files.js"
import { Scrubber } from "../../secrets/Scrubber.js"
import { isTlsParameter, type Way, waysFor } from "./Tls.js"

/** Where a database is. */
export interface Address {
  /** Without its TLS parameters. */
  readonly connectionString: string
  /** The first is in use. Where the server refuses it, it goes to the end. */
  readonly ways: Array<Way>
  /** What users are told: no user, no password and no parameters. */
  readonly shown: string
  readonly scrub: (text: string) => string
}

/** It never repeats the URL, since in a wrong one any part may be the password. */
const invalid = (reason: string): Diagnostic =>
  usage(
    `the store's URL ${reason}.`,
    "Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE. In a name or a password, @ is %40, / is %2F, ? is %3F and # is %23.",
  )

const checked = <A>(read: () => A): A => {
  try {
    return read()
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
  const [base, query = ""] = url.split(/\?(.*)/s)
  const others = query.split("&").filter((pair) => !isTlsParameter(pair.replace(/=.*/s, "")))
  const connectionString = `${base}?${others.join("&")}`
  // The client is only asked what it would connect to, with the PG… variables filling the gaps.
  const { host, port, database = "", password } = checked(() => new pg.Client({ connectionString, ssl: true }))
  const ways = checked(() => [...waysFor(new URLSearchParams(query.replaceAll("+", "%2B")), host)])
  const scrubber = new Scrubber()
  if (password) scrubber.add("store", password)
  const server = host.includes(":") ? `[${host}]` : encodeURIComponent(host)
  return { connectionString, ways, shown: `postgres://${server}:${port}/${database}`, scrub: scrubber.text }
}
