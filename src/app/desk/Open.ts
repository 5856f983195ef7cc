import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { DiagnosticData, Work } from "../../core/domain/Diagnostic.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { DEFAULT_CONCURRENCY, type Pace, turnstile } from "../batch/Pace.js"
import type { Home } from "../Home.js"
import { type RiderRequest, ride, type Standing } from "../rider/Rider.js"
import type { NamedSecrets } from "../Secrets.js"
import { flowOffer, watchOffers } from "../serve/Offers.js"
import * as World from "../World.js"
import { listWatches } from "../watch/Watches.js"
import { type AtDesk, Desk } from "./Desk.js"
import { makeJobs } from "./Jobs.js"
import { Keyring } from "./Keyring.js"
import type { Job } from "./Views.js"

/** How long a warning of the Rider's shows, unless it is said again. */
const WARNING_MS = 600_000
const MOST_WARNINGS = 10

export interface DeskRequest extends Pick<RiderRequest, "flows" | "onSchedules" | "onEnd" | "warn"> {
  readonly pace: Pace
  readonly world: World.Options & { readonly secrets: NamedSecrets }
  /** Starts the server. Its signal stops the jobs, and has the Rider finish. */
  readonly open: Work<AbortSignal, AtDesk | Scope.Scope>
  readonly onJobEnd: (job: Job) => void
}

const recentWarnings = (): { add: (warning: DiagnosticData) => void; list: Desk["warnings"] } => {
  let said: ReadonlyArray<{ readonly warning: DiagnosticData; readonly at: number }> = []
  return {
    add: (warning) => {
      const others = said.filter((other) => other.warning.message !== warning.message)
      said = [{ warning, at: Date.now() }, ...others].slice(0, MOST_WARNINGS)
    },
    list: () => said.flatMap(({ warning, at }) => (Date.now() - at < WARNING_MS ? warning : [])),
  }
}

/** A Rider, and all that its page can start. It stays up until it is told to finish. */
export const keepDesk = (request: DeskRequest): Work<void, Home> =>
  Effect.gen(function* () {
    const { flows, pace, onEnd } = request
    const home = yield* Effect.context<Home>()
    // A slip in a file's name is better said on the command line.
    yield* Effect.forEach(flows, flowOffer)
    const keyring = new Keyring((yield* Workspace).folder, request.world.secrets)
    // Nobody is at the terminal to be asked for a secret.
    const world = { ...request.world, secrets: undefined, prompt: undefined, keyring: keyring.get }
    const [watches, renewWatches] = yield* Effect.cachedInvalidateWithTTL(listWatches, "1 minute")
    const [seats, takeTurn] = [
      yield* Effect.makeSemaphore(pace.concurrency ?? DEFAULT_CONCURRENCY),
      turnstile(pace.interval),
    ]
    const warnings = recentWarnings()
    let standings: ReadonlyArray<Standing> = []
    let listedFor = standings

    yield* Effect.gen(function* () {
      const jobs = yield* makeJobs(request.onJobEnd)
      const desk: Desk = {
        offers: Effect.provide(yield* watchOffers(flows), home),
        watches: {
          list: Effect.suspend(() => {
            const isStale = listedFor !== standings
            listedFor = standings
            return isStale ? Effect.andThen(renewWatches, watches) : watches
          }),
          changing: Effect.ensuring(renewWatches),
        },
        standings: () => standings,
        warnings: warnings.list,
        jobs,
        keyring,
        pace,
        inTurn: (run) => seats.withPermits(1)(Effect.andThen(takeTurn, run)),
        world,
      }
      const signal = yield* Effect.provideService(request.open, Desk, desk)
      const finished = Effect.async<void>((resume) => signal.addEventListener("abort", () => resume(Effect.void)))
      yield* Effect.forkScoped(Effect.andThen(finished, jobs.close))
      yield* ride({
        ...pace,
        flows,
        isTolerant: true,
        finish: Effect.succeed(signal),
        onEnd,
        onSchedules: (now) => {
          standings = now
          request.onSchedules(now.filter(({ state }) => state !== "unscheduled"))
        },
        warn: (warning) => {
          warnings.add(warning)
          request.warn(warning)
        },
      })
    }).pipe(Effect.scoped, Effect.provide(World.layer(world)))
  })
