/* The page as it is drawn: through open shadow roots and slots. */

/** A form's fields hide its properties of the same name. */
const step = (from: Node, to: "firstChild" | "nextSibling"): Node | null =>
  from instanceof HTMLFormElement ? Reflect.get(Node.prototype, to, from) : from[to]

export const childNodesOf = (element: Element): ReadonlyArray<Node> => {
  const root = element.shadowRoot
  const nodes = !root && element instanceof HTMLSlotElement ? element.assignedNodes() : []
  if (nodes.length > 0) return nodes
  // Several times faster than going through `childNodes`.
  for (let node = step(root ?? element, "firstChild"); node; node = step(node, "nextSibling")) nodes.push(node)
  return nodes
}

export const isElement = (node: Node): node is Element => node.nodeType === 1

export const isText = (node: Node): node is Text => node.nodeType === 3

export const childrenOf = (element: Element): ReadonlyArray<Element> => childNodesOf(element).filter(isElement)

/** The parent in the markup, which for the top of a shadow root is its host. */
export const ownerOf = (element: Element): Element | undefined =>
  element.parentElement ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : undefined)

export const parentOf = (element: Element): Element | undefined => element.assignedSlot ?? ownerOf(element)

/** The element and its ancestors, nearest first. */
export const lineOf = (element: Element): ReadonlyArray<Element> => {
  const line: Array<Element> = []
  for (let next: Element | undefined = element; next; next = parentOf(next)) line.push(next)
  return line
}

export const closest = (element: Element, selector: string): Element | undefined =>
  lineOf(element).find((next) => next.matches(selector))

export const contains = (outer: Element, inner: Element): boolean =>
  outer.contains(inner) || lineOf(inner).includes(outer)

export const descendantsOf = (element: Element, found: Array<Element> = []): ReadonlyArray<Element> => {
  for (const child of childNodesOf(element)) {
    if (!isElement(child)) continue
    found.push(child)
    descendantsOf(child, found)
  }
  return found
}

export const hasBox = (element: Element): boolean => {
  const { width, height } = element.getBoundingClientRect()
  return width > 0 && height > 0
}

const hasDrawnText = (node: Node): boolean => {
  const range = document.createRange()
  range.selectNode(node)
  return isText(node) && node.data.trim() !== "" && range.getBoundingClientRect().width > 0
}

export const isVisible = (element: Element): boolean => {
  const select = element.localName === "option" ? element.closest("select") : undefined
  if (select) return isVisible(select)
  const isRendered = element.checkVisibility({ visibilityProperty: true })
  if (isRendered && hasBox(element)) return true
  // An element without a box of its own still shows, where its content does.
  const { display, overflow } = getComputedStyle(element)
  if (display !== "contents" && !(isRendered && overflow === "visible")) return false
  return childNodesOf(element).some((child) => (isElement(child) ? isVisible(child) : hasDrawnText(child)))
}

/** Moved off the page, and not merely scrolled out of view. */
const isOffPage = (element: Element): boolean =>
  element instanceof HTMLElement &&
  Math.min(element.offsetLeft + element.offsetWidth, element.offsetTop + element.offsetHeight) < -500

/** It has a box, and yet its own style keeps it from the eye, as with a text for screen readers. */
export const isConcealed = (element: Element): boolean => {
  const { opacity, clip, clipPath, overflow, position, display } = getComputedStyle(element)
  if (display === "contents") return false
  const { width, height } = element.getBoundingClientRect()
  const isPlaced = position === "absolute" || position === "fixed"
  return (
    opacity === "0" ||
    (overflow !== "visible" && (width <= 1 || height <= 1)) ||
    /^inset\((50|100)%\)$/.test(clipPath) ||
    (isPlaced && (/^rect\(([01]px,? ?){4}\)$/.test(clip) || isOffPage(element)))
  )
}

export const DIALOG = "dialog, [role=dialog], [role=alertdialog]"

export const CONTROL = "a[href], button, input, select, textarea, [role=button], [role=link]"
