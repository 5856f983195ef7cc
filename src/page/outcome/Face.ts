import { collapse } from "../../core/domain/Text.js"
import { isVisible } from "../query/Dom.js"

/** What kind of page this is, as far as a quick look tells. */
export interface Face {
  readonly title: string
  readonly heading: string
  /** All that it says, where that is little. */
  readonly text: string | undefined
  readonly links: number
  readonly hasPassword: boolean
  /** As the first step of a sign-in has. */
  readonly asksWho: boolean
  readonly hasCaptcha: boolean
  /** Its landmarks, and the first buttons of its content. */
  readonly marks: ReadonlyArray<string>
  readonly wasRedirected: boolean
}

const LANDMARKS = ["header", "nav", "main", "footer", "table"]
const MOST_BUTTONS = 3
/** A page with more is no stand-in for another. */
const MOST_ELEMENTS = 1500
const MAX_TEXT_LENGTH = 2000

const shown = (selector: string, most: number): ReadonlyArray<HTMLElement> => {
  const found: Array<HTMLElement> = []
  for (const element of document.querySelectorAll<HTMLElement>(selector))
    if (isVisible(element) && found.push(element) === most) break
  return found
}

const textOf = (element: HTMLElement | undefined): string =>
  // biome-ignore lint/performance/useDomNodeTextContent: the text as shown is what is wanted
  collapse(element instanceof HTMLInputElement ? element.value : (element?.innerText ?? ""))

export const face = (): Face => {
  const isSmall = document.getElementsByTagName("*").length <= MOST_ELEMENTS
  const text = isSmall ? textOf(document.body ?? undefined) : undefined
  const buttons = shown(":is(button, [type=submit]):not(:is(header, nav, footer, dialog, tr, li) *)", MOST_BUTTONS)
  const [arrival] = performance.getEntriesByType("navigation")
  return {
    title: document.title,
    heading: textOf(shown("h1", 1)[0] ?? shown("h2", 1)[0]),
    text: text !== undefined && text.length <= MAX_TEXT_LENGTH ? text : undefined,
    links: document.links.length,
    hasPassword: shown("input[type=password]", 1).length > 0,
    asksWho: shown("input:is([type=email], [autocomplete~=username], [name*=user i], [name*=email i])", 1).length > 0,
    hasCaptcha:
      shown("iframe[src*=captcha i], iframe[title*=challenge i], [class*=captcha i], [id*=captcha i]", 1).length > 0,
    marks: [
      ...LANDMARKS.filter((tag) => document.querySelector(tag)),
      ...buttons.map((each) => `button ${textOf(each)}`),
    ],
    wasRedirected: arrival instanceof PerformanceNavigationTiming && arrival.redirectCount > 0,
  }
}
