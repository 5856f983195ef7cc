import { RUNTIME } from "../Protocol.js"
import type { Runtime } from "../Runtime.js"

/** The runtime is a script of its own, which has started before this one. */
export const runtime: Runtime = Reflect.get(window, Symbol.for(RUNTIME))
