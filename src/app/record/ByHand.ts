import { once } from "node:events"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Heading, type Recording, withoutEvidence } from "../../../packages-std/browser/authoring.js"
import { linesOf } from "../../authoring/capture/Show.js"
import type { MayCommit } from "../../authoring/draft/Handover.js"
import { canShowWindow, type Options as LauncherOptions } from "../../browser/launch/Launcher.js"
import { isWebAddress } from "../../core/domain/Address.js"
import { Diagnostic, usage, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { canonical } from "../../core/domain/Digest.js"
import { own, toJson } from "../../core/domain/Json.js"
import { isRef } from "../../core/domain/Secret.js"
import { fromValue, type Source } from "../../core/domain/Source.js"
import { quote } from "../../core/domain/Text.js"
import { asText } from "../../core/flow/Expression.js"
import { warn } from "../../core/tool/Call.js"
import { indented, writeWhole } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { commandsFor } from "../advice/Commands.js"
import type { Author } from "./Authoring.js"
import { captureIn, type Start } from "./Capture.js"
import { recordingFrom } from "./Continuation.js"
import { type Trial, tryOut } from "./Trial.js"

/** A person does the task in a window. */
export interface Person {
  /** Gives the signal by which they next say that they are done. Finish and the closing of the window say so too. */
  readonly finish: Effect.Effect<AbortSignal, never, Scope.Scope>
  readonly onOpen: () => void
  /** Gets what they did, an op in words for each. */
  readonly onDone: (ops: ReturnType<typeof linesOf>) => void
  /** Comes before the saved Recording is tried. */
  readonly onTrial?: (() => void) | undefined
  readonly skipsTrial?: boolean | undefined
}

/** The window opens at `url`. */
export interface ByHand extends Person {
  readonly url: string
}

/** The newest version of the Recording is played in the window first, up to the op before `at`. */
export interface GoingOn extends Person {
  readonly at: string
  readonly mayCommit: MayCommit
  /** Gets the Run too, if examples were taken from one. */
  readonly onPlay: (ops: number, runId: string | undefined) => void
}

export interface Made extends Pick<Heading, "examples"> {
  readonly recording: Recording
}

export const checkWindow = (option: string, launcher: LauncherOptions): void => {
  if (canShowWindow(launcher)) return
  throw usage(
    `record ${option} opens a browser window, and there is no display.`,
    "Write the task as a list of ops and record it with --ops FILE, or name a browser elsewhere with --browser ENDPOINT.",
  )
}

/** The op list that live capture starts from. Throws where it cannot start. */
export const firstOp = (url: string, launcher: LauncherOptions): Source => {
  if (!isWebAddress(url) && !url.includes("${{"))
    throw usage(
      `--url takes an http or https address, not ${quote(url)}.`,
      "Write it in full, such as https://shop.example/.",
    )
  if (isWebAddress(url) && /^(?!.*%7B%7B)./.test(new URL(url).password))
    throw usage("--url has a password in it.", "Write ${{ input.password }} in its place, and add --secret password.")
  checkWindow("--url", launcher)
  return fromValue([{ op: "navigate", url }])
}

export const byHand = (
  heading: Heading,
  start: Start,
  { finish, onOpen, onDone }: Person,
): Work<Made, Author | Scope.Scope> =>
  Effect.gen(function* () {
    const { folder: workspace } = yield* Workspace
    const sitting = Effect.gen(function* () {
      const signal = yield* finish
      // A second signal, while the page settles for the last time, must not throw the work away.
      const again = new AbortController()
      yield* promised(() => once(signal, "abort")).pipe(
        Effect.andThen(finish),
        Effect.andThen((second) => second.addEventListener("abort", () => again.abort())),
        Effect.forkScoped,
      )
      return { signal, onOpen, again: again.signal }
    })
    const take = yield* captureIn(heading, start, sitting)
    const { name } = heading.head
    const { ops } = take
    const former = "url" in start ? undefined : start.recording
    if (former ? canonical(toJson(ops)) === canonical(toJson(former.ops)) : ops.length === 1) {
      const message = former ? "no op was added or deleted." : "nothing was done after the page had opened."
      const idle = { code: "record.nothing_done", message } as const
      if (versionsOf(readIndex(workspace), name).length > 0)
        return yield* new Diagnostic({ ...idle, hint: `browser:${name} stays as it was.` })
      yield* warn(idle)
    }
    onDone(linesOf(ops))
    const recording = yield* Effect.mapError(recordingFrom(heading, take, former), (failure) =>
      keepOps(failure, { name, ops }, workspace),
    )
    return { recording, examples: { ...take.inputs, ...heading.examples } }
  })

/** The person's signal cuts it short. */
export const trialOf = ({ recording, examples }: Made, { finish, onTrial }: Person): Work<Trial, Author> =>
  Effect.gen(function* () {
    const [commands, signal] = yield* Effect.all([commandsFor("here"), finish])
    const inputs = Object.entries(examples).flatMap(([name, value]) =>
      value === undefined || isRef(value) || !own(recording.inputs, name)
        ? []
        : ["--input", `${name}=${asText(value)}`],
    )
    const howToGoOn = (op: number): string =>
      `Add what is missing before that op, or do it anew: ${commands.of("record", recording.name, "--continue", "--at", `${op}`, ...inputs)}`
    onTrial?.()
    const cutShort = Effect.as(
      promised(() => once(signal, "abort")),
      { status: "skipped", reason: "that was cut short" } as const,
    )
    return yield* Effect.raceFirst(tryOut(recording, { examples, howToGoOn }), cutShort)
  }).pipe(Effect.scoped)

/** Where the Recording could not be saved, the person's work is not lost with it. */
export const keepOps = (
  failure: Diagnostic,
  { name, ops }: Pick<Recording, "name" | "ops">,
  workspace: string,
): Diagnostic => {
  const file = `.browserflow/${name}.ops.json`
  const text = indented(withoutEvidence(ops))
  let hint = `What you did is in ${file}. To go on from it, mend it there, and record again with --ops ${file}.`
  try {
    writeWhole(join(workspace, file), text)
  } catch {
    // Most likely for the same reason as the Recording, which `failure` gives.
    hint = `What you did, to record with --ops:\n${text}`
  }
  return withHint(failure, [failure.hint, hint].filter(Boolean).join("\n"))
}
