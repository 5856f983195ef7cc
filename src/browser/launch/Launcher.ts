import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { BrowserContext, BrowserContextOptions } from "playwright-core"
import type { PageSettings } from "../../core/capability/Browser.js"
import { Diagnostic, type DiagnosticData } from "../../core/domain/Diagnostic.js"
import { duration } from "../../core/domain/Text.js"
import { timezoneId } from "../../core/domain/Timezone.js"
import { Outbound } from "../../host/net/Outbound.js"
import { forBrowser } from "../../host/net/Proxy.js"
import { TIMED_OUT, within } from "../../host/Promises.js"
import { failure, summaryOf } from "../Failures.js"
import { hasDisplay, isEndpoint, placeOf, type Started, startBrowser, unavailable } from "./Start.js"

const CONTEXT_TIMEOUT_MS = 15_000
const CLOSE_TIMEOUT_MS = 5000
/** How long a browser that has failed is left alone: at first, and at most. */
const FIRST_REST_MS = 1000
const LONGEST_REST_MS = 30_000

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

/** One browser of the pool. It is started on first use, and again after it has died. */
class Member {
  /** Its contexts, open or being opened. */
  load = 0
  lastUsed = 0
  /** Set from a failure until it has started again. */
  outage: { readonly restMs: number; readonly until: number } | undefined
  private started: Promise<Started> | undefined

  constructor(
    private readonly given: string | undefined,
    private readonly headed: boolean,
    private readonly onDrop: (cause: Diagnostic) => void,
  ) {}

  start(): Promise<Started> {
    if (this.started) return this.started
    const started = startBrowser(this.given, this.headed).then((running) => {
      this.outage = undefined
      running.browser.on("disconnected", () => this.drop(started, unavailable(`${running.place} has gone.`)))
      return running
    })
    started.catch((error: unknown) => this.drop(started, this.diagnose(error)))
    this.started = started
    return started
  }

  private diagnose(error: unknown): Diagnostic {
    return Diagnostic.is(error) ? error : unavailable(`${placeOf(this.given)} gave no context: ${summaryOf(error)}.`)
  }

  private drop(started: Promise<Started>, cause: Diagnostic): void {
    if (this.started !== started) return
    if (!this.outage) this.onDrop(cause)
    const restMs = Math.min(LONGEST_REST_MS, 2 * (this.outage?.restMs ?? FIRST_REST_MS / 2))
    this.outage = { restMs, until: Date.now() + restMs }
    void this.close()
  }

  async newContext(options: BrowserContextOptions): Promise<BrowserContext> {
    const started = this.start()
    this.load++
    this.lastUsed = performance.now()
    try {
      const { browser, place } = await started
      const context = await within(CONTEXT_TIMEOUT_MS, browser.newContext(options))
      if (context !== TIMED_OUT) return context.once("close", () => this.load--)
      const silent = unavailable(`${place} has not answered for ${duration(CONTEXT_TIMEOUT_MS)}.`)
      this.drop(started, silent)
      throw silent
    } catch (error) {
      this.load--
      const isLost =
        !Diagnostic.is(error) &&
        (await started.then(
          ({ browser }) => !browser.isConnected(),
          () => false,
        ))
      throw isLost ? failure("browser_lost", `${placeOf(this.given)} has gone.`) : this.diagnose(error)
    }
  }

  /** A browser that someone else started is only left. */
  async close(): Promise<void> {
    const { started } = this
    this.started = undefined
    const closed = started?.then(({ browser }) => browser.close()).catch(() => undefined)
    // One that is only being tried again is not waited for.
    if (closed && !this.outage) await within(CLOSE_TIMEOUT_MS, closed)
  }
}

/** A browser that has failed is tried again in the background, and gets a step only where no other is left. */
const choose = (members: ReadonlyArray<Member>): Member => {
  for (const member of members) if (member.outage && member.outage.until <= Date.now()) void member.start()
  const order = (a: Member, b: Member): number =>
    Number(a.outage !== undefined) - Number(b.outage !== undefined) || a.load - b.load || a.lastUsed - b.lastUsed
  return members.reduce((best, member) => (order(member, best) < 0 ? member : best))
}

const contextOnAny = async (
  members: ReadonlyArray<Member>,
  options: BrowserContextOptions,
): Promise<BrowserContext> => {
  const failures: Array<Diagnostic> = []
  for (const untried = new Set(members); untried.size > 0; ) {
    const member = choose([...untried])
    untried.delete(member)
    try {
      return await member.newContext(options)
    } catch (error) {
      if (!Diagnostic.is(error)) throw error
      failures.push(error)
    }
  }
  // A step starts again after a browser is lost, and so does the browser.
  const lost = failures.find(({ code }) => code.endsWith("browser_lost"))
  throw lost ?? unavailable(failures.map(({ message }) => message).join("\n"), failures[0]?.hint)
}

/** Hands out fresh contexts, each on the least busy browser of a pool. */
export interface Launcher {
  readonly proxy: BrowserContextOptions["proxy"]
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
    const proxy = outbound.proxy && forBrowser(outbound.proxy)
    const warnings: Array<DiagnosticData> = []
    const onDrop = ({ message }: Diagnostic): void => {
      if (given.length > 1)
        warnings.push({ code: "browser.dropped", message, hint: "The others do its work until it is back." })
    }
    const members = (given.length > 0 ? given : [undefined]).map(
      (each) => new Member(each, options.headed ?? false, onDrop),
    )
    yield* Effect.addFinalizer(() => Effect.promise(() => Promise.all(members.map((member) => member.close()))))
    return {
      proxy,
      warnings,
      endpoints: given.filter(isEndpoint),
      start: () => choose(members).start(),
      newContext: async ({ locale, timezone, viewport }, storageState) =>
        contextOnAny(members, {
          locale,
          timezoneId: timezoneId(timezone),
          viewport,
          // A service worker's requests belong to no page, so nothing could wait for them.
          serviceWorkers: "block",
          acceptDownloads: true,
          proxy,
          storageState,
        }),
    }
  })

export const layer = (options: Options): Layer.Layer<Launcher, never, Outbound> =>
  Layer.scoped(
    Launcher,
    Effect.flatMap(Outbound, (outbound) => make(options, outbound)),
  )
