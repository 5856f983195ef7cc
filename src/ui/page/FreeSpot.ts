/* Where an outline's number can stand without covering anything of the snapshot. */

/** Its width and height on the screen. */
export const BADGE = 16

const DRAWN = "img, svg, canvas, video, input, select, textarea, button"
const SAMPLES = [0, 1 / 3, 2 / 3, 1]

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom

const elementAt = (root: DocumentOrShadowRoot, x: number, y: number): Element | null => {
  const found = root.elementFromPoint(x, y)
  return found?.shadowRoot && found.shadowRoot !== root ? elementAt(found.shadowRoot, x, y) : found
}

const hasTextIn = (element: Element, spot: DOMRect): boolean =>
  [...element.childNodes].some((node) => {
    if (node.nodeType !== Node.TEXT_NODE || !node.textContent?.trim()) return false
    const range = element.ownerDocument.createRange()
    range.selectNode(node)
    return [...range.getClientRects()].some((line) => overlap(line, spot))
  })

const isFree = (page: Document, spot: DOMRect): boolean => {
  const under = SAMPLES.flatMap((x) =>
    SAMPLES.map((y) => elementAt(page, spot.x + x * spot.width, spot.y + y * spot.height)),
  )
  return [...new Set(under)].every((element) => element && !element.closest(DRAWN) && !hasTextIn(element, spot))
}

/** From the element's corner, and added to `taken`. Undefined where there is no room on any side. */
export const badgeBeside = (element: Element, size: number, taken: Array<DOMRect>): DOMPoint | undefined => {
  const { x, y, width, height } = element.getBoundingClientRect()
  const gap = size / 5
  const [before, middle, right, below] = [-size - gap, Math.min(0, (height - size) / 2), width + gap, height + gap]
  const sides = [
    [before, middle],
    [right, middle],
    [0, before],
    [width - size, before],
    [0, below],
    [width - size, below],
  ] as const
  const spot = sides
    .map(([left, top]) => new DOMRect(x + left, y + top, size, size))
    .find((each) => !taken.some((other) => overlap(each, other)) && isFree(element.ownerDocument, each))
  if (spot) taken.push(spot)
  return spot && new DOMPoint(spot.x - x, spot.y - y)
}
