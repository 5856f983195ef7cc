import { execFileSync } from "node:child_process"
import { chmodSync, chownSync, cpSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it, onTestFinished, vi } from "vitest"
import { createDatabase, sql, startPostgres } from "../../../../scripts/postgres.mjs"
import { database, hasPostgres, openStore, run } from "../../../support/postgres.js"
import { workspace } from "../../../support/workspace.js"

/** A server with a certificate of its own for 127.0.0.1, and databases that it lets in with TLS, without, or both ways. */
const secureServer = async ({ folder, path }) => {
  for (const name of ["server", "stranger"]) {
    const options = `req -x509 -nodes -newkey rsa:2048 -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`
    execFileSync("openssl", `${options} -keyout ${name}.key -out ${name}.crt`.split(" "), {
      cwd: folder,
      stdio: "ignore",
    })
  }
  const server = await startPostgres(["fsync = off"])
  onTestFinished(server.remove)
  const [both, secure, plain] = await Promise.all([1, 2, 3].map(() => createDatabase(server.adminUrl)))
  const [{ data_directory: data }] = await sql(server.adminUrl, "show data_directory")
  const { uid, gid } = statSync(data)
  for (const file of ["server.key", "server.crt"]) {
    cpSync(path(file), join(data, file))
    chownSync(join(data, file), uid, gid)
    chmodSync(join(data, file), 0o600)
  }
  const rules = [
    `hostnossl all ${new URL(secure).username} all reject`,
    `hostssl all ${new URL(plain).username} all reject`,
  ]
  writeFileSync(join(data, "pg_hba.conf"), [...rules, "host all all all scram-sha-256", ""].join("\n"))
  await sql(server.adminUrl, "alter system set ssl = on")
  await server.stop("fast")
  await server.start()
  return { adminUrl: server.adminUrl, both, secure, plain }
}

it.skipIf(!hasPostgres)("sslmode and PGSSLMODE mean what they mean to psql", async () => {
  const space = workspace()
  const { adminUrl, both, secure, plain } = await secureServer(space)
  const without = (await database()).url
  const [ours, strange] = [space.path("server.crt"), space.path("stranger.crt")]
  const misnamed = both.replace("127.0.0.1", "localhost")
  onTestFinished(() => void vi.unstubAllEnvs())
  let count = 0

  const outcomeOf = (url, query, env = {}) => {
    vi.unstubAllEnvs()
    for (const [name, value] of Object.entries({ HOME: space.folder, ...env })) vi.stubEnv(name, value)
    const name = `case${++count}`
    const look = Effect.promise(async () => {
      vi.unstubAllEnvs()
      const statement =
        "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = $1"
      const rows = await sql(url === without ? without : adminUrl, statement, [name])
      return rows.map(({ ssl }) => (ssl ? "TLS" : "plain")).join()
    })
    return run(
      openStore(space.folder, `${url}?application_name=${name}&${query}`).pipe(
        Effect.flatMap((store) => store.holdState("shelf", name)),
        Effect.andThen(look),
        Effect.catchAll(({ code }) => Effect.succeed(code)),
      ),
    )
  }

  for (const [wanted, ...given] of [
    ["TLS", both, ""],
    ["plain", without, ""],
    ["plain", plain, "sslmode=prefer"],
    ["plain", without, "", { PGSSLMODE: "prefer" }],
    ["plain", both, "sslmode=allow"],
    ["TLS", secure, "sslmode=allow"],
    ["plain", both, "sslmode=disable", { PGSSLMODE: "require" }],
    ["store.refused", secure, "sslmode=disable"],
    ["TLS", both, "", { PGSSLMODE: "require" }],
    ["store.refused", plain, "sslmode=require"],
    ["store.refused", without, "", { PGSSLMODE: "require" }],
    ["store.refused", both, `sslmode=require&sslrootcert=${strange}`],
    ["TLS", misnamed, "", { PGSSLMODE: "verify-ca", PGSSLROOTCERT: ours }],
    ["store.refused", misnamed, `sslmode=verify-full&sslrootcert=${ours}`],
    ["TLS", both, `sslrootcert=${ours}`, { PGSSLMODE: "verify-full" }],
    ["store.refused", both, "sslmode=verify-full"],
    ["store.refused", both, "sslrootcert=system"],
    ["usage.invalid", both, "sslmode=verify-ca"],
    ["usage.invalid", both, "", { PGSSLMODE: "requre" }],
  ])
    expect(await outcomeOf(...given), JSON.stringify(given)).toBe(wanted)

  space.write(".postgresql/root.crt", space.read("server.crt"))
  expect(await outcomeOf(both, "sslmode=verify-full")).toBe("TLS")
})
