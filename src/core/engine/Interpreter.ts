import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../domain/Diagnostic.js"
import { isList, isObject, type Json, type JsonObject, mapValues, toJson } from "../domain/Json.js"
import * as Secret from "../domain/Secret.js"
import { quote } from "../domain/Text.js"
import { member } from "../flow/Cel.js"
import type { Compiled } from "../flow/Compile.js"
import { asText, embed, mentionsOf, render, renderText } from "../flow/Expression.js"
import { parseDelay, type Retry, type StepSpec, secretsOf } from "../flow/FlowSpec.js"
import { invoke } from "../tool/Call.js"
import { CurrentRun, type FlowOpening, type OnceKey, type Recall, type Run } from "../tool/Run.js"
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

/** A Tool's input. Secrets are taken from the FlowSpec alone, so that no computed value can become one. */
const inputFor = (template: Json, shape: Shape, secrets: ReadonlyArray<string>, variables: object): unknown => {
  const under = (item: Json, key: string | number): unknown =>
    inputFor(item, child(shape, key) ?? UNKNOWN, secrets, variables)
  if (isList(template)) return template.map(under)
  if (isObject(template)) return mapValues(template, under)
  const secret = secrets.find((name) => template === embed(member("input", name)))
  if (secret !== undefined) return Secret.ref(secret)
  return fit(typeof template === "string" ? renderText(template, variables) : template, shape)
}

const wrongType = (key: string, wanted: string, value: Json): Diagnostic =>
  new Diagnostic({ code: "flow.expression_failed", message: `${key} must be ${wanted}, but it was ${quote(value)}.` })

const isWanted = (step: StepSpec, variables: object): boolean => {
  const when = render(step.when ?? true, variables)
  if (typeof when !== "boolean") throw wrongType("when", "true or false", when)
  return when
}

/** Null where the whole step is skipped: a `when` that does not look at `item` guards the list too. */
const itemsOf = (step: StepSpec, variables: object): ReadonlyArray<Json> | null => {
  const looksAtItem = mentionsOf(step.when ?? null).some(([root]) => root === "item")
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

export const openingOf = ({ spec, tools }: Compiled, input: JsonObject): FlowOpening => ({
  name: spec.name,
  spec: toJson(spec),
  input,
  tools: [...tools.values()],
  isRemembered: looksBack(spec),
})

/** Runs a compiled Flow on checked inputs. Whether that is live, a replay or a resume is up to the current Run. */
export const interpret = (compiled: Compiled, input: JsonObject): Work<Json> =>
  Effect.flatMap(CurrentRun, (run) => {
    const { spec, tools } = compiled
    const secrets = secretsOf(spec)
    const steps: Record<string, Json> = Object.fromEntries(
      [...spec.steps, ...(spec.onFailure ?? [])].map(({ id }) => [id, null]),
    )

    const onceKey = (step: StepSpec, variables: object): OnceKey | undefined => {
      if (step.once === undefined) return undefined
      const key = render(step.once, variables)
      // All the items that lack a key would otherwise count as one, and be skipped in silence.
      if (key === null || key === "") throw wrongType("once", "a key", key)
      return { flow: spec.name, step: step.id, key }
    }

    const perform = (step: StepSpec, path: string, variables: object): Work<Json> =>
      Effect.gen(function* () {
        if (!(yield* attempt(() => isWanted(step, variables)))) return yield* Effect.as(run.skip(path), null)
        const tool = tools.get(step.use ?? "")
        if (tool) {
          const input = yield* attempt(() => inputFor(step.with ?? {}, tool.contract.input, secrets, variables))
          // A handler's message may well name a secret by its placeholder.
          if (!("error" in variables)) yield* attempt(() => Secret.refuseScrubbed(input, "its input", "passed on"))
          const once = yield* attempt(() => onceKey(step, variables))
          return yield* withRetry(run, path, step.retry, invoke({ path, tool, input, once }))
        }
        const compute = attempt(() => {
          if (step.fail === undefined) return render(step.transform ?? null, variables)
          throw new Diagnostic({ code: "flow.failed", message: asText(render(step.fail, variables)) })
        })
        return yield* run.step({ path, input: null }, () => compute)
      }).pipe(Effect.mapError((failure) => failure.within({ step: path })))

    const performEach = (step: StepSpec, path: string, variables: object): Work<Json> =>
      Effect.gen(function* () {
        const items = yield* Effect.mapError(
          attempt(() => itemsOf(step, variables)),
          (failure) => failure.within({ step: path }),
        )
        if (items === null) return yield* Effect.as(run.skip(path), null)
        return yield* Effect.forEach(items, (item, index) => perform(step, `${path}[${index}]`, { ...variables, item }))
      })

    const performAll = (list: ReadonlyArray<StepSpec>, prefix: string, variables: object): Work<void> =>
      Effect.gen(function* () {
        for (const step of list) {
          const performStep = step.each === undefined ? perform : performEach
          steps[step.id] = yield* performStep(step, `${prefix}${step.id}`, variables)
        }
      })

    /** The Run fails with its own cause. A handler that fails too is a warning. */
    const handle = (failure: Diagnostic, prefix: string, { previous, failures }: Recall): Work<void> => {
      const { code, message, hint = null, step = null, op = null } = failure
      const error = { code, message, hint, step, op, consecutive: failures + 1 }
      return Effect.catchAll(performAll(spec.onFailure ?? [], prefix, { input, steps, previous, error }), (second) =>
        // Its hint is left out: `resume --assume` would settle the step that failed, not this one.
        run.warn({ ...second.toJSON(), hint: undefined }),
      )
    }

    return run.flow(openingOf(compiled, input), (prefix, recall) => {
      const variables = { input, steps, previous: recall.previous }
      return performAll(spec.steps, prefix, variables).pipe(
        Effect.andThen(attempt(() => render(spec.output ?? {}, variables))),
        Effect.tapError((failure) => handle(failure, prefix, recall)),
      )
    })
  })
