import { once } from "node:events"
import { connect, createServer } from "node:net"
import { Effect, Exit, Scope } from "effect"
import { inject, onTestFinished } from "vitest"
import { createDatabase, sql } from "../../scripts/postgres.mjs"
import { stamp } from "../../src/core/journal/Entry.js"
import { newRunId } from "../../src/core/journal/RunId.js"
import * as LiveStore from "../../src/host/store/LiveStore.js"
import * as Workspace from "../../src/host/workspace/Workspace.js"
import { scopeUntil } from "./layers.js"

export const hasPostgres = inject("postgres") !== undefined

/** A new database on the tests' own server. */
export const database = async (options) => {
  const url = await createDatabase(inject("postgres"), options)
  return { url, sql: (text, values) => sql(url, text, values) }
}

export const run = (effect) => Effect.runPromise(Effect.scoped(effect))

export const failureOf = (effect) => run(Effect.flip(effect))

export const openStore = (folder, url) => Effect.provide(LiveStore.make(url), Workspace.layer(folder))

/** Each stands for a process of its own. */
export const storeAt = (folder, url) => run(Scope.extend(openStore(folder, url), scopeUntil()))

/** Keeps what a scoped Effect gives until `release`, or the end of the test. */
export const keep = async (effect) => {
  const scope = scopeUntil()
  const release = () => Effect.runPromise(Scope.close(scope, Exit.void))
  return { ...(await Effect.runPromise(Scope.extend(effect, scope))), release }
}

export const START = (runId) => stamp({ kind: "run.start", runId, flow: "f" })
export const SUCCEEDED = { kind: "run.end", status: "succeeded" }
export const QUEUED = { kind: "run.queue" }

/** Writes a Run that has these events after its start, and gives its id. */
export const writeRun = async (store, ...events) => {
  const runId = newRunId()
  await run(
    Effect.flatMap(store.take(runId), (writer) =>
      Effect.forEach([START(runId), ...events.map(stamp)], (entry) => writer.append(entry, false)),
    ),
  )
  return runId
}

/** Serves until the test ends, or `stop`. */
export const serveQueue = (store, work, concurrency = 1) => {
  const controller = new AbortController()
  const complaints = []
  const serving = run(
    store.serve({
      concurrency,
      stop: controller.signal,
      work: (runId) => Effect.promise(async () => work(runId)),
      complain: (fault) => complaints.push(fault.code),
    }),
  )
  const stop = () => {
    controller.abort()
    return serving
  }
  onTestFinished(stop)
  return { stop, complaints }
}

/** A server on loopback, until the test ends. Gives its port. */
export const listen = async (onConnection) => {
  const sockets = []
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => undefined))
    onConnection(socket)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  return server.address().port
}

/**
 * A way to a database with a hand in between. `meddle(pattern, act)` calls `act` in place of passing on the answer to the
 * next statement that matches, with the functions that pass it on and that cut the connection.
 */
export const relay = async (url) => {
  const target = new URL(url)
  let plan = null
  const port = await listen((client) => {
    const server = connect(Number(target.port), target.hostname).on("error", () => undefined)
    let act = null
    client.on("close", () => server.destroy())
    server.on("close", () => client.destroy())
    client.on("data", (data) => {
      if (plan?.pattern.test(data.toString("latin1"))) [act, plan] = [plan.act, null]
      server.write(data)
    })
    server.on("data", (data) => {
      const pass = () => client.write(data)
      const next = act ?? pass
      act = null
      next({ pass, cut: () => client.destroy() })
    })
  })
  return {
    url: url.replace(target.host, `127.0.0.1:${port}`),
    meddle: (pattern, act) =>
      new Promise((done) => {
        plan = { pattern, act: (hand) => done(act(hand)) }
      }),
  }
}

/** Starts a command that is killed when the test ends. `said` is its standard error so far. */
export const background = (space, args, env) => {
  const { child, ended } = space.start(args, { env })
  const started = { child, ended, said: "" }
  child.stderr.on("data", (data) => {
    started.said += data
  })
  onTestFinished(() => child.kill("SIGKILL") && ended)
  return started
}
