import { lineOf } from "../query/Dom.js"
import { nextTurn } from "./Activity.js"
import { intercept } from "./Intercept.js"

/* A page may fill an element in only once it is in view. */

/** What the page's own observers wait to see, until we have shown it to them. */
const awaited = new WeakSet<Element>()
let isAnyAwaited = false
let hearsScrolling = false

export const watchView = (): void => {
  intercept(IntersectionObserver.prototype, "observe", (call, [element]) => {
    isAnyAwaited = true
    if (element instanceof Element) awaited.add(element)
    return call()
  })
  intercept(EventTarget.prototype, "addEventListener", (call, [type]) => {
    hearsScrolling ||= type === "scroll"
    return call()
  })
}

const isInView = (element: Element): boolean => {
  const { top, bottom, left, right } = element.getBoundingClientRect()
  return bottom > 0 && top < innerHeight - Math.min(bottom - top, innerHeight / 2) && right > 0 && left < innerWidth
}

const LAZY_PICTURE = "img:is([data-src], [data-original], [data-lazy-src])"

const shown = new WeakSet<Element>()

/** In a list, only what is itself observed, or a picture that keeps its address aside, is worth scrolling to. */
export const isLazy = (element: Element, isInList: boolean): boolean => {
  if (shown.has(element)) return false
  const hasListener = hearsScrolling || window.onscroll !== null
  if (hasListener && (!isInList || element.matches(`${LAZY_PICTURE}, :has(${LAZY_PICTURE})`))) return true
  return (
    isAnyAwaited &&
    [...lineOf(element).slice(0, isInList ? 3 : undefined), ...element.querySelectorAll("*")].some((each) =>
      awaited.has(each),
    )
  )
}

/** Brings into view what may be waiting for that. Says whether the page may have something to do about it. */
export const reveal = async (elements: ReadonlyArray<Element>, isInList: boolean): Promise<boolean> => {
  const lazy = elements.filter((element) => isLazy(element, isInList))
  let hasMoved = false
  for (const element of lazy) {
    shown.add(element)
    if (!element.isConnected || isInView(element)) continue
    element.scrollIntoView({ block: isInList ? "start" : "center", behavior: "instant" })
    hasMoved = true
    // An observer hears of a scroll one frame later.
    await nextTurn()
    await nextTurn()
  }
  if (!hasMoved && lazy.length > 0 && isAnyAwaited) await nextTurn()
  return hasMoved || (lazy.length > 0 && isAnyAwaited)
}
