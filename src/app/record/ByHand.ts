import { once } from "node:events"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import {
  type Prepared,
  type Recording,
  recordPrepared,
  withoutEvidence,
} from "../../../packages-std/browser/authoring.js"
import { linesOf } from "../../authoring/capture/Show.js"
import { canShowWindow, type Options as LauncherOptions } from "../../browser/launch/Launcher.js"
import { isWebAddress } from "../../core/domain/Address.js"
import { Diagnostic, usage, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { fromValue, type Source } from "../../core/domain/Source.js"
import { quote } from "../../core/domain/Text.js"
import { warn } from "../../core/tool/Call.js"
import { indented, writeWhole } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Author } from "./Authoring.js"
import { captureIn } from "./Capture.js"
import { logInToRecord } from "./Login.js"

/** A person does the task, in a window that opens at `url`. */
export interface ByHand {
  readonly url: string
  /** Gives the signal by which they next say that they are done. Finish and the closing of the window say so too. */
  readonly finish: Effect.Effect<AbortSignal, never, Scope.Scope>
  readonly onOpen: () => void
  /** Gets what they did, an op in words for each. */
  readonly onDone: (ops: ReturnType<typeof linesOf>) => void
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
  if (!canShowWindow(launcher)) {
    throw usage(
      "record --url opens a browser window, and there is no display.",
      "Write the task as a list of ops and record it with --ops FILE, or name a browser elsewhere with --browser ENDPOINT.",
    )
  }
  return fromValue([{ op: "navigate", url }])
}

export const byHand = (prepared: Prepared, { finish, onOpen, onDone }: ByHand): Work<Recording, Author | Scope.Scope> =>
  Effect.gen(function* () {
    const { folder: workspace } = yield* Workspace
    yield* logInToRecord(prepared)
    const signal = yield* finish
    // A second signal, while the page settles for the last time, must not throw the work away.
    const again = new AbortController()
    yield* promised(() => once(signal, "abort")).pipe(
      Effect.andThen(finish),
      Effect.andThen((second) => second.addEventListener("abort", () => again.abort())),
      Effect.forkScoped,
    )
    const take = yield* captureIn(prepared, { signal, onOpen }, again.signal)
    const { name } = prepared.head
    const { ops } = take
    if (ops.length === 1) {
      const idle = { code: "record.nothing_done", message: "nothing was done after the page had opened." } as const
      if (versionsOf(readIndex(workspace), name).length > 0)
        return yield* new Diagnostic({ ...idle, hint: `browser:${name} stays as it was.` })
      yield* warn(idle)
    }
    onDone(linesOf(ops))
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
  const text = indented(withoutEvidence(ops))
  let hint = `What you did is in ${file}. To go on from it, mend it there, and record again with --ops ${file} in place of --url.`
  try {
    writeWhole(join(workspace, file), text)
  } catch {
    // Most likely for the same reason as the Recording, which `failure` gives.
    hint = `What you did, to record with --ops:\n${text}`
  }
  return withHint(failure, [failure.hint, hint].filter(Boolean).join("\n"))
}
