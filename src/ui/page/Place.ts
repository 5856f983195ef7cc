import { currentRoute, pathOf } from "./Route.js"

/* Back, Forward and a reload return to the place that was left. The browser cannot, since a view fills in later. */

/** How long a view that has stopped changing is still held at its place. */
const SETTLE_MS = 1500
const GESTURES = ["wheel", "touchstart", "pointerdown", "keydown"]

interface Place {
  readonly y: number
  /** The link that had the focus, and its distance from the window's top. New lines above it do not move it. */
  readonly href?: string | null | undefined
  readonly top?: number | undefined
}

const here = (): Place => {
  const focused = document.activeElement?.closest("main a")
  return { y: scrollY, href: focused?.getAttribute("href"), top: focused?.getBoundingClientRect().top }
}

/** Goes there with each change of the view, until it rests or the reader takes over. */
const holdAt = ({ y, href, top = 0 }: Place, held: AbortController): void => {
  let timer: number | undefined
  const observer = new MutationObserver(() => go())
  const go = (): void => {
    const link = href ? document.querySelector<HTMLElement>(`main table a[href="${CSS.escape(href)}"]`) : null
    // This also scrolls a table that is in a box of its own.
    link?.focus()
    scrollTo(0, link ? scrollY + link.getBoundingClientRect().top - top : y)
    clearTimeout(timer)
    if (!document.querySelector(".loading")) timer = window.setTimeout(() => held.abort(), SETTLE_MS)
  }
  observer.observe(document.body, { subtree: true, childList: true })
  held.signal.addEventListener("abort", () => observer.disconnect())
  for (const gesture of GESTURES) addEventListener(gesture, () => held.abort(), { signal: held.signal })
  go()
}

export const keepPlaces = (): void => {
  history.scrollRestoration = "manual"
  const places = new Map<string, Place>()
  let [entry, path, held] = ["", "", new AbortController()]
  const arrive = (): void => {
    const left = path
    // The view that is being left is still drawn.
    places.set(entry, here())
    held.abort()
    held = new AbortController()
    entry = history.state?.entry ?? `${Math.random()}`
    path = pathOf(currentRoute().path)
    const place: Place | undefined = places.get(entry) ?? history.state?.place
    history.replaceState({ entry }, "")
    if (place) holdAt(place, held)
    else if (path !== left) scrollTo(0, 0)
  }
  arrive()
  addEventListener("hashchange", arrive)
  addEventListener("beforeunload", () => history.replaceState({ entry, place: here() }, ""))
}
