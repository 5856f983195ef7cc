import { randomBytes, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import type * as Scope from "effect/Scope"
import type { Home } from "../app/Home.js"
import { answer, UNKNOWN } from "../app/runs/Answers.js"
import type { Reading } from "../app/runs/RunView.js"
import { Diagnostic, messageOf, type Work } from "../core/domain/Diagnostic.js"
import { sha256 } from "../core/domain/Digest.js"
import { own } from "../core/domain/Json.js"
import { documentOf, policyFor } from "./Document.js"

const DEFAULT_PORT = 4681

const REASONS = { EADDRINUSE: "another program listens on it", EACCES: "permission is denied" }

interface Reply {
  readonly status: number
  readonly type: string
  readonly body: string
}

const plain = (status: number, body: string): Reply => ({ status, type: "text/plain", body })

const json = (status: number, value: unknown): Reply => ({
  status,
  type: "application/json",
  body: JSON.stringify(value),
})

/** Another name for this machine is how a site would reach the Runs through its own DNS. Any port may be a tunnel's. */
const isOurs = ({ headers: { host = "", origin, ...headers } }: IncomingMessage, path: string): boolean =>
  /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host) &&
  (origin === undefined || origin === `http://${host}`) &&
  (path === "/" || /^(same-origin|none)$/.test(`${headers["sec-fetch-site"] ?? "none"}`))

const segmentsOf = (path: string): ReadonlyArray<string> => {
  try {
    return path.split("/").map(decodeURIComponent)
  } catch {
    // What is not percent-encoded names no page.
    return []
  }
}

const isSame = (a: string, b: string): boolean => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)))

/** The token is the first part of every path. A cookie would go to every other port of this machine too. */
const replyTo = (
  file: Reading | undefined,
  token: string,
  request: IncomingMessage,
): Effect.Effect<Reply, never, Home> => {
  const [, given = "", path = ""] = /^\/([^/?]*)([^?]*)/.exec(request.url ?? "") ?? []
  if (!isSame(given, token) || path === "")
    return Effect.succeed(
      plain(403, "Open the whole address that browserflow inspect printed. Each start has a new one."),
    )
  if (!isOurs(request, path))
    return Effect.succeed(plain(403, "The inspector answers only its own page, on localhost."))
  if (request.method !== "GET" && request.method !== "HEAD")
    return Effect.succeed(plain(405, "The inspector only reads."))
  if (path === "/") return Effect.succeed({ status: 200, type: "text/html", body: documentOf() })
  if (!path.startsWith("/api/")) return Effect.succeed(plain(404, "There is no such page."))
  return answer(segmentsOf(path.slice("/api/".length)), file).pipe(
    Effect.map((value) => json(200, value)),
    Effect.catchAllCause((cause) => {
      const error = Cause.squash(cause)
      const failure = Diagnostic.is(error) ? error.toJSON() : { code: "internal.error", message: messageOf(error) }
      return Effect.succeed(json(failure.code === UNKNOWN ? 404 : 500, { failure }))
    }),
  )
}

const send = (response: ServerResponse, { status, type, body }: Reply): void => {
  response.writeHead(status, {
    allow: "GET, HEAD",
    "content-type": `${type}; charset=utf-8`,
    "content-length": Buffer.byteLength(body),
    "cache-control": "no-store",
    "content-security-policy": `${policyFor("'self'")}; frame-ancestors 'none'`,
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
  })
  response.end(body)
}

const listen = (server: Server, port: number): Work<number> =>
  Effect.tryPromise({
    try: () => once(server.listen(port, "127.0.0.1"), "listening"),
    catch: (error) =>
      new Diagnostic({
        code: "inspect.port_unavailable",
        message: `the port ${port} cannot be used: ${own(REASONS, `${(error as NodeJS.ErrnoException).code}`) ?? messageOf(error)}.`,
        hint: "Give another --port, or leave it out to get a free one.",
      }),
  }).pipe(Effect.map(() => (server.address() as AddressInfo).port))

/**
 * Serves on loopback for as long as the scope lasts, to those who know the address that it gives. With no port asked for, a
 * busy one is passed over.
 */
export const serve = (file: Reading | undefined, port?: number): Work<string, Home | Scope.Scope> =>
  Effect.gen(function* () {
    const token = randomBytes(16).toString("hex")
    const fork = Runtime.runFork(yield* Effect.runtime<Home>())
    const server = createServer((request, response) =>
      fork(Effect.map(replyTo(file, token, request), (reply) => send(response, reply))),
    )
    yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
    const taken = yield* port === undefined
      ? Effect.orElse(listen(server, DEFAULT_PORT), () => listen(server, 0))
      : listen(server, port)
    return `http://127.0.0.1:${taken}/${token}/`
  })
