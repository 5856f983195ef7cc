import { Console } from "node:console"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import { scrubEverywhere } from "../app/Secrets.js"
import { hasCode } from "../core/domain/Codes.js"
import { Diagnostic, type DiagnosticData, messageOf } from "../core/domain/Diagnostic.js"
import { type Result, show } from "./Command.js"
import { dispatch } from "./Dispatch.js"
import { onSignal, unfinished } from "./Signals.js"

/** What went wrong although the command line and the files were right. */
const NOT_USAGE = [
  "tool.browser.*",
  "browser.*",
  "batch.*",
  "repair.*",
  "inspect.*",
  "store.*",
  "login.*",
  "internal.*",
  "doctor.*",
  "replay.*",
  "net.*",
  "tool.failed",
  "file.unwritable",
  "run.busy",
  "draft.commit_declined",
  "draft.origin_denied",
  "record.nothing_done",
  "record.input_unused",
  "secret.origin_denied",
  "secret.invalid",
] as const

const statusOf = ({ diagnostic, runId }: Result["document"]): number =>
  !diagnostic ? 0 : runId !== undefined || hasCode(diagnostic, ...NOT_USAGE) ? 1 : 2

const diagnosticOf = (cause: Cause.Cause<Diagnostic>): DiagnosticData => {
  if (Cause.isInterruptedOnly(cause)) return { code: "run.interrupted", message: "stopped by a signal." }
  const error = Cause.squash(cause)
  if (Diagnostic.is(error)) return error.toJSON()
  return {
    code: "internal.error",
    message: messageOf(error),
    hint: "This is a fault of browserflow. Please report it, with the command that led to it.",
  }
}

const flush = (stream: NodeJS.WriteStream): Promise<unknown> => new Promise((resolve) => stream.write("", resolve))

export const main = async (args: ReadonlyArray<string>): Promise<never> => {
  // What a user's own code logs must not end up in the result.
  globalThis.console = new Console(process.stderr)
  // The reader of a pipe may leave early, as `head` does.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined)

  let signalled: number | undefined
  const fiber = Effect.runFork(dispatch(args))
  onSignal((status) => {
    // A second signal does not wait for the first. Playwright kills its browser on the way out.
    if (signalled !== undefined) process.exit(signalled)
    signalled = status
    Effect.runFork(Fiber.interrupt(fiber))
  })
  // A custom Tool may throw where no Effect catches it, or wait for what can never come.
  let stray: Diagnostic | undefined
  const abandon = (reason: string): void => {
    stray ??= new Diagnostic({ code: "tool.failed", message: reason })
    Effect.runFork(Fiber.interrupt(fiber))
  }
  process.on("uncaughtException", (error) =>
    abandon(`an error was thrown outside any Effect: ${scrubEverywhere(messageOf(error))}`),
  )
  process.on("beforeExit", () => abandon("it waits for something that nothing can bring about any more."))

  const ended = await Effect.runPromise(Fiber.await(fiber))
  const exit = stray ? Exit.fail(stray) : ended
  const result: Result = Exit.getOrElse(exit, (cause) => ({
    document: { status: "failed", diagnostic: diagnosticOf(cause), ...unfinished },
  }))

  if (!result.wasShown) show(result, args.includes("--json"), signalled !== undefined)
  await Promise.all([flush(process.stdout), flush(process.stderr)])
  return process.exit(signalled ?? statusOf(result.document))
}
