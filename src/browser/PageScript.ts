import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import type { Frame, Locator, Selectors } from "playwright-core"
import { RUNTIME } from "../page/Protocol.js"
import type { Slot } from "../page/query/Aim.js"
import type { Runtime } from "../page/Runtime.js"

const sources = new Map<string, string>()

/** The bundle of `page/`, or of a folder in it. */
export const pageScript = (name = "runtime"): string => {
  const source = sources.get(name) ?? readFileSync(createRequire(import.meta.url).resolve(`#page/${name}`), "utf8")
  sources.set(name, source)
  return source
}

/**
 * A bundle that has `page/capture/Link.ts` in it, which reads these settings and may start the script again. A pop-up's
 * document may get it twice, and runs it once.
 */
export const linkedScript = (name: string, settings: object): string => {
  const mark = `Symbol.for("${RUNTIME}.has.${name}")`
  const once = `"use strict"; if (${mark} in document) return; document[${mark}] = true;`
  return `((BROWSERFLOW_CAPTURE) => (function BROWSERFLOW_START() {${once}${pageScript(name)}})())(${JSON.stringify(settings)})`
}

/** Playwright sends this function's text to the page, so it can use nothing from this file. */
const engine = (): object => {
  const queryAll = (_: Node, selector: string): ReadonlyArray<Element> => {
    const [key = "", slot = ""] = selector.split(" ")
    const runtime: Runtime | undefined = Reflect.get(window, Symbol.for(key))
    const element = runtime?.surfaceAt(slot)
    return element ? [element] : []
  }
  return { queryAll, query: (root: Node, selector: string) => queryAll(root, selector)[0] ?? null }
}

let registered: Promise<void> | undefined

/** Once for the process: Playwright lets two calls at the same time both through, and then gives no context ever again. */
export const registerEngine = (selectors: Selectors): Promise<void> => {
  registered ??= selectors.register(RUNTIME, engine).catch((error: unknown) => {
    // By another copy of this module, as the command and a user's file each have.
    if (!/already registered/.test(`${error}`)) throw error
  })
  return registered
}

/** The element that was last aimed at. The page checks it again at the moment of the action. */
export const aimed = (frame: Frame, slot: Slot): Locator => frame.locator(`${RUNTIME}=${RUNTIME} ${slot}`)

export type Method = keyof Runtime
export type Answer<M extends Method> = Awaited<ReturnType<Runtime[M]>>

interface Call {
  readonly key: string
  readonly method: string
  readonly args: Array<unknown>
}

/** Gives undefined in a document that has no runtime, such as the browser's own error page. */
export const callPage = <M extends Method>(
  frame: Frame,
  method: M,
  args: Parameters<Runtime[M]>,
): Promise<Answer<M> | undefined> =>
  frame.evaluate<Answer<M> | undefined, Call>(
    (call) => Reflect.get(window, Symbol.for(call.key))?.[call.method](...call.args),
    { key: RUNTIME, method, args: [...args] },
  )
