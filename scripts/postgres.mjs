// A PostgreSQL server to throw away, for tests and benchmarks: in a temporary folder, on a free loopback port, with no socket.
import { execFile, execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import pg from "pg"

const DEBIAN = "/usr/lib/postgresql"

/** The folder with the server's programs, if there is one. */
export const findPostgres = () => {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : []
  return [...versions.map((version) => join(DEBIAN, version, "bin")), ...process.env.PATH.split(delimiter)].find(
    (folder) => ["initdb", "postgres"].every((program) => existsSync(join(folder, program))),
  )
}

const freePort = async () => {
  const server = createServer()
  await once(server.listen(0, "127.0.0.1"), "listening")
  const { port } = server.address()
  await once(server.close(), "close")
  return port
}

/** PostgreSQL refuses to run as root. */
const account = () => {
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]))
  return process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined
}

/** The rows of one statement, or of the last of several. */
export const sql = async (url, text, values) => {
  const client = new pg.Client(url).on("error", () => undefined)
  await client.connect()
  try {
    return [await client.query(text, values)].flat().at(-1).rows
  } finally {
    await client.end()
  }
}

/** The URL of a new database, for an ordinary role that owns nothing else. */
export const createDatabase = async (adminUrl, options = "") => {
  const name = `db_${randomBytes(6).toString("hex")}`
  const password = `pw-${randomBytes(9).toString("hex")}`
  await sql(adminUrl, `create role ${name} login password '${password}'`)
  await sql(adminUrl, `create database ${name} owner ${name} ${options}`)
  return `postgres://${name}:${password}@${new URL(adminUrl).host}/${name}`
}

/** `settings` are lines for postgresql.conf. */
export const startPostgres = async (settings = []) => {
  const programs = findPostgres()
  if (!programs) throw new Error("PostgreSQL is not installed.")
  const folder = mkdtempSync(join(tmpdir(), "browserflow-postgres-"))
  const user = account()
  if (user) chownSync(folder, user.uid, user.gid)
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C", PGDATA: "data" } }
  const run = (program, ...args) => promisify(execFile)(join(programs, program), args, options)
  const stopAtOnce = () => {
    if (existsSync(join(folder, "data/postmaster.pid")))
      execFileSync(join(programs, "pg_ctl"), ["stop", "--mode=immediate"], options)
    rmSync(folder, { recursive: true, force: true })
  }
  process.once("exit", stopAtOnce)

  const [port, password] = [await freePort(), randomBytes(12).toString("hex")]
  writeFileSync(join(folder, "password"), password)
  await run("initdb", "--no-sync", "--encoding=UTF8", "--username=admin", "--auth=scram-sha-256", "--pwfile=password")
  const lines = ["listen_addresses = '127.0.0.1'", `port = ${port}`, "unix_socket_directories = ''", ...settings]
  appendFileSync(join(folder, "data/postgresql.conf"), `${lines.join("\n")}\n`)
  const start = () => run("pg_ctl", "start", "--log=log")
  await start()
  return {
    adminUrl: `postgres://admin:${password}@127.0.0.1:${port}/postgres`,
    folder,
    start,
    /** `immediate` is as good as a crash. */
    stop: (mode = "fast") => run("pg_ctl", "stop", `--mode=${mode}`),
    remove: () => {
      process.off("exit", stopAtOnce)
      stopAtOnce()
    },
  }
}
