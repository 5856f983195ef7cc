// A PostgreSQL server to throw away, for tests and benchmarks: in a temporary folder, on a free loopback port, with no socket.
import { execFile, execFileSync, spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import pg from "pg"

const DEBIAN = "/usr/lib/postgresql"
/** The ways to stop it. An immediate one is as good as a crash. */
const SIGNALS = { fast: "SIGINT", immediate: "SIGQUIT" }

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
  let server
  const discard = () => {
    server?.kill(SIGNALS.immediate)
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  }
  process.once("exit", discard)

  const [port, password] = [await freePort(), randomBytes(12).toString("hex")]
  writeFileSync(join(folder, "password"), password)
  const flags = ["--no-sync", "--encoding=UTF8", "--username=admin", "--auth=scram-sha-256", "--pwfile=password"]
  await promisify(execFile)(join(programs, "initdb"), flags, options)
  const lines = ["listen_addresses = '127.0.0.1'", `port = ${port}`, "unix_socket_directories = ''", ...settings]
  appendFileSync(join(folder, "data/postgresql.conf"), `${lines.join("\n")}\n`)

  // Not through pg_ctl, which would put it beyond the reach of Ctrl-C.
  const start = () =>
    new Promise((resolve, reject) => {
      let log = ""
      server = spawn(join(programs, "postgres"), [], { ...options, stdio: ["ignore", "ignore", "pipe"] })
      server.on("close", () => reject(new Error(`PostgreSQL did not start:\n${log}`)))
      server.stderr.on("data", (data) => {
        log = `${log.slice(-2000)}${data}`
        if (log.includes("ready to accept connections")) resolve()
      })
    })
  const stop = async (mode) => server.kill(SIGNALS[mode]) && once(server, "close")
  await start()
  return {
    adminUrl: `postgres://admin:${password}@127.0.0.1:${port}/postgres`,
    pid: () => server.pid,
    start,
    stop,
    remove: async () => {
      process.off("exit", discard)
      await stop("immediate")
      discard()
    },
  }
}
