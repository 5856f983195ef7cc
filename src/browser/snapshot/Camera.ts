import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Action, Read } from "../../core/capability/Browser.js"
import { CurrentStep, KeepSnapshot } from "../../core/capability/Step.js"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import type { Diagnostic, Work } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import { namesIn } from "../../core/domain/Secret.js"
import type { Moment } from "../../core/domain/Snapshot.js"
import type { Subject } from "../../page/snapshot/Copy.js"
import { frameFinderOf } from "../actions/Frames.js"
import type { Op } from "../Op.js"
import { Resources } from "./Resources.js"

interface Call {
  readonly request: Action | Read
  readonly keep: (snapshot: string) => Work<void>
  op?: Op
  before?: string | undefined
  failure?: Diagnostic
}

const onFound = new WeakMap<Op, () => Promise<void>>()

/** Called once an op has found its element. A click may leave the page, so a trace needs it as it is now. */
export const noteFound = (op: Op): Promise<void> | undefined => onFound.get(op)?.()

const pathTo = (finder: Finder): ReadonlyArray<Finder> => {
  const iframe = frameFinderOf(finder)
  return iframe ? [...pathTo(iframe), finder] : [finder]
}

const findersOf = (request: Action | Read): ReadonlyArray<Finder> => {
  if (request.op === "rows") return [request.each]
  if (request.op === "drag") return [request.target, request.to]
  if (request.op === "turn") return request.next === "scroll" ? [] : [request.next]
  return "target" in request && request.target ? [request.target] : []
}

const isRead = (request: Action | Read): boolean => request.op === "value" || request.op === "rows"

const subjectsOf = ({ request, op, failure }: Call, moment: Moment): ReadonlyArray<Subject> => {
  if (failure?.code === "tool.browser.page_error")
    return op?.session.guards.alarms.map(({ target }) => ({ path: pathTo(target), op: "failIf" })) ?? []
  // After an action, its locators may find something on the next page that it never touched.
  if (moment === "after" && !isRead(request) && request.op !== "waitFor") return []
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
  private owed: Call | undefined
  private resources: Resources | undefined

  constructor(private readonly trace: boolean) {}

  /** Runs a call, which must pass its Op through `enlist`. */
  watch<A>(request: Action | Read, run: (enlist: (op: Op) => Op) => Work<A>): Work<A> {
    return Effect.gen(this, function* () {
      this.isPrivate ||= request.op.startsWith("set") || namesIn(request).length > 0
      const keep = yield* KeepSnapshot
      if (!keep) return yield* run((op) => op)
      const call: Call = { request, keep }
      const result = yield* Effect.either(run((op) => this.enlist(call, op)))
      if (result._tag === "Left") call.failure = result.left
      // A program's own context outlasts its Journal.
      const canWait = !this.trace && (yield* CurrentStep).scope !== undefined
      this.owed = canWait ? call : undefined
      if (call.before) yield* Effect.ignore(keep(call.before))
      if (this.trace || (call.failure && !canWait)) yield* this.keep(call, call.failure ? "failure" : "after")
      return yield* result
    })
  }

  /** Call this with the step's result, before its context closes. */
  finish(exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> {
    return this.owed && Exit.isFailure(exit) && !Exit.isInterrupted(exit)
      ? this.keep(this.owed, "failure")
      : Effect.void
  }

  private enlist(call: Call, op: Op): Op {
    call.op = op
    this.resources ??= new Resources(op.session.context)
    if (this.trace && !isRead(call.request))
      onFound.set(op, async () => {
        onFound.delete(op)
        call.before = await this.take(call, "before")
        op.restart()
      })
    return op
  }

  private keep(call: Call, moment: Moment): Effect.Effect<void> {
    return Effect.tryPromise(() => this.take(call, moment)).pipe(
      Effect.flatMap((snapshot) => (snapshot ? call.keep(snapshot) : Effect.void)),
      Effect.ignore,
    )
  }

  private async take(call: Call, moment: Moment): Promise<string | undefined> {
    const session = call.op?.session
    const active = session?.tabs.active
    if (
      !active ||
      !this.resources ||
      hasCode(call.failure, "tool.browser.page_unresponsive", "tool.browser.page_crashed")
    )
      return undefined
    const { takeSnapshot } = await import("./Take.js")
    return takeSnapshot(active, this.resources, session.scrubber, {
      moment,
      subjects: subjectsOf(call, moment),
      nearMisses: hasCode(call.failure, ...LOCATOR_CODES),
      pictures: !this.isPrivate,
    })
  }
}
