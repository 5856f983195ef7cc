import { randomBytes, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import type * as Scope from "effect/Scope"
import type { Home } from "../app/Home.js"
import { UNKNOWN } from "../app/runs/Answers.js"
import type { Reading } from "../app/runs/RunView.js"
import { Diagnostic, messageOf, usage, type Work } from "../core/domain/Diagnostic.js"
import { sha256 } from "../core/domain/Digest.js"
import { own } from "../core/domain/Json.js"
import { documentOf, policyFor } from "./Document.js"
import { inspecting } from "./Inspecting.js"
import { json, plain, type Reply, type Routes } from "./Routes.js"

const DEFAULT_PORT = 4681

const REASONS = { EADDRINUSE: "another program listens on it", EACCES: "permission is denied" }

export interface Options<R> {
  /** With none, a busy default is passed over. */
  readonly port?: number | undefined
  /** A Journal that is not in the Store. */
  readonly file?: Reading | undefined
  /** By default a new one. */
  readonly token?: string | undefined
  /** The routes that start work. They are asked first, and with them the page shows the views of `page/desk/`. */
  readonly desk?: Routes<R> | undefined
}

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

const failureOf = (cause: Cause.Cause<Diagnostic>): Reply => {
  const error = Cause.squash(cause)
  const failure = Diagnostic.is(error) ? error.toJSON() : { code: "internal.error", message: messageOf(error) }
  return json(failure.code === UNKNOWN ? 404 : 500, { failure })
}

/** Every request passes here. The token is the first part of its path: a cookie would go to every other port too. */
const replyTo = <R>(request: IncomingMessage, token: string, { file, desk }: Options<R>): Work<Reply, Home | R> => {
  const [, given = "", path = "", query] = /^\/([^/?]*)([^?]*)(.*)/.exec(request.url ?? "") ?? []
  if (!isSame(given, token) || path === "")
    return Effect.succeed(plain(403, "Open the whole address that browserflow printed. Each start has a new one."))
  if (!isOurs(request, path)) return Effect.succeed(plain(403, "This server answers only its own page, on localhost."))
  const method = request.method === "HEAD" ? "GET" : `${request.method}`
  if (method === "GET" && path === "/")
    return Effect.succeed({ status: 200, type: "text/html; charset=utf-8", body: documentOf({ hasDesk: !!desk }) })
  const asked = {
    method,
    path: segmentsOf(path.slice("/api/".length)),
    query: new URLSearchParams(query),
    headers: request.headers,
    body: request,
  }
  const reply = path.startsWith("/api/") ? (desk?.(asked) ?? inspecting(file)(asked)) : undefined
  if (reply) return reply
  if (method === "GET" || desk) return Effect.succeed(plain(404, "There is no such page."))
  return Effect.succeed({ ...plain(405, "The inspector only reads."), headers: { allow: "GET, HEAD" } })
}

const send = (response: ServerResponse, { status, type, body, headers }: Reply): void => {
  response.writeHead(status, {
    ...headers,
    "content-type": type,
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

/** Serves on loopback for as long as the scope lasts, to those who know the address that it gives. */
export const serve = <R = never>(options: Options<R>): Work<string, Home | R | Scope.Scope> =>
  Effect.gen(function* () {
    const { port, token = randomBytes(16).toString("hex") } = options
    if (!/^[\w-]{24,200}$/.test(token))
      return yield* usage("a token has 24 to 200 letters, digits, - and _.", "Make one with: openssl rand -hex 16")
    const fork = Runtime.runFork(yield* Effect.runtime<Home | R>())
    const server = createServer((request, response) =>
      Effect.suspend(() => replyTo(request, token, options)).pipe(
        Effect.catchAllCause((cause) => Effect.succeed(failureOf(cause))),
        Effect.map((reply) => send(response, reply)),
        fork,
      ),
    )
    yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
    const taken = yield* port === undefined
      ? Effect.orElse(listen(server, DEFAULT_PORT), () => listen(server, 0))
      : listen(server, port)
    return `http://127.0.0.1:${taken}/${token}/`
  })
