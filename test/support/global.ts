import { findPostgres, startPostgres } from "../../scripts/postgres.mjs"

const MISSING = "PostgreSQL is not installed (initdb is neither in /usr/lib/postgresql nor on the PATH)"

/** One server for all the tests, each of which makes a database in it. */
export default async ({ provide }) => {
  if (findPostgres()) {
    const server = await startPostgres(["fsync = off", "max_connections = 300"])
    provide("postgres", server.adminUrl)
    return server.remove
  }
  if (process.env.CI) throw new Error(`${MISSING}, and in CI no test may be skipped.`)
  return () =>
    console.error(
      `${MISSING}. These tests were skipped:
  test/host/store/postgres/*.test.ts: all
  test/host/store/stores.test.ts: those of the PostgreSQL store`,
    )
}
