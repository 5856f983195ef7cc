import pg from "pg"
import { Diagnostic, messageOf } from "../../../core/domain/Diagnostic.js"
import { codeOf } from "../../Files.js"
import type { Address } from "./Address.js"

/** SQLSTATEs: a broken connection, a server that stops or starts, no connection to spare, and a clash of two statements. */
const PASSING = /^(08|57P0|53300|40001|40P01)/

const REASONS: ReadonlyArray<readonly [RegExp, string]> = [
  [/ECONNREFUSED/, "nothing listens there"],
  [/ENOTFOUND|EAI_AGAIN/, "its host name is unknown"],
  [/timeout|ETIMEDOUT/, "it does not answer"],
  [/ECONNRESET|EPIPE|terminated unexpectedly/, "it closed the connection"],
]

/** `pg` has no code for a server without TLS. */
const NO_TLS = /\bSSL\b|_SSL_|_TLS_|certificate/

const REFUSALS: ReadonlyArray<readonly [RegExp, string]> = [
  [/^28|SASL/, "Check the user and the password in the URL. The password may also be in PGPASSWORD."],
  [/^3D000/, "Create the database first. browserflow makes its own tables in it."],
  [/^42501/, "Use a role that owns the database."],
  [NO_TLS, "Check sslmode and sslrootcert in the URL, or PGSSLMODE and PGSSLROOTCERT."],
]

/** Whether a connection failed over TLS, or for the lack of it. 28000 is what pg_hba.conf refuses with. */
export const refusesWay = (error: unknown): boolean =>
  error instanceof pg.DatabaseError
    ? error.code === "28000"
    : !Diagnostic.is(error) && NO_TLS.test(`${codeOf(error)} ${messageOf(error)}`)

export const faultOf = (error: unknown, { shown, scrub }: Address): Diagnostic => {
  if (Diagnostic.is(error)) return error
  const isAnswer = error instanceof pg.DatabaseError
  const said = scrub(messageOf(error)).replace(/\.$/, "")
  const clue = isAnswer ? `${error.code}` : `${codeOf(error)} ${messageOf(error)}`
  const [, hint] = REFUSALS.find(([pattern]) => pattern.test(clue)) ?? []
  if (hint) {
    const reason = /password must be/.test(clue) ? "it wants a password" : said
    return new Diagnostic({ code: "store.refused", message: `the store ${shown} cannot be used: ${reason}.`, hint })
  }
  if (isAnswer && !PASSING.test(clue))
    return new Diagnostic({ code: "store.failed", message: `the store ${shown} failed: ${said}.` })
  const [, reason = said] = REASONS.find(([pattern]) => pattern.test(clue)) ?? []
  return new Diagnostic({
    code: "store.unreachable",
    message: `the store ${shown} cannot be reached: ${reason}.`,
    hint: "Check that PostgreSQL is running there, and the URL in --store or BROWSERFLOW_STORE.",
  })
}
