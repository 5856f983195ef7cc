import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { BrowserContext, BrowserContextOptions } from "playwright-core"
import type { PageSettings } from "../../core/capability/Browser.js"
import type { Diagnostic, DiagnosticData } from "../../core/domain/Diagnostic.js"
import { timezoneId } from "../../core/domain/Timezone.js"
import { Outbound } from "../../host/net/Outbound.js"
import { toPromise } from "../../host/Promises.js"
import { waitNoter } from "../../host/Waiting.js"
import { choose, contextOnAny, Member } from "./Pool.js"
import { openRoute, type Route } from "./Route.js"
import { hasDisplay, isEndpoint, type Started } from "./Start.js"

export interface Options {
  /** Executables, CDP endpoints or Playwright servers. By default `BROWSERFLOW_BROWSER`, and then the one installed. */
  readonly browser?: string | ReadonlyArray<string> | undefined
  /** Show the browser's window. */
  readonly headed?: boolean | undefined
}

/** A line break, or a comma that is not inside an endpoint's query. */
const SEPARATOR = /\s*\n\s*|\s*,\s+|,(?=\/|[a-z][\w+.-]+:\/\/)|(?<!\?\S*),/i
export const browsersIn = ({ browser = [] }: Options): ReadonlyArray<string> => {
  const given = [browser].flat()
  return given.length > 0 ? given : (process.env.BROWSERFLOW_BROWSER ?? "").split(SEPARATOR).filter(Boolean)
}

export const canShowWindow = (options: Options): boolean => hasDisplay() || browsersIn(options).some(isEndpoint)

/** Hands out fresh contexts, each on the least busy browser of a pool. */
export interface Launcher {
  readonly route: Route
  /** The browsers that others have started. Their addresses may hold tokens. */
  readonly endpoints: ReadonlyArray<string>
  /** That a browser was dropped, while others carry on. */
  readonly warnings: Array<DiagnosticData>
  /** Starts the browser that the next step would get. */
  readonly start: () => Promise<Started>
  readonly newContext: (page: PageSettings, state?: BrowserContextOptions["storageState"]) => Promise<BrowserContext>
}

export const Launcher = Context.GenericTag<Launcher>("browserflow/Launcher")

/** No browser is started until it is needed, and the scope ends them all. */
export const make = (options: Options, outbound: Outbound = {}): Effect.Effect<Launcher, never, Scope.Scope> =>
  Effect.gen(function* () {
    const given = browsersIn(options)
    const endpoints = given.filter(isEndpoint)
    const route = yield* openRoute(outbound, endpoints.length === 0)
    const warnings: Array<DiagnosticData> = []
    const onDrop = ({ message }: Diagnostic): void => {
      if (given.length > 1)
        warnings.push({ code: "browser.dropped", message, hint: "The others do its work until it is back." })
    }
    const setting = { headed: options.headed ?? false, pin: route.pin, noteWait: yield* waitNoter, onDrop }
    const members = (given.length > 0 ? given : [undefined]).map((each) => new Member(each, setting))
    yield* Effect.addFinalizer(() => Effect.forEach(members, ({ close }) => close, { concurrency: "unbounded" }))
    return {
      route,
      warnings,
      endpoints,
      start: () => choose(members).start(),
      newContext: async ({ locale, timezone, viewport, userAgent }, storageState) =>
        contextOnAny(members, {
          locale,
          timezoneId: timezoneId(timezone),
          viewport,
          userAgent,
          acceptDownloads: true,
          proxy: route.proxy,
          storageState,
        }).pipe(toPromise),
    }
  })

export const layer = (options: Options): Layer.Layer<Launcher, never, Outbound> =>
  Layer.scoped(
    Launcher,
    Effect.flatMap(Outbound, (outbound) => make(options, outbound)),
  )
