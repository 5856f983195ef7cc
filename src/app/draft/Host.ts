import { fork } from "node:child_process"
import { randomUUID, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createServer, type IncomingMessage, request } from "node:http"
import { join } from "node:path"
import { json } from "node:stream/consumers"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { Diagnostic, type DiagnosticData, messageOf, type Work } from "../../core/domain/Diagnostic.js"
import { writing } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { birthOf } from "../../host/store/Lock.js"
import { prepareState, stateFolder, Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import * as World from "../World.js"
import { type Answer, converse, type Turn } from "./Conversation.js"
import { MAX_DRAFTS, type Options, tooMany, unknownDraft } from "./Drafts.js"
import type { Verb } from "./Requests.js"

/* On the command line, a Draft must outlast each command. So a process of its own holds it, and is spoken to on loopback. */

const HOSTS = "BROWSERFLOW_DRAFT_HOST"

export type Message =
  | { readonly verb: Verb; readonly given: unknown; readonly standing: Answer | undefined }
  | { readonly id: string; readonly answer: Answer }

type Response = { readonly turn: Turn } | { readonly failure: DiagnosticData }

/** Only the owner can read it, and it goes with its process. */
export interface Address {
  readonly port: number
  readonly token: string
  readonly pid: number
  /** Tells that process from a later one with its id. */
  readonly birth: string | undefined
}

const folderIn = (workspace: string): string => join(stateFolder(workspace), "drafts")

/** It may be just being written, or have just gone. */
const addressIn = Option.liftThrowable((file: string): Address => JSON.parse(readFileSync(file, "utf8")))

/** By their Drafts. A file whose process was killed is deleted. */
const hostsIn = (workspace: string): ReadonlyMap<string, Address> => {
  const folder = folderIn(workspace)
  const hosts = new Map<string, Address>()
  for (const id of existsSync(folder) ? readdirSync(folder) : []) {
    const address = Option.getOrUndefined(addressIn(join(folder, id)))
    if (address && birthOf(address.pid) === address.birth) hosts.set(id, address)
    else if (address) rmSync(join(folder, id), { force: true })
  }
  return hosts
}

export const isHost = (): boolean => process.env[HOSTS] !== undefined && process.send !== undefined

/** Runs this same command line again, as the host of a new Draft. */
export const startHost: Work<Address, Workspace> = Effect.gen(function* () {
  const hosts = hostsIn((yield* Workspace).folder)
  if (hosts.size >= MAX_DRAFTS) return yield* tooMany([...hosts.keys()])
  const [, script = "", ...args] = process.argv
  const child = fork(script, args, { detached: true, stdio: "ignore", env: { ...process.env, [HOSTS]: "1" } })
  const [said]: ReadonlyArray<Address | DiagnosticData | number | null> = yield* promised(() =>
    Promise.race([once(child, "message"), once(child, "exit")]),
  )
  if (child.connected) child.disconnect()
  child.unref()
  if (typeof said !== "object" || said === null)
    return yield* new Diagnostic({ code: "internal.error", message: "the process for the Draft ended at once." })
  return "code" in said ? yield* new Diagnostic(said) : said
})

/** By a Draft's id, or by its name where only one has that. Gives the id too. */
export const findHost = (draft: string): Work<readonly [string, Address], Workspace> =>
  Effect.gen(function* () {
    const hosts = hostsIn((yield* Workspace).folder)
    const [found, other] = [...hosts].filter(([id]) => id === draft || id.replace(/-\w+$/, "") === draft)
    return found && !other ? found : yield* unknownDraft(draft, [...hosts.keys()])
  })

export const tell = ({ port, token }: Address, message: Message): Work<Turn> =>
  Effect.tryPromise({
    try: async (signal) => {
      const sent = request({ host: "127.0.0.1", port, method: "POST", headers: { token }, agent: false, signal })
      const [reply] = await once(sent.end(JSON.stringify(message)), "response")
      // The other end is this same program.
      return (await json(reply)) as Response
    },
    catch: (error) =>
      new Diagnostic({
        code: "draft.unknown",
        message: `the Draft's process has ended: ${messageOf(error)}.`,
        hint: "If this op was a commit, look at the site. Then open a new Draft.",
      }),
  }).pipe(Effect.flatMap((reply) => ("turn" in reply ? Effect.succeed(reply.turn) : new Diagnostic(reply.failure))))

/** Holds one Draft, until that ends. */
export const host = (options: Options): Work<void, Home> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    const { begin, answer, count } = yield* converse(options)
    const run = yield* FiberSet.makeRuntimePromise<never, void>()
    const server = createServer({ requestTimeout: 0 })
    const token = randomUUID()
    const files: Array<string> = []
    let [waiting, hasBegun] = [0, false]
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        server.close()
        for (const file of files) rmSync(file, { force: true })
      }),
    )
    yield* promised(() => once(server.listen(0, "127.0.0.1"), "listening"))
    const bound = server.address()
    const address: Address = {
      port: typeof bound === "object" && bound ? bound.port : 0,
      token,
      pid: process.pid,
      birth: birthOf(process.pid),
    }

    const publish = (turn: Turn): Work<void> => {
      const draft = "content" in turn ? turn.content.draft : undefined
      if (draft === undefined) return Effect.void
      const file = join(folderIn(folder), draft)
      files.push(file)
      return writing(".browserflow/drafts", () => {
        prepareState(folder)
        mkdirSync(folderIn(folder), { recursive: true })
        writeFileSync(file, JSON.stringify(address), { mode: 0o600 })
      })
    }
    const respond = (incoming: IncomingMessage): Effect.Effect<Response> =>
      promised(async () => (await json(incoming)) as Message).pipe(
        Effect.flatMap((message) =>
          "verb" in message ? begin(message.verb, message.given, message.standing) : answer(message.id, message.answer),
        ),
        Effect.tap(publish),
        Effect.catchAllDefect((defect) => new Diagnostic({ code: "internal.error", message: messageOf(defect) })),
        Effect.match({ onSuccess: (turn) => ({ turn }), onFailure: (failure) => ({ failure: failure.toJSON() }) }),
      )
    server.on("request", (incoming, reply) => {
      const shown = Buffer.from(`${incoming.headers.token}`)
      if (shown.length !== token.length || !timingSafeEqual(shown, Buffer.from(token))) return void reply.destroy()
      waiting++
      hasBegun = true
      reply.once("close", () => waiting--)
      void run(Effect.map(respond(incoming), (response) => void reply.end(JSON.stringify(response))))
    })
    process.send?.(address)
    const born = Date.now()
    const isOver = (): boolean => (hasBegun || Date.now() - born > 60_000) && waiting === 0 && count() === 0
    yield* Effect.repeat(Effect.sync(isOver), { until: (over) => over, schedule: Schedule.spaced("100 millis") })
  }).pipe(
    Effect.scoped,
    Effect.provide(World.layer(options.world)),
    Effect.tapError((failure) => Effect.sync(() => process.connected && process.send?.(failure.toJSON()))),
  )
