import type { Frame } from "playwright-core"
import { failure, isTransient } from "../browser/Failures.js"
import { TIMED_OUT, within } from "../host/Promises.js"

const ANSWER_MS = 60_000

/** Calls the script that a document keeps under this key. Gives undefined where that is going away, or has yet to come. */
export const asking =
  <Script extends Record<keyof Script, (...args: never) => unknown>>(key: string) =>
  async <M extends keyof Script & string>(
    frame: Frame | undefined,
    method: M,
    ...args: Parameters<Script[M]>
  ): Promise<ReturnType<Script[M]> | undefined> => {
    if (!frame) return undefined
    const asked = frame
      .evaluate<ReturnType<Script[M]> | undefined, readonly [string, string, string]>(
        ([symbol, name, json]) => Reflect.get(window, Symbol.for(symbol))?.[name](...JSON.parse(json)),
        [key, method, JSON.stringify(args)],
      )
      .catch((error: unknown) => (isTransient(error) ? undefined : Promise.reject(error)))
    const answer = await within(ANSWER_MS, asked)
    if (answer === TIMED_OUT) throw failure("page_unresponsive", `${frame.url()} did not answer when it was looked at.`)
    return answer
  }
