import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Action, Read } from "../../core/capability/Browser.js"
import { CurrentStep, KeepSnapshot } from "../../core/capability/Step.js"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import type { Diagnostic, Work } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import { namesIn } from "../../core/domain/Secret.js"
import type { Moment, Snapshot } from "../../core/domain/Snapshot.js"
import type { Subject } from "../../page/snapshot/Copy.js"
import { frameFinderOf } from "../actions/Frames.js"
import type { Call } from "../Call.js"
import { Resources } from "./Resources.js"

interface Watched {
  readonly request: Action | Read
  readonly keep: (snapshot: string) => Work<void>
  call?: Call
  before?: string | undefined
  failure?: Diagnostic
}

const pathTo = (finder: Finder): ReadonlyArray<Finder> => {
  const iframe = frameFinderOf(finder)
  return iframe ? [...pathTo(iframe), finder] : [finder]
}

const findersOf = (request: Action | Read): ReadonlyArray<Finder> => {
  if (request.op === "rows") return [request.each]
  if (request.op === "choose") return request.targets
  if (request.op === "enterRow") return [request.row]
  if (request.op === "drag") return [request.target, request.to]
  if (request.op === "turn") return request.next === "scroll" ? [] : [request.next]
  return "target" in request && request.target ? [request.target] : []
}

const isRead = (request: Action | Read): boolean => request.op === "value" || request.op === "rows"

const subjectsOf = ({ request, call, failure }: Watched, moment: Moment): ReadonlyArray<Subject> => {
  if (failure?.code === "tool.browser.page_error")
    return call?.session.guards.alarms.map(({ target }) => ({ path: pathTo(target), op: "failIf" })) ?? []
  // After an action, its locators may find something on the next page that it never touched.
  if (moment === "after" && !isRead(request) && !/^(waitFor|choose|enterRow)$/.test(request.op)) return []
  const fields = request.op === "rows" ? request.fields : undefined
  return findersOf(request).map((finder) => ({ path: pathTo(finder), op: request.op, fields }))
}

/**
 * Takes the snapshots of one browser context. Without a trace it takes one, when the step has failed and just before the
 * context closes. So it also sees a page whose text the Pack could not parse, and a missing optional element costs nothing.
 */
export class Camera {
  /** Set once the context holds a secret or a login. Pixels cannot be scrubbed, so from then on none are kept. */
  isPrivate = false
  /** The latest call, unless it has its last snapshot. */
  private owed: Watched | undefined
  private resources: Resources | undefined

  constructor(private readonly trace: boolean) {}

  /** Runs a call, which must pass its Call through `enlist`. */
  watch<A>(request: Action | Read, run: (enlist: (call: Call) => Call) => Work<A>): Work<A> {
    return Effect.gen(this, function* () {
      this.isPrivate ||= request.op.startsWith("set") || namesIn(request).length > 0
      const keep = yield* KeepSnapshot
      if (!keep) return yield* run((call) => call)
      const watched: Watched = { request, keep }
      const result = yield* Effect.either(run((call) => this.enlist(watched, call)))
      if (result._tag === "Left") watched.failure = result.left
      // A program's own context outlasts its Journal.
      const canWait = !this.trace && (yield* CurrentStep).scope !== undefined
      this.owed = canWait ? watched : undefined
      if (watched.before) yield* Effect.ignore(keep(watched.before))
      if (this.trace || (watched.failure && !canWait)) yield* this.keep(watched, watched.failure ? "failure" : "after")
      return yield* result
    })
  }

  /** Call this with the step's result, before its context closes. */
  finish(exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> {
    return this.owed && Exit.isFailure(exit) && !Exit.isInterrupted(exit)
      ? this.keep(this.owed, "failure")
      : Effect.void
  }

  /** The page as it is now, with a repair's candidates marked. */
  async showCandidates(call: Call, root: Finder, candidates: ReadonlyArray<number>): Promise<Snapshot | undefined> {
    const { tabs, context, scrubber } = call.session
    if (!tabs.active) return undefined
    const { takeSnapshot } = await import("./Take.js")
    const text = await takeSnapshot(tabs.active, this.resources ?? new Resources(context), scrubber, {
      moment: "failure",
      subjects: [{ path: pathTo(root), op: "none", candidates }],
      nearMisses: false,
      pictures: !this.isPrivate,
    })
    return text === undefined ? undefined : JSON.parse(text)
  }

  private enlist(watched: Watched, call: Call): Call {
    watched.call = call
    this.resources ??= new Resources(call.session.context)
    if (this.trace && !isRead(watched.request))
      call.onFound = async () => {
        call.onFound = undefined
        watched.before = await this.take(watched, "before")
        call.restart()
      }
    return call
  }

  private keep(watched: Watched, moment: Moment): Effect.Effect<void> {
    return Effect.tryPromise(() => this.take(watched, moment)).pipe(
      Effect.flatMap((snapshot) => (snapshot ? watched.keep(snapshot) : Effect.void)),
      Effect.ignore,
    )
  }

  private async take(watched: Watched, moment: Moment): Promise<string | undefined> {
    const session = watched.call?.session
    const active = session?.tabs.active
    const isBroken = hasCode(watched.failure, "tool.browser.page_unresponsive", "tool.browser.page_crashed")
    if (!active || !this.resources || isBroken) return undefined
    const { takeSnapshot } = await import("./Take.js")
    return takeSnapshot(active, this.resources, session.scrubber, {
      moment,
      subjects: subjectsOf(watched, moment),
      // The Pack, and not the Browser, fails where no case shows.
      nearMisses:
        hasCode(watched.failure, ...LOCATOR_CODES) || (moment === "failure" && watched.request.op === "choose"),
      pictures: !this.isPrivate,
    })
  }
}
