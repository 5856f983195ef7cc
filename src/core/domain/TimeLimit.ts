import { createContext, Script } from "node:vm"
import * as Predicate from "effect/Predicate"

export const TIME_LIMIT_MS = 2000

const call = new Script("body()")
let sandbox: { body?: () => unknown } | undefined

/** Runs synchronous code that users or sites can make run away, such as a pattern. Only the VM can interrupt that. */
export const withinTimeLimit = <A>(body: () => A, whenOver: () => Error): A => {
  sandbox ??= createContext({})
  sandbox.body = body
  try {
    return call.runInContext(sandbox, { timeout: TIME_LIMIT_MS })
  } catch (error) {
    throw Predicate.hasProperty(error, "code") && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? whenOver() : error
  }
}
