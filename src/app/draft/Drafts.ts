import { randomBytes } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { Ask } from "../../authoring/draft/Warden.js"
import { isWebAddress, originOf } from "../../core/domain/Address.js"
import { Diagnostic, type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"
import type { Home } from "../Home.js"
import { type Author, prepareDownloads, warned, warnOfWorld } from "../record/Authoring.js"
import { summaryOf } from "../record/Recorded.js"
import * as World from "../World.js"
import type { Request } from "./Requests.js"
import { type Reply, Sitting } from "./Sitting.js"

export const IDLE_MINUTES = 15
export const MAX_DRAFTS = 5

export interface Options {
  /** The only ones that may be opened. By default, a Draft's `url`, or the addresses in its Recording. */
  readonly origins: ReadonlyArray<string> | undefined
  readonly world: World.Options
  readonly idleMs?: number | undefined
}

export type Content = Reply & {
  readonly draft?: string
  /** Of what was saved. */
  readonly ref?: string
  readonly path?: string
  readonly warnings?: ReadonlyArray<DiagnosticData> | undefined
}

/** The Drafts that agents have open. Each has secrets and logins of its own, in the World's browsers. */
export interface Drafts {
  /** It goes on where nobody waits for it any more, so run it in a fiber that lasts. */
  readonly handle: (request: Request, ask: Ask) => Work<Content>
  readonly count: () => number
}

interface Entry {
  readonly sitting: Sitting
  readonly services: Context.Context<Author>
  readonly scope: Scope.CloseableScope
  readonly inTurn: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E>
  usedAt: number
}

/** What `--author` takes. Throws where it is no origin. */
export const allowedOrigin = (written: string): string => {
  if (isWebAddress(written) && !written.includes("*") && /^\/?$/.test(new URL(written).pathname))
    return originOf(written)
  const hint = isWebAddress(written) && !written.includes("*") ? originOf(written) : "https://crm.example"
  throw usage(`--author takes one origin, with no path, not ${quote(written)}.`, `Write it as ${hint}.`)
}

export const tooMany = (names: ReadonlyArray<string>): Diagnostic =>
  new Diagnostic({
    code: "draft.too_many",
    message: `${MAX_DRAFTS} Drafts are open, which is the most.`,
    hint: `Save or discard one of ${names.join(", ")}.`,
  })

export const unknownDraft = (id: string, names: ReadonlyArray<string>): Diagnostic =>
  new Diagnostic({
    code: "draft.unknown",
    message: `no Draft ${quote(id)} is open. One ends when it is saved or discarded, or has been idle for ${IDLE_MINUTES} minutes.`,
    hint: names.length > 0 ? `Take one of ${names.join(", ")}, or open another.` : "Open a new one.",
  })

const withWarnings = <R>(work: Work<Content, R>): Work<Content, R> =>
  warned((warnings) => Effect.map(work, (content) => (warnings.length > 0 ? { ...content, warnings } : content)))

export const makeDrafts = ({
  origins,
  world,
  idleMs = IDLE_MINUTES * 60_000,
}: Options): Effect.Effect<Drafts, never, Home | World.Parts | Scope.Scope> =>
  Effect.gen(function* () {
    const [home, whole] = [yield* Effect.context<Home | World.Parts>(), yield* Effect.scope]
    const entries = new Map<string, Entry>()
    /** Why each Draft ended that was not saved or discarded. */
    const endings = new Map<string, Diagnostic>()
    let opening = 0

    const close = (id: string, { scope }: Entry): Effect.Effect<void> =>
      Effect.suspend(() => (entries.delete(id) ? Scope.close(scope, Exit.void) : Effect.void))

    const abandon = (id: string, entry: Entry): Effect.Effect<void> =>
      Effect.provide(entry.sitting.abandon(unknownDraft(id, [])), home).pipe(
        Effect.tap((ending) => endings.set(id, ending)),
        Effect.andThen(close(id, entry)),
      )

    const open = (request: Request & { readonly verb: "open" }, ask: Ask): Work<Content> =>
      Effect.gen(function* () {
        if (entries.size + opening >= MAX_DRAFTS) return yield* tooMany([...entries.keys()])
        opening++
        const scope = yield* Scope.fork(whole, ExecutionStrategy.sequential)
        return yield* Effect.gen(function* () {
          yield* Effect.provide(prepareDownloads, home)
          const own = Layer.buildWithScope(World.layerOnLauncher({ ...world, isAuthoring: true }), scope)
          const services = Context.merge(home, yield* Effect.provide(own, home))
          const opened = Effect.tap(Sitting.open(request, origins, ask), warnOfWorld)
          const [sitting, reply] = yield* Effect.provide(Scope.extend(opened, scope), services)
          const id = `${request.name}-${randomBytes(2).toString("hex")}`
          const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
          entries.set(id, { sitting, services, scope, inTurn, usedAt: Date.now() })
          return { draft: id, ...reply }
        }).pipe(
          Effect.onError(() => Scope.close(scope, Exit.void)),
          Effect.ensuring(Effect.sync(() => opening--)),
        )
      })

    const act = (
      request: Exclude<Request, { readonly verb: "open" }>,
      entry: Entry,
      ask: Ask,
    ): Work<Content, Author> => {
      const { sitting } = entry
      switch (request.verb) {
        case "look":
          return withWarnings(sitting.look(request.find))
        case "do":
          return withWarnings(sitting.do(request.op, ask))
        case "undo":
          return withWarnings(sitting.undo())
        case "discard":
          return Effect.as(close(request.draft, entry), { note: "The Draft is closed, and nothing was saved." })
        case "save":
          return warned((warnings) =>
            sitting.save(request.drop ?? [], ask).pipe(
              Effect.map(({ leftOut, ...recorded }) => ({
                status: "succeeded",
                ...summaryOf({ ...recorded, warnings }),
                ...(leftOut.length > 0 && { note: `Left out: ${leftOut.join("; ")}.` }),
              })),
              Effect.tap(close(request.draft, entry)),
            ),
          )
      }
    }

    const handle: Drafts["handle"] = (request, ask) =>
      Effect.suspend(() => {
        if (request.verb === "open") return withWarnings(open(request, ask))
        const id = request.draft
        const entry = entries.get(id)
        const gone = (): Diagnostic => endings.get(id) ?? unknownDraft(id, [...entries.keys()])
        if (!entry) return gone()
        return Effect.suspend(() =>
          entries.has(id) ? Effect.provide(act(request, entry, ask), entry.services) : gone(),
        ).pipe(Effect.ensuring(Effect.sync(() => Object.assign(entry, { usedAt: Date.now() }))), entry.inTurn)
      })

    const closeIfIdle = ([id, entry]: readonly [string, Entry]): Effect.Effect<void> =>
      entry.inTurn(Effect.suspend(() => (Date.now() - entry.usedAt >= idleMs ? abandon(id, entry) : Effect.void)))
    const sweep = Effect.suspend(() => Effect.forEach([...entries], closeIfIdle, { concurrency: "unbounded" }))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(sweep, idleMs / 30)))
    yield* Effect.addFinalizer(() => Effect.forEach([...entries], ([id, entry]) => abandon(id, entry)))
    return { handle, count: () => entries.size + opening }
  })
