import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { CurrentStep } from "../capability/Step.js"
import type { Code } from "../domain/Codes.js"
import { Diagnostic, type DiagnosticData, type Work } from "../domain/Diagnostic.js"
import { canonical, digestOf } from "../domain/Digest.js"
import { difference, formatPath, type Json, toJson } from "../domain/Json.js"
import { quote } from "../domain/Text.js"
import { nameOf } from "../tool/Ref.js"
import { childPath, lookPath, type Question, type Run, type Verification } from "../tool/Run.js"
import { IN_DOUBT, leftOpen, notDone, showEffect } from "./Doubt.js"
import { type Entry, type Event, stamp } from "./Entry.js"
import { earlierRoundsIn, type History, hasSucceeded, looksOf, type PastCall, type PastStep } from "./History.js"

interface Result {
  readonly output?: Json | undefined
  readonly diagnostic?: DiagnosticData | undefined
}

const settle = ({ output = null, diagnostic }: Result): Work<Json> =>
  diagnostic ? Effect.fail(new Diagnostic(diagnostic)) : Effect.succeed(output)

const showChange = (what: string, before: Json | undefined, after: Json | undefined): string | undefined => {
  const change = difference(before, after)
  if (!change) return undefined
  const place = change.path.length > 0 ? ` at ${formatPath(change.path)}` : ""
  // Two long texts are shown from where they part.
  const [a, b] = [change.before, change.after]
  const common =
    typeof a === "string" && typeof b === "string" ? a.split("").findIndex((char, index) => char !== b[index]) : 0
  const from = Math.max(0, (common < 0 ? `${a}`.length : common) - 60)
  const show = (value: Json | undefined): string => quote(from > 0 ? `…${`${value}`.slice(from)}` : value, 160)
  return `${what} differs${place}.\nJournal:  ${show(a)}\nNow:      ${show(b)}`
}

const showResult = ({ diagnostic }: Result): string => (diagnostic ? `failed with ${diagnostic.code}` : "succeeded")

const compareResults = (before: Result, after: Result): string | undefined =>
  before.diagnostic?.code === after.diagnostic?.code
    ? showChange("its output", before.output, after.output)
    : `in the Journal it ${showResult(before)}, and now it ${showResult(after)}${after.diagnostic ? `: ${after.diagnostic.message}` : "."}`

export interface Options {
  readonly history: History
  /** The Flow is meant to differ. It may compute other values and leave effects out, but still not ask for new ones. */
  readonly edited?: boolean | undefined
  readonly observe?: ((entry: Entry) => void) | undefined
}

export interface Replaying {
  readonly run: Run
  /** Call it when the program has succeeded: it fails where the Journal has steps that were left out. */
  readonly finish: Work<void>
}

/** A Run that executes the Tools' code again, and answers its calls from the latest attempt at each step. */
export const replaying = ({ history, edited = false, observe }: Options): Replaying => {
  const visited = new Set<string>([""])
  /** By step, the calls that are yet to be asked for again, the next one last. */
  const open = new Map<PastStep | undefined, { readonly calls: Array<PastCall>; readonly overlap: boolean }>()
  let flows = 0
  /** Kept, so that no Tool and no onFailure can catch it and carry on. */
  let stopped: Diagnostic | undefined

  const note = (event: Event): Work<void> => Effect.sync(() => observe?.(stamp(event)))
  const stop = (code: Code, step: string, message: string, hint: string): Work<never> =>
    Effect.suspend(() => {
      stopped ??= new Diagnostic({ code, step: step || undefined, message, hint })
      return Effect.fail(stopped)
    })
  const diverge = (step: string, message: string): Work<never> =>
    stop(
      "replay.diverged",
      step,
      message,
      `The Flow or a Tool has changed. Run it live: browserflow replay ${run.id} --rerun`,
    )
  const runOut = (step: string): Work<never> =>
    stop(
      "replay.incomplete",
      step,
      "the Journal ends here, because the Run did not finish.",
      `Finish it: browserflow resume ${run.id}`,
    )
  // A Rider that takes over a Run ends it where a step was cut off in a commit.
  const wasCutOff =
    history.end === undefined || history.end.status === "interrupted" || history.end.diagnostic?.code === IN_DOUBT
  const unanswered = (step: PastStep | undefined): NonNullable<ReturnType<typeof open.get>> => {
    const { calls = [] } = step ?? {}
    const left = open.get(step) ?? { calls: calls.toReversed(), overlap: calls.some(({ overlaps }) => overlaps) }
    open.set(step, left)
    return left
  }

  const leftOut = (step: string, message: string): Work<void> =>
    edited ? run.warn({ code: "replay.left_out", step, message }) : diverge(step, message)

  /** Fails unless the step did all that it did before, with the same result. */
  const compare = (path: string, past: PastStep | undefined, result: Result): Work<void> => {
    if (stopped) return Effect.fail(stopped)
    const unused = unanswered(past).calls.at(-1)
    const change = past?.end && (past.start?.tool || !edited) ? compareResults(past.end, result) : undefined
    if (unused && !result.diagnostic) return leftOut(path, `it no longer does this: ${showEffect(unused.intent)}.`)
    return change && !edited ? diverge(path, change) : Effect.void
  }

  /** Only the last look counts, since the site had changed if it differed from those before. */
  const lookAgain = (path: string, past: PastStep, { look }: Verification, result: Result): Work<Json> =>
    Effect.gen(function* () {
      const { attempt = 1 } = past.start ?? {}
      const looked = yield* Effect.either(look(lookPath(path, Math.max(1, looksOf(past)))))
      if (stopped) return yield* stopped
      if (Either.isLeft(looked)) return yield* leftOpen(run.id, past, looked.left)
      if (!looked.right && hasSucceeded(past) && !edited) return yield* diverge(path, "its verify no longer finds it.")
      if (!looked.right) return yield* past.verdict === "absent" ? notDone(past) : leftOpen(run.id, past)
      yield* note({ kind: "step.verdict", step: path, attempt, verdict: "done" })
      return result.diagnostic || past.end?.unrun ? yield* looked.right.output : (result.output ?? null)
    })

  const run: Run = {
    id: history.start?.runId ?? "",
    flow: ({ name }, body) =>
      Effect.gen(function* () {
        const past = history.flows[flows++]
        const output = yield* Effect.mapError(body(history.settingOf(name, flows)), (failure) => stopped ?? failure)
        const change =
          edited || past?.output === undefined ? undefined : showChange("the Flow's output", past.output, output)
        return change ? yield* diverge("", change) : output
      }),
    pathFor: (parent, name, input) => {
      const candidates = [...(history.steps.get(parent)?.children ?? [])].filter(
        (path) => !visited.has(path) && nameOf(history.steps.get(path)?.start?.tool ?? "") === name,
      )
      const path =
        candidates.find((path) => canonical(history.steps.get(path)?.start?.input) === canonical(input)) ??
        candidates[0] ??
        childPath(parent, `${name}#new`)
      visited.add(path)
      return path
    },
    step: ({ path: step, tool, flow, input, verify }, body) =>
      Effect.gen(function* () {
        if (stopped) return yield* stopped
        const past = history.steps.get(step)
        const attempt = past?.start?.attempt ?? 1
        const [ref, digest] = [tool?.contract.ref, tool?.contract.provenance.source_digest]
        visited.add(step)
        if (!past && !edited)
          return yield* wasCutOff ? runOut(step) : diverge(step, "this step did not run in the Journal.")
        if (!edited && past?.start?.digest !== digest) {
          return yield* diverge(
            step,
            `its Tool differs.\nJournal:  ${past?.start?.tool} ${past?.start?.digest}\nNow:      ${ref} ${digest}`,
          )
        }
        yield* note({ kind: "step.start", step, attempt, input, tool: ref, digest, flow, verify: verify && true })
        const unrun = past?.end?.unrun
        const result: Result =
          past?.end && unrun
            ? past.end
            : Either.match(yield* Effect.either(body(attempt)), {
                onLeft: (failure) => ({ diagnostic: failure.toJSON() }),
                onRight: (output) => ({ output }),
              })
        if (!unrun) yield* compare(step, past, result)
        yield* note({ kind: "step.end", step, attempt, output: result.output, diagnostic: result.diagnostic, unrun })
        const wasLookedFor = !result.diagnostic || past?.commits.length || past?.verdict === "absent"
        return yield* verify && past && (unrun ? unrun === "verified" : wasLookedFor)
          ? lookAgain(step, past, verify, result)
          : settle(result)
      }),
    skip: (step) => note({ kind: "step.skip", step }),
    round: (_, body) => body,
    earlierRounds: earlierRoundsIn(history),
    ask: <A>({ kind: effect, request: asked }: Question): Work<A> =>
      Effect.flatMap(CurrentStep, ({ path }) => {
        const past = history.steps.get(path)
        const request = toJson(asked)
        const digest = digestOf(request)
        const { calls: waiting, overlap } = unanswered(past)
        const call = (overlap ? waiting : waiting.slice(-1)).findLast(
          ({ intent }) => intent.effect === effect && intent.digest === digest,
        )
        const isUnfinished = wasCutOff && !past?.end
        if (!call) {
          const doing = showEffect({ effect, request })
          const expected = waiting.at(-1)?.intent
          if (!expected)
            return isUnfinished
              ? runOut(path)
              : diverge(path, `it now does this, which the Journal does not have: ${doing}.`)
          const change =
            expected.effect === effect &&
            showChange(`call ${expected.call} (${showEffect(expected)})`, expected.request, request)
          return diverge(
            path,
            change || `call ${expected.call} differs.\nJournal:  ${showEffect(expected)}\nNow:      ${doing}`,
          )
        }
        waiting.splice(waiting.lastIndexOf(call), 1)
        // A call without an outcome, in a step that ended, lost a race or met a time-out. It will do so again.
        if (!call.outcome) return isUnfinished ? runOut(path) : Effect.never
        // The same question gave this answer, which had the type that is wanted now.
        return settle(call.outcome) as Work<A>
      }),
    awaitRetry: () => Effect.succeed(false),
    warn: (diagnostic) => (stopped ? Effect.void : note({ kind: "warning", diagnostic })),
  }

  const finish = Effect.suspend(() => {
    // A program that was told of a divergence and succeeded all the same is a test of just that.
    if (stopped) return Effect.void
    // The handlers of a failure that a resume then mended are in the Journal, and rightly do not run now.
    const omitted = [...history.steps].filter(
      ([path, step]) =>
        !visited.has(path) &&
        step.calls.length > 0 &&
        hasSucceeded(step) &&
        history.isOutermost(path) &&
        !history.ownersOf(path).some(({ end }) => end?.unrun) &&
        !history.isHandler(step),
    )
    return Effect.forEach(omitted, ([path]) => leftOut(path, "this step ran in the Journal, and does not now."), {
      discard: true,
    })
  })

  return { run, finish }
}
