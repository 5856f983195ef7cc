import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import {
  type Done,
  type Hooks,
  joinRequests,
  type Operation,
  observing,
  type Pass,
  type Position,
  passOf,
  plainTexts,
  type RecordedOp,
  type Recording,
  type Take,
  takeOf,
  type Values,
  Walker,
} from "../../../packages-std/browser/authoring.js"
import type { Call } from "../../browser/Call.js"
import type { LiveBrowser } from "../../browser/LiveBrowser.js"
import { learning } from "../../browser/mode/Learning.js"
import type { Mode } from "../../browser/mode/Mode.js"
import { playing } from "../../browser/mode/Proving.js"
import type { Session } from "../../browser/Session.js"
import type { Timed } from "../../core/capability/Browser.js"
import { CurrentStep } from "../../core/capability/Step.js"
import type { Work } from "../../core/domain/Diagnostic.js"

export interface Setting {
  readonly browser: LiveBrowser
  readonly input: Values["input"]
  readonly page: Recording["page"]
  /** Of the Recording that it goes on with. */
  readonly requests?: Recording["requests"] | undefined
  /** Comes before each context is opened. */
  readonly logIn: Work<void>
  /** Gets each context before its first op. */
  readonly equip?: ((call: Call) => Promise<void>) | undefined
}

/** Comes before an op whose `when` holds, and may refuse it. */
export type Check = (operation: RecordedOp, position: Position) => Work<void>

/** One browser context, and what has been done in it. */
interface Context {
  readonly scope: Scope.CloseableScope
  readonly walker: Walker
  readonly learning: Mode
  session?: Session
  ops: ReadonlyArray<RecordedOp>
  done: Array<Done>
  /** How many of the ops, from the first, were played. */
  played: number
}

const newContext = ({ browser, input }: Setting): Effect.Effect<Context> =>
  Effect.map(Scope.make(), (scope) => {
    return { scope, walker: new Walker(browser, input), learning: learning(), ops: [], done: [], played: 0 }
  })

/** A live page, with the ops that have led to it. Each was either played from a Recording or is being recorded. */
export class Draft {
  private constructor(
    private readonly setting: Setting,
    private context: Context,
  ) {}

  /** It has a browser context of its own, until the scope ends. */
  static open(setting: Setting): Work<Draft, Scope.Scope> {
    return Effect.acquireRelease(
      Effect.map(newContext(setting), (context) => new Draft(setting, context)),
      (draft) => Scope.close(draft.context.scope, Exit.void),
    ).pipe(Effect.tap((draft) => draft.start()))
  }

  private start(): Work<void> {
    const { browser, input, page, requests, logIn, equip } = this.setting
    return logIn.pipe(
      Effect.andThen(
        browser.act({ op: "configure", page, requests, observe: true, known: { inputs: plainTexts(input) } }),
      ),
      Effect.andThen(
        browser.reach({}, async (call) => {
          this.context.session = call.session
          await equip?.(call)
        }),
      ),
      (work) => this.inContext(work),
    )
  }

  get ops(): ReadonlyArray<RecordedOp> {
    return this.context.ops
  }

  /** For what only looks. Anything that acts goes through `reach`. */
  get session(): Session {
    const { session } = this.context
    if (!session) throw new Error("the Draft has no page yet")
    return session
  }

  get values(): Values {
    return this.context.walker.values
  }

  /** Each doing of an op, nested ones too. */
  get done(): ReadonlyArray<Done> {
    return this.context.done
  }

  /** Whatever this does with the Browser is done on the Draft's page. */
  inContext<A, R>(work: Work<A, R>): Work<A, R> {
    return Effect.suspend(() =>
      Effect.provideService(work, CurrentStep, { ...CurrentStep.defaultValue(), scope: this.context.scope }),
    )
  }

  reach<A>(body: (call: Call) => Promise<A>, timed: Timed = {}): Work<A> {
    return this.inContext(this.setting.browser.reach(timed, body))
  }

  private setMode(mode: Mode): Work<void> {
    return this.reach(async ({ session }) => {
      session.mode = mode
    })
  }

  /** Where one of them fails, none is kept. Gives the number of the op at which a hook stopped. */
  private add(ops: ReadonlyArray<RecordedOp>, hooks: Partial<Hooks>): Work<string | undefined> {
    const { context } = this
    const { length } = context.ops
    context.ops = [...context.ops, ...ops]
    const walk = this.inContext(context.walker.goOn(context.ops, length, hooks))
    return Effect.onError(walk, () => Effect.sync(() => this.keep(length)))
  }

  /** Does ops of a Recording as a Run does them. They keep their evidence, and come before any that is recorded. */
  play(ops: ReadonlyArray<RecordedOp>, hooks: Partial<Hooks> = {}): Work<string | undefined> {
    return Effect.suspend(() => {
      const { context } = this
      const { around = (operation, _, play) => play(operation) } = hooks
      const noting: Hooks["around"] = (operation, position, play) =>
        around(operation, position, (own) =>
          Effect.tap(play(own), ({ observed }) => {
            context.done.push({ number: position.number, sightings: [], observed, isPlayed: true })
          }),
        )
      context.played += ops.length
      return this.setMode(playing).pipe(
        Effect.andThen(() => this.add(ops, { ...hooks, around: noting })),
        Effect.ensuring(Effect.ignore(this.setMode(context.learning))),
      )
    })
  }

  /** Does ops, and gathers their evidence. A dry run stops at the first that is marked as a commit. */
  do(ops: ReadonlyArray<Operation>, { dryRun = false, check }: { dryRun?: boolean; check?: Check } = {}): Work<void> {
    return Effect.suspend(() => {
      const { around, proofOf } = observing(this.setting.browser, this.context.done, dryRun)
      const checked: Hooks["around"] = (operation, position, play) =>
        around(operation, position, (own) => Effect.andThen(check?.(own, position) ?? Effect.void, () => play(own)))
      return Effect.asVoid(this.add(ops, { around: checked, proofOf }))
    })
  }

  /** Forgets all but the first ops. The page stays as it is. */
  keep(count: number): void {
    const { context } = this
    context.ops = context.ops.slice(0, count)
    context.done = context.done.filter(({ number }) => Number.parseInt(number, 10) <= count)
    context.played = Math.min(context.played, count)
  }

  /** Does the ops so far again, in a fresh context. Where that fails, the Draft stays as it was. */
  redo(hooks: Partial<Hooks>, check: Check): Work<void> {
    return Effect.gen(this, function* () {
      const old = this.context
      const fresh = yield* newContext(this.setting)
      this.context = fresh
      yield* this.start().pipe(
        Effect.andThen(this.play(old.ops.slice(0, old.played), hooks)),
        Effect.andThen(this.do(old.ops.slice(old.played), { check })),
        Effect.onExit((exit) => {
          if (Exit.isFailure(exit)) this.context = old
          return Scope.close((Exit.isFailure(exit) ? fresh : old).scope, Exit.void)
        }),
      )
    })
  }

  /** All that was seen of the ops so far. */
  get pass(): Work<Pass> {
    return Effect.suspend(() => this.inContext(passOf(this.setting.browser, this.ops, this.context.done, this.values)))
  }

  /** The ops with their evidence, followed by `later` ones of a Recording as they are. */
  take(later: ReadonlyArray<RecordedOp> = []): Work<Take> {
    return Effect.flatMap(this.pass, (pass) => this.takeOf([...this.ops, ...later], pass))
  }

  /** The same for ops that someone else has seen done on this page. */
  takeOf(ops: ReadonlyArray<RecordedOp>, pass: Pass): Work<Take> {
    const { requests: known } = this.setting
    return Effect.map(takeOf(ops, [pass]), (take) => {
      if (!known) return take
      const requests = joinRequests([known, take.requests])
      // Runs take `aside` to mean that the requests of all ops were sorted.
      return { ...take, requests: { ...requests, aside: known.aside && requests.aside } }
    })
  }
}
