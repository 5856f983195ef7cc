import { intercept } from "../work/Intercept.js"

/* What the site's scripts listen to, and which events are of their making. */

const heard = new WeakMap<object, Set<string>>()

/** A framework's root listens to everything, which says nothing of any one event. */
const MOST_TYPES = 30

/** React keeps an element's handlers on it, under a key that differs from page to page. */
const hasReactHandler = (target: object, type: string): boolean => {
  const key = Object.keys(target).find((name) => name.startsWith("__reactProps"))
  const props: object = Object(key && Reflect.get(target, key))
  return Object.entries(props).some(([name, handler]) => handler && name.toLowerCase() === `on${type}`)
}

export const listensTo = (target: object, ...types: ReadonlyArray<string>): boolean => {
  const own = heard.get(target)
  return types.some(
    (type) =>
      (own?.has(type) && own.size < MOST_TYPES) || Reflect.get(target, `on${type}`) || hasReactHandler(target, type),
  )
}

/** On the event itself, since it may be sent with another frame's `dispatchEvent`. */
const SYNTHETIC = Symbol.for("browserflow.synthetic")

let scripted = 0

/**
 * Playwright and Puppeteer choose options and dates with synthetic events, but from a world of their own, where none
 * of these functions is watched. A site, in turn, can bring about trusted events.
 */
export const isFromPerson = (event: Event): boolean =>
  scripted === 0 && (event.isTrusted || (Object.isExtensible(event) && !(SYNTHETIC in event)))

const asScripted = (call: () => unknown): unknown => {
  scripted++
  try {
    return call()
  } finally {
    scripted--
  }
}

export const watchSite = (): void => {
  intercept(EventTarget.prototype, "addEventListener", (call, [type], self) => {
    const target = self ?? window
    heard.set(target, (heard.get(target) ?? new Set<string>()).add(`${type}`))
    return call()
  })
  intercept(EventTarget.prototype, "dispatchEvent", (call, [event]) => {
    Reflect.defineProperty(Object(event), SYNTHETIC, {})
    return call()
  })
  intercept(HTMLElement.prototype, "focus", asScripted)
  intercept(HTMLElement.prototype, "click", asScripted)
  intercept(Document.prototype, "execCommand", asScripted)
}
