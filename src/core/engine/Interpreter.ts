import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../domain/Diagnostic.js"
import { isList, isObject, isRecord, type Json, type JsonObject, mapValues, toJson } from "../domain/Json.js"
import * as Secret from "../domain/Secret.js"
import { quote } from "../domain/Text.js"
import { member, NOW } from "../flow/Cel.js"
import type { Compiled } from "../flow/Compile.js"
import { asText, embed, mentionsOf, render, renderText } from "../flow/Expression.js"
import {
  parseDelay,
  type Retry,
  type StepSpec,
  secretsOf,
  stepsOf,
  type UseSpec,
  type VerifySpec,
} from "../flow/FlowSpec.js"
import { resolveInputs } from "../flow/Inputs.js"
import { invoke } from "../tool/Call.js"
import {
  CurrentRun,
  type FlowOpening,
  type FlowSetting,
  type OnceKey,
  type Run,
  type StepOpening,
  type Verification,
} from "../tool/Run.js"
import { allows, child, type Shape, UNKNOWN } from "../tool/Shape.js"
import { looksBack } from "./LooksBack.js"

const DEFAULT_RETRY_DELAY = "1s"
const MAX_ITEMS = 100_000

/** A number or a boolean is written out where a Tool wants text. */
const fit = (value: Json, shape: Shape): Json => {
  if (typeof value !== "number" && typeof value !== "boolean") return value
  return !allows(shape, typeof value === "number" ? "number" : "boolean") && allows(shape, "string")
    ? `${value}`
    : value
}

/** By the names that a Flow has for them. */
type Secrets = Readonly<Record<string, Secret.SecretRef>>

/** A Tool's input. Secrets are taken from the FlowSpec alone, so that no computed value can become one. */
const inputFor = (template: Json, shape: Shape, secrets: Secrets, variables: object): unknown => {
  const under = (item: Json, key: string | number): unknown =>
    inputFor(item, child(shape, key) ?? UNKNOWN, secrets, variables)
  if (isList(template)) return template.map(under)
  if (isObject(template)) return mapValues(template, under)
  const [, secret] = Object.entries(secrets).find(([name]) => template === embed(member("input", name))) ?? []
  if (secret) return secret
  return fit(typeof template === "string" ? renderText(template, variables) : template, shape)
}

const wrongType = (key: string, wanted: string, value: Json): Diagnostic =>
  new Diagnostic({ code: "flow.expression_failed", message: `${key} must be ${wanted}, but it was ${quote(value)}.` })

const holds = (key: string, condition: Json, variables: object): boolean => {
  const value = render(condition, variables)
  if (typeof value !== "boolean") throw wrongType(key, "true or false", value)
  return value
}

const isWanted = (step: StepSpec, variables: object): boolean => holds("when", step.when ?? true, variables)

/** Null where the whole step is skipped: a `when` that does not look at `item` guards the list too. */
const itemsOf = (step: StepSpec, variables: object): ReadonlyArray<Json> | null => {
  const looksAtItem = mentionsOf(step.when ?? null).some(([root]) => root === "item" || root === "index")
  if (!looksAtItem && !isWanted(step, variables)) return null
  const items = render(step.each ?? null, variables)
  if (!isList(items) || items.length > MAX_ITEMS) throw wrongType("each", `a list of up to ${MAX_ITEMS} items`, items)
  return items
}

const withRetry = (run: Run, path: string, retry: Retry | undefined, work: Work<Json>, made = 1): Work<Json> =>
  Effect.catchAll(work, (failure) => {
    if (!retry || made >= retry.attempts) return Effect.fail(failure)
    const delay = Math.max(parseDelay(retry.delay ?? DEFAULT_RETRY_DELAY), failure.retryAfter ?? 0)
    return Effect.flatMap(run.awaitRetry(path, delay), (again) =>
      again ? withRetry(run, path, retry, work, made + 1) : Effect.fail(failure),
    )
  })

export const openingOf = (compiled: Compiled, input: JsonObject): FlowOpening => ({
  name: compiled.spec.name,
  spec: toJson(compiled.spec),
  input,
  tools: [...compiled.tools.values()],
  isRemembered: looksBack(compiled),
})

/** One Flow that is to be done: a Run's own, or one that a step uses. */
interface Frame extends FlowSetting {
  readonly run: Run
  readonly compiled: Compiled
  readonly input: JsonObject
  readonly secrets: Secrets
  /** Gets what its steps put into `memory`. */
  readonly remembered: Record<string, Json>
  /** Whether a step of `onFailure` has led here. */
  readonly isHandling?: boolean
}

/** What a step gives a Flow, as that Flow's inputs and secrets. */
const passedTo = ({ spec }: Compiled, given: unknown): Pick<Frame, "input" | "secrets"> => {
  const entries = Object.entries(isRecord(given) ? given : {})
  const secrets = entries.flatMap(([name, value]) => (Secret.isRef(value) ? [[name, value] as const] : []))
  try {
    const input = resolveInputs(spec, Object.fromEntries(entries.filter(([, value]) => !Secret.isRef(value))))
    return { input, secrets: Object.fromEntries(secrets) }
  } catch (error) {
    // Its hint is for a person who types the inputs.
    throw Diagnostic.is(error) ? new Diagnostic({ code: "tool.input_invalid", message: error.message }) : error
  }
}

const performFlow = (frame: Frame): Work<Json> => {
  const { run, compiled, input, secrets, prefix, previous, failures, now, isHandling } = frame
  const { spec, tools, flows } = compiled
  const steps: Record<string, Json> = Object.fromEntries(stepsOf(spec).map(({ id }) => [id, null]))
  const memory = { ...spec.memory, ...frame.memory }
  const seen = { input, steps, previous, memory, [NOW]: now, ...(isHandling && { error: null }) }

  const onceKey = (step: StepSpec, variables: object): OnceKey | undefined => {
    if (step.once === undefined) return undefined
    const key = render(step.once, variables)
    // All the items that lack a key would otherwise count as one, and be skipped in silence.
    if (key === null || key === "") throw wrongType("once", "a key", key)
    return { flow: spec.name, step: step.id, key }
  }

  /** Works out the input of a Tool or a Flow, and gives the way to call it. */
  const prepare = (use: UseSpec, variables: object): ((opening: Omit<StepOpening, "input">) => Work<Json>) => {
    const isHandling = "error" in variables
    const tool = tools.get(use.use)
    const givenTo = (shape: Shape): unknown => {
      const given = inputFor(use.with ?? {}, shape, secrets, variables)
      // A message may well name a secret by its placeholder.
      if (!isHandling && !tool?.onlyShows) Secret.refuseScrubbed(given, "its input", "passed on")
      return given
    }
    const used = flows.get(use.digest ?? "")
    if (used) {
      const given = givenTo(used.input)
      const inner = { ...frame, ...passedTo(used, given), compiled: used, isHandling }
      return (opening) =>
        run.step({ ...opening, input: toJson(given), flow: used.spec.name }, () =>
          performFlow({ ...inner, prefix: `${opening.path}/` }),
        )
    }
    if (!tool) throw new Error(`${use.use} was not compiled`)
    const input = givenTo(tool.contract.input)
    return (opening) => invoke({ ...opening, tool, input })
  }

  /** Its input is worked out before the commit, so that a mistake in it stops the step while nothing is done. */
  const verification = (verify: VerifySpec, retry: Retry | undefined, variables: object): Verification => {
    const call = prepare(verify, variables)
    const look: Verification["look"] = (path) =>
      Effect.gen(function* () {
        const seeing = { ...variables, result: yield* withRetry(run, path, retry, call({ path })) }
        if (!(yield* attempt(() => holds("done", verify.done, seeing)))) return undefined
        // The step is done, whatever becomes of this.
        const output = Effect.catchAll(
          attempt(() => render(verify.output ?? null, seeing)),
          (failure) => Effect.as(run.warn({ ...failure.toJSON(), step: path }), null),
        )
        return { output }
      })
    return { look, absentAfter: verify.absentAfter === undefined ? undefined : parseDelay(verify.absentAfter) }
  }

  const resultOf = (step: StepSpec, path: string, variables: object): Work<Json> =>
    Effect.gen(function* () {
      const { use, retry } = step
      if (use !== undefined) {
        const call = yield* attempt(() => prepare({ ...step, use }, variables))
        const once = yield* attempt(() => onceKey(step, variables))
        const verify = yield* attempt(() => step.verify && verification(step.verify, retry, variables))
        return yield* withRetry(run, path, retry, call({ path, once, verify }))
      }
      const compute = attempt(() => {
        if (step.fail === undefined) return render(step.transform ?? null, variables)
        throw new Diagnostic({ code: "flow.failed", message: asText(render(step.fail, variables)) })
      })
      return yield* run.step({ path, input: null }, () => compute)
    })

  const perform = (step: StepSpec, path: string, variables: object): Work<Json> =>
    Effect.gen(function* () {
      if (!(yield* attempt(() => isWanted(step, variables)))) return yield* Effect.as(run.skip(path), null)
      const result = yield* resultOf(step, path, variables)
      const values = yield* attempt(() => render(step.remember ?? {}, { ...variables, result }))
      for (const kept of [memory, frame.remembered]) Object.assign(kept, values)
      return result
    }).pipe(Effect.mapError((failure) => failure.within({ step: path })))

  const performEach = (step: StepSpec, path: string, variables: object): Work<Json> =>
    Effect.gen(function* () {
      const items = yield* Effect.mapError(
        attempt(() => itemsOf(step, variables)),
        (failure) => failure.within({ step: path }),
      )
      if (items === null) return yield* Effect.as(run.skip(path), null)
      return yield* Effect.forEach(items, (item, index) =>
        perform(step, `${path}[${index}]`, { ...variables, item, index }),
      )
    })

  const performAll = (list: ReadonlyArray<StepSpec>, variables: object): Work<void> =>
    Effect.gen(function* () {
      for (const step of list) {
        const performStep = step.each === undefined ? perform : performEach
        steps[step.id] = yield* performStep(step, `${prefix}${step.id}`, variables)
      }
    })

  /** The Flow fails with its own cause. A handler that fails too is a warning. */
  const handle = (failure: Diagnostic): Work<void> => {
    const { code, message, hint = null, step = null, op = null } = failure
    const error = { code, message, hint, step, op, consecutive: failures + 1 }
    return Effect.catchAll(performAll(spec.onFailure ?? [], { ...seen, error }), (second) =>
      // Its hint is left out: `resume --assume` would settle the step that failed, not this one.
      run.warn({ ...second.toJSON(), hint: undefined }),
    )
  }

  return performAll(spec.steps, seen).pipe(
    Effect.andThen(attempt(() => render(spec.output ?? {}, seen))),
    Effect.tapError(handle),
  )
}

/** Runs a compiled Flow on checked inputs. Whether that is live, a replay or a resume is up to the current Run. */
export const interpret = (compiled: Compiled, input: JsonObject): Work<Json> =>
  Effect.flatMap(CurrentRun, (run) => {
    const secrets = Object.fromEntries(secretsOf(compiled.spec).map((name) => [name, Secret.ref(name)]))
    const remembered = {}
    return run.flow({ ...openingOf(compiled, input), remembered }, (setting) =>
      performFlow({ ...setting, run, compiled, input, secrets, remembered }),
    )
  })
