import { once } from "node:events"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Prepared, type Recording, recordPrepared } from "../../../packages-std/browser/authoring.js"
import type { LiveWorld } from "../../app/World.js"
import { showOpWithInputs } from "../../authoring/capture/Show.js"
import { canShowWindow } from "../../browser/launch/Launcher.js"
import { isWebAddress } from "../../core/domain/Address.js"
import { Diagnostic, usage, withHint } from "../../core/domain/Diagnostic.js"
import { fromValue, type Source } from "../../core/domain/Source.js"
import { quote } from "../../core/domain/Text.js"
import { warn } from "../../core/tool/Call.js"
import { indented, writeWhole } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { finishSignal } from "../Signals.js"
import { say } from "../Terminal.js"
import { logInToRecord } from "./Login.js"

interface Flags {
  readonly offline: boolean
  readonly "dry-run": boolean
  readonly browser: ReadonlyArray<string>
}

/** The op list that live capture starts from. Throws where it cannot start. */
export const firstOp = (url: string, flags: Flags): Source => {
  if (flags.offline || flags["dry-run"])
    throw usage(
      `--${flags.offline ? "offline" : "dry-run"} goes only with --ops: what you do in the window is really done.`,
    )
  if (!isWebAddress(url) && !url.includes("${{"))
    throw usage(
      `--url takes an http or https address, not ${quote(url)}.`,
      "Write it in full, such as https://shop.example/.",
    )
  if (isWebAddress(url) && /^(?!.*%7B%7B)./.test(new URL(url).password))
    throw usage("--url has a password in it.", "Write ${{ input.password }} in its place, and add --secret password.")
  if (!canShowWindow(flags)) {
    throw usage(
      "record --url opens a browser window, and there is no display.",
      "Write the task as a list of ops and record it with --ops FILE, or name a browser elsewhere with --browser ENDPOINT.",
    )
  }
  return fromValue([{ op: "navigate", url }])
}

/** Records what a person does, until Finish, the closing of the window or a signal. */
export const byHand = (
  prepared: Prepared,
  world: LiveWorld,
  workspace: string,
): Effect.Effect<Recording, Diagnostic, Scope.Scope> =>
  Effect.gen(function* () {
    const { captureIn } = yield* promised(() => import("../../app/record/Capture.js"))
    const onOpen = (): void => say("Do the task in the browser. Finish, closing the window and Ctrl-C all save it.")
    yield* logInToRecord(world, prepared)
    const signal = yield* finishSignal
    // A second Ctrl-C, while the page settles for the last time, must not throw the work away.
    const again = new AbortController()
    yield* promised(() => once(signal, "abort")).pipe(
      Effect.andThen(finishSignal),
      Effect.andThen((second) => second.addEventListener("abort", () => again.abort())),
      Effect.forkScoped,
    )
    const take = yield* captureIn(world, workspace, { signal, onOpen }, again.signal)(prepared)
    const { name } = prepared.head
    const { ops } = take
    if (ops.length === 1) {
      const idle = { code: "record.nothing_done", message: "nothing was done after the page had opened." }
      if (versionsOf(readIndex(workspace), name).length > 0)
        return yield* new Diagnostic({ ...idle, hint: `browser:${name} stays as it was.` })
      yield* warn(idle)
    }
    say(ops.map((operation, index) => `${`${index + 1}`.padStart(3)}  ${showOpWithInputs(operation)}`).join("\n"))
    return yield* recordPrepared(prepared, () => Effect.succeed(take)).pipe(
      Effect.mapError((failure) => keepOps(failure, { name, ops }, workspace)),
    )
  })

/** Where the Recording could not be saved, the person's work is not lost with it. */
export const keepOps = (
  failure: Diagnostic,
  { name, ops }: Pick<Recording, "name" | "ops">,
  workspace: string,
): Diagnostic => {
  const file = `.browserflow/${name}.ops.json`
  const text = indented(ops.map(({ recorded: _, ...operation }) => operation))
  let hint = `What you did is in ${file}. To go on from it, mend it there, and record again with --ops ${file} in place of --url.`
  try {
    writeWhole(join(workspace, file), text)
  } catch {
    hint = `What you did, to record with --ops:\n${text}`
  }
  return withHint(failure, [failure.hint, hint].filter(Boolean).join("\n"))
}
