import * as Cause from "effect/Cause"
import type * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { type Capability, type Requirements, type Services, TAGS } from "../capability/Capability.js"
import { BeforeCommit, CurrentStep } from "../capability/Step.js"
import { attempt, Diagnostic, type DiagnosticData, messageOf } from "../domain/Diagnostic.js"
import { sha256 } from "../domain/Digest.js"
import { type Json, own, toJson } from "../domain/Json.js"
import * as Secret from "../domain/Secret.js"
import * as Catalog from "./Catalog.js"
import type { Contract } from "./Contract.js"
import { nameOf } from "./Ref.js"
import { CurrentRun, type Run, type StepOpening } from "./Run.js"
import type { Implementation, Tool } from "./Tool.js"

/** Besides its capabilities, a Tool keeps only what it needs to call other Tools. */
const BOOKKEEPING = [CurrentRun, CurrentStep, BeforeCommit, Catalog.CurrentCatalog]

const denied = (message: string): Diagnostic =>
  new Diagnostic({
    code: "tool.capability_denied",
    message,
    hint: "Declare it in the capabilities of the Tool and of its Pack.",
  })

/** Types say what a Tool may use, but `Effect.serviceOption` slips past types. So the context is narrowed as well. */
const gated = (tool: Implementation, input: unknown): Effect.Effect<Json, unknown> =>
  Effect.contextWithEffect((context: Context.Context<never>) => {
    const { ref, capabilities } = tool.contract
    const absent = capabilities.find((name) => !context.unsafeMap.has(TAGS[name].key))
    if (absent) return Effect.fail(denied(`${ref} needs "${absent}", which its caller does not have.`))
    const keys = new Set<string>([...BOOKKEEPING, ...capabilities.map((name) => TAGS[name])].map(({ key }) => key))
    const narrowed = Context.unsafeMake<Requirements>(new Map([...context.unsafeMap].filter(([key]) => keys.has(key))))
    const services = capabilities.map((name) => [name, narrowed.unsafeMap.get(TAGS[name].key)])
    // It holds the declared services alone, and the Tool's own type admits no others.
    const ctx: Services = Object.fromEntries(services)
    return Effect.mapInputContext(
      Effect.suspend(() => tool.run(input, ctx)),
      (_: Context.Context<never>) => narrowed,
    )
  })

const diagnose = ({ ref, capabilities }: Contract, error: unknown): Diagnostic => {
  if (Diagnostic.is(error)) return new Diagnostic(error.toJSON())
  const message = messageOf(Cause.isUnknownException(error) ? error.error : error) || JSON.stringify(error)
  const wanted = Object.entries(TAGS).find(([, tag]) => message.startsWith(`Service not found: ${tag.key}`))
  if (wanted) return denied(`${ref} used "${wanted[0]}", which its contract does not declare.`)
  const hint =
    error instanceof TypeError
      ? `Its ctx has only what it declares: ${capabilities.join(", ") || "nothing"}.`
      : undefined
  return new Diagnostic({ code: "tool.failed", message: `${ref} failed: ${message}`, hint })
}

/** Effect's clock and random numbers are effects too: the one is journaled, the other seeded by the step. */
const repeatable =
  (run: Run, seed: string) =>
  <A, E>(effect: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.clockWith((clock) => {
      const now = Effect.sync(() => clock.unsafeCurrentTimeMillis())
      const currentTimeMillis = Effect.orDie(run.ask({ kind: "clock.now", request: null }, now))
      const currentTimeNanos = Effect.map(currentTimeMillis, (ms) => BigInt(ms) * 1_000_000n)
      const journaled: Clock.Clock = Object.assign(Object.create(clock), { currentTimeMillis, currentTimeNanos })
      return effect.pipe(Effect.withClock(journaled), Effect.withRandom(Random.make(seed)))
    })

interface Invocation extends Pick<StepOpening, "path" | "once" | "verify"> {
  readonly tool: Implementation
  readonly input: unknown
}

const attemptCall = ({ path, tool, input, once, verify }: Invocation): Effect.Effect<Json, Diagnostic> =>
  Effect.gen(function* () {
    const run = yield* CurrentRun
    const caller = yield* CurrentStep
    const passed = tool.contract.capabilities.includes("secrets") ? Secret.namesIn(input) : []
    const secrets = new Set(passed.filter((name) => caller.secrets?.has(name) ?? true))
    return yield* run.step({ path, tool, input: toJson(input), once, verify }, (attempt) =>
      Effect.scopedWith((scope) =>
        gated(tool, input).pipe(
          repeatable(run, `${run.id} ${path}`),
          Effect.provideService(CurrentStep, { path, attempt, scope, secrets }),
        ),
      ).pipe(
        Effect.catchAllCause((cause) =>
          Cause.isInterruptedOnly(cause)
            ? Effect.failCause(Cause.stripFailures(cause))
            : Effect.fail(diagnose(tool.contract, Cause.squash(cause)).within({ step: path })),
        ),
      ),
    )
  })

/** The failures that need not come again, and how often a step starts again after each. */
const RESTARTS: Readonly<Record<string, number>> = {
  "tool.browser.browser_lost": 3,
  "login.expired": 1,
  "run.step.not_done": 1,
}

/** Calls a Tool as a step of the current Run. It starts again where its browser, its login or its commit came to nothing. */
export const invoke = (invocation: Invocation, met: ReadonlyArray<string> = []): Effect.Effect<Json, Diagnostic> =>
  Effect.catchAll(attemptCall(invocation), (failure) =>
    Effect.gen(function* () {
      const { code, step } = failure
      const mayRestart =
        step === invocation.path && met.filter((each) => each === code).length < (own(RESTARTS, code) ?? 0)
      const isRestarted = mayRestart && (yield* (yield* CurrentRun).awaitRetry(invocation.path, 0))
      return yield* isRestarted ? invoke(invocation, [...met, code]) : failure
    }),
  )

/** Runs a Tool. The Effect requires exactly the capabilities that the Tool declares. */
export const call = <Input, Output, C extends Capability>(
  tool: Tool<Input, Output, C>,
  input: NoInfer<Input>,
): Effect.Effect<Output, Diagnostic, Requirements<C>> =>
  Effect.gen(function* () {
    const catalog = yield* Catalog.CurrentCatalog
    const implementation = tool.implementation ?? (yield* attempt(() => Catalog.find(catalog, tool.ref)))
    const path = (yield* CurrentRun).pathFor((yield* CurrentStep).path, nameOf(tool.ref), toJson(input))
    // The Tool has encoded it with its own output schema.
    return (yield* invoke({ path, tool: implementation, input })) as Output
  })

/** Adds a warning to the Run. */
export const warn = (warning: DiagnosticData): Effect.Effect<void, Diagnostic> =>
  Effect.gen(function* () {
    const { path } = yield* CurrentStep
    yield* (yield* CurrentRun).warn({ ...(path && { step: path }), ...warning })
  })

/** A key that is the same for every attempt at the current step of this Run, and for no other. */
export const idempotencyKey: Effect.Effect<string> = Effect.gen(function* () {
  return sha256(`${(yield* CurrentRun).id} ${(yield* CurrentStep).path}`).slice(0, 32)
})
