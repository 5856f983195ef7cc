import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { say } from "./Terminal.js"

const STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const

/** `npx` passes on a signal that the terminal has sent to the whole group already. */
const ECHO_MS = 250

/** The fields that name what a signal has cut off, for the JSON document. */
export const unfinished: object = {}

/** Says how to go on with a Run or a batch. */
export const interrupted = (fields: object, command: string): void => {
  Object.assign(unfinished, fields)
  say(`\nInterrupted. Finish it with: ${command}`)
}

let finishing: AbortController | undefined

/**
 * For a command that a signal is the way to finish. While the scope lasts, the first signal aborts this instead of
 * interrupting the command.
 */
export const finishSignal: Effect.Effect<AbortSignal, never, Scope.Scope> = Effect.acquireRelease(
  Effect.sync(() => {
    finishing = new AbortController()
    return finishing.signal
  }),
  () =>
    Effect.sync(() => {
      finishing = undefined
    }),
)

/** `interrupt` gets the exit status that the signal calls for. */
export const onSignal = (interrupt: (status: number) => void): void => {
  for (const [signal, status] of Object.entries(STATUSES)) {
    let deafUntil = 0
    process.on(signal, () => {
      if (performance.now() < deafUntil) return
      deafUntil = performance.now() + ECHO_MS
      if (finishing?.signal.aborted === false) finishing.abort()
      else interrupt(status)
    })
  }
}
