import { RUNTIME } from "../Protocol.js"
import type { Runtime } from "../Runtime.js"
import type { Envelope, Message, Settings, View } from "./Protocol.js"

declare const BROWSERFLOW_CAPTURE: Settings
/** Runs this whole script again. */
declare const BROWSERFLOW_START: () => void

const { binding, token } = BROWSERFLOW_CAPTURE

export const { examples } = BROWSERFLOW_CAPTURE

/** The runtime is a script of its own, which has started before this one. */
export const runtime: Runtime = Reflect.get(window, Symbol.for(RUNTIME))

export const DOCUMENT = crypto.getRandomValues(new Uint32Array(2)).join("-")

const deliver: (envelope: Envelope) => Promise<View | undefined> = Reflect.get(window, binding)

const own = document
const STARTED = Symbol.for("browserflow.capture")
Reflect.set(own, STARTED, true)

// A new window's first page takes over the `window` of the blank one before it, and the browser may not run this again.
for (const type of ["load", "pointerover", "focusin"])
  addEventListener(type, () => STARTED in document || BROWSERFLOW_START(), true)

/** The message is out of the page by the time this returns, so a navigation cannot lose it. */
export const send = (message: Message): Promise<View | undefined> =>
  document === own
    ? deliver({ token, document: DOCUMENT, origin: self.origin, message }).catch(() => undefined)
    : new Promise(() => undefined)

/** Not `setTimeout`, which the runtime would take for work of the site's. */
export const after = (ms: number, task: () => unknown): void =>
  AbortSignal.timeout(ms).addEventListener("abort", () => task())

const listeners: Array<readonly [string, (event: Event) => void]> = []

/** On the window, in the capturing phase and before any script of the site: nothing hears an event sooner. */
export const listen = <Type extends keyof WindowEventMap>(
  types: Type | ReadonlyArray<Type>,
  listener: (event: WindowEventMap[Type]) => unknown,
): void => {
  // The browser gives each type of event its own class.
  const hear = (event: Event): unknown => document === own && listener(event as WindowEventMap[Type])
  for (const type of typeof types === "string" ? [types] : types) listeners.push([type, hear])
}

/** The browser's own, so that these are not taken for the site's listeners. */
const addListener = EventTarget.prototype.addEventListener

export const listenOnce = (target: EventTarget, type: string, listener: (event: Event) => void): void =>
  addListener.call(target, type, listener, { capture: true, once: true })

/** It can be called again, as it must be after `document.open()`. */
export const startListening = (): void => {
  for (const [type, listener] of listeners) addListener.call(window, type, listener, true)
}

export const elementOf = (event: Event): Element | undefined =>
  event.composedPath().find((node) => node instanceof Element)
