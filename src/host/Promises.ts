import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { BeforeCommit } from "../core/capability/Step.js"
import { Diagnostic, messageOf, type Work } from "../core/domain/Diagnostic.js"

/** Runs asynchronous code that throws Diagnostics. Anything else is one too, so that it is scrubbed like the rest. */
export const promised = <A>(body: (signal: AbortSignal) => Promise<A>): Work<A> =>
  Effect.tryPromise({
    try: body,
    catch: (error) =>
      Diagnostic.is(error) ? error : new Diagnostic({ code: "internal.error", message: messageOf(error) }),
  })

/** The way back: runs an Effect for code that works with promises, and throws its Diagnostic. */
export const toPromise = async <A>(effect: Work<A>, signal?: AbortSignal): Promise<A> =>
  Either.getOrThrowWith(await Effect.runPromise(Effect.either(effect), { signal }), (failure) => failure)

/** The current `BeforeCommit`, for code that works with promises. */
export const commitHook: Effect.Effect<() => Promise<void>> = Effect.map(BeforeCommit, (hook) => () => toPromise(hook))

export const TIMED_OUT: unique symbol = Symbol("timed out")

/** Waits for a promise, but no longer than `ms`. */
export const within = async <A>(ms: number, promise: Promise<A>): Promise<A | typeof TIMED_OUT> => {
  let timer: NodeJS.Timeout | undefined
  const limit = new Promise<typeof TIMED_OUT>((resolve) => {
    timer = setTimeout(resolve, ms, TIMED_OUT)
  })
  try {
    return await Promise.race([promise, limit])
  } finally {
    clearTimeout(timer)
  }
}
