import { splitSelector } from "../query/Css.js"
import { childrenOf, contains, isVisible, lineOf } from "../query/Dom.js"
import { addedBy, flushChanges, observe, onChange } from "./Changes.js"
import { controlAt } from "./Controls.js"
import { host } from "./Host.js"
import { after, elementOf, listen } from "./Link.js"
import { listensTo } from "./Site.js"

/* Which hover, if any, an element owes it to that it shows. */

export interface Menu {
  readonly content: Element
  /** What the pointer was on when it opened. */
  readonly opener: Element
}

const TRAIL_LENGTH = 200
const OPENING_MS = 700
/** Elements, around the pointer. Looking at more on every move would make a large page sluggish. */
const MOST_WATCHED = 2000

/** Where the pointer has been, latest first. */
const trail: Array<Element> = []

export const foreignRules = new CSSStyleSheet()

const reveals = ({ display, visibility, pointerEvents, maxHeight, left }: CSSStyleDeclaration): boolean =>
  (display !== "" && display !== "none") ||
  visibility === "visible" ||
  /^(auto|all)$/.test(pointerEvents) ||
  maxHeight !== "" ||
  /^(auto|0px|100%)$/.test(left)

function* revealingSelectors(owner: CSSStyleSheet | CSSGroupingRule | null, outer = ""): Generator<string> {
  let rules: Iterable<CSSRule> = []
  try {
    rules = owner?.cssRules ?? []
  } catch {
    // It is another origin's, and among the foreign rules.
  }
  for (const rule of rules) {
    if (rule instanceof CSSImportRule) yield* revealingSelectors(rule.styleSheet)
    else if (rule instanceof CSSStyleRule) {
      const selector = outer ? rule.selectorText.replaceAll("&", outer) : rule.selectorText
      if (selector.includes(":hover") && reveals(rule.style))
        yield* splitSelector(selector, /,/).filter((part) => part.includes(":hover"))
      if (rule.cssRules.length > 0)
        yield* revealingSelectors(rule, selector.includes(",") ? `:is(${selector})` : selector)
    } else if (
      rule instanceof CSSGroupingRule &&
      !(rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches)
    )
      yield* revealingSelectors(rule, outer)
  }
}

const matches = (element: Element, selector: string): boolean =>
  CSS.supports(`selector(${selector})`) && element.matches(selector)

/** `li:hover > ul`, `a:hover + ul`, or as Tailwind writes it, `.menu:is(:where(.group):hover *)`. */
const menuByStyle = (content: Element, selector: string): Menu | undefined => {
  const [, nested] = /:is\((:where\(.*?\)):hover [^)]*\)/.exec(selector) ?? []
  const [, hovered = nested] = (!nested && /^(.*):hover[^\s]*\s/.exec(selector.trim())) || []
  const atRest = (text: string): string => text.replaceAll(":hover", ":where(*)")
  if (!hovered || !matches(content, atRest(selector))) return undefined
  const trigger = lineOf(content)
    .flatMap((box) => [box.previousElementSibling, box.parentElement].flatMap((near) => near ?? []))
    .find((near) => matches(near, atRest(hovered)))
  if (!trigger) return undefined
  const isOpener = (element: Element): boolean => contains(trigger, element) && !contains(content, element)
  const visited = trail.filter(isOpener)
  const opener = visited.find((element) => !contains(element, content)) ?? visited[0]
  return opener && { content, opener: controlAt(opener) }
}

const openedByScript = new WeakMap<Element, Element>()

/** A hover that the site listens to, and what did not show before it. */
let entry: { readonly opener: Element; readonly hidden: Set<Element> } | undefined

const hiddenIn = (element: Element, found = new Set<Element>()): Set<Element> => {
  for (const child of childrenOf(element)) {
    if (child === host) continue
    if (child.checkVisibility({ visibilityProperty: true }) || isVisible(child)) hiddenIn(child, found)
    else found.add(child)
  }
  return found
}

const noteOpened = (opener: Element, hidden: ReadonlySet<Element>): void => {
  const near = lineOf(opener).slice(0, 4)
  const floats = (box: Element): boolean => /absolute|fixed/.test(getComputedStyle(box).position)
  for (const element of hidden) {
    if (!element.isConnected || !isVisible(element)) continue
    // What arrives elsewhere on the page meanwhile is no menu.
    if ([element, ...childrenOf(element)].some(floats) || near.includes(element.parentElement ?? element))
      openedByScript.set(element, opener)
  }
}

const endEntry = (): void => {
  flushChanges()
  if (entry) noteOpened(entry.opener, entry.hidden)
  entry = undefined
}

const enter = (element: Element, from: EventTarget | null): void => {
  const entered = lineOf(element).filter((box) => !(from instanceof Element && contains(box, from)))
  const isAwaited = entered.some((box) => listensTo(box, "mouseenter", "pointerenter", "mouseover", "pointerover"))
  const isDelegated = [...lineOf(element), document].some((box) => listensTo(box, "mouseover", "pointerover"))
  if (!isAwaited && (!isDelegated || (entry && contains(entry.opener, element)))) return
  endEntry()
  const around = lineOf(element).findLast((box) => box.getElementsByTagName("*").length <= MOST_WATCHED)
  const own = { opener: controlAt(element), hidden: around ? hiddenIn(around) : new Set<Element>() }
  entry = own
  after(isAwaited || own.opener.hasAttribute("aria-haspopup") ? OPENING_MS : 0, () => entry === own && endEntry())
}

export const watchMenus = (): void => {
  onChange((records) => {
    if (entry) for (const element of addedBy(records)) entry.hidden.add(element)
  })
  listen("pointerover", (event) => {
    const element = elementOf(event)
    if (!event.isTrusted || !element) return
    observe(element.getRootNode())
    trail.unshift(element)
    trail.length = Math.min(trail.length, TRAIL_LENGTH)
    enter(element, event.relatedTarget)
  })
  // What opens from here on is the answer to this, and not to the hover.
  listen(["pointerdown", "keydown"], endEntry)
}

/** The menus that an element is in, outermost first. */
export const menusAround = (element: Element): ReadonlyArray<Menu> => {
  const line = lineOf(element)
  const roots = new Set(line.map((box) => box.getRootNode()))
  const sheets = [...roots].flatMap((root) =>
    root instanceof Document || root instanceof ShadowRoot ? [...root.styleSheets, ...root.adoptedStyleSheets] : [],
  )
  const selectors = [...sheets, foreignRules].flatMap((sheet) => [...revealingSelectors(sheet)])
  const menuAt = (content: Element): Menu | undefined => {
    const opener = openedByScript.get(content)
    if (opener && isVisible(opener) && !contains(content, opener)) return { content, opener }
    return selectors.map((selector) => menuByStyle(content, selector)).find(Boolean)
  }
  const menus: Array<Menu> = []
  // A submenu may be drawn far from its opener, which is in a menu of its own.
  for (let inner: Element | undefined = element; inner && menus.length < 5; ) {
    const menu: Menu | undefined = lineOf(inner).map(menuAt).find(Boolean)
    if (menu) menus.unshift(menu)
    inner = menu?.opener
  }
  return menus
}
