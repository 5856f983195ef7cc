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

const isFree = (page: Document, { x, y, width, height }: DOMRect): boolean => {
  // With a little air at its sides.
  const spot = new DOMRect(x - width / 8, y, width * 1.25, height)
  const under = SAMPLES.flatMap((across) =>
    SAMPLES.map((down) => elementAt(page, spot.x + across * spot.width, spot.y + down * spot.height)),
  )
  return [...new Set(under)].every((element) => element && !element.closest(DRAWN) && !hasTextIn(element, spot))
}

/** The places for a badge, the clearest first: beside the element, in its own blank room, and then above or below it. */
const spotsFor = (
  { x, y, width, height }: DOMRect,
  size: number,
  others: ReadonlyArray<DOMRect>,
): ReadonlyArray<DOMRect> => {
  const gap = size / 5
  const at = (left: number, top: number): DOMRect => new DOMRect(x + left, y + top, size, size)
  const middle = Math.min(0, (height - size) / 2)
  const inside = width > 3 * size ? [0.5, 0.7, 0.3].map((share) => at((width - size) * share, middle)) : []
  // Next to another outline, it could be taken for that one's.
  const isApart = (spot: DOMRect): boolean =>
    !others.some((other) => overlap(other, new DOMRect(spot.x, spot.y - size / 2, size, 2 * size)))
  const stacked = [-size - gap, height + gap].flatMap((top) => [at(0, top), at(width - size, top)])
  return [at(-size - gap, middle), at(width + gap, middle), ...inside, ...stacked.filter(isApart)]
}

/** For each element, from its own corner. Undefined where there is no room. */
export const badgesFor = (elements: ReadonlyArray<Element>, size: number): ReadonlyArray<DOMPoint | undefined> => {
  const boxes = elements.map((element) => element.getBoundingClientRect())
  const taken: Array<DOMRect> = []
  return elements.map(({ ownerDocument }, index) => {
    const box = boxes[index] ?? new DOMRect()
    const spot = spotsFor(box, size, boxes.toSpliced(index, 1)).find(
      (each) => !taken.some((other) => overlap(each, other)) && isFree(ownerDocument, each),
    )
    if (spot) taken.push(spot)
    return spot && new DOMPoint(spot.x - box.x, spot.y - box.y)
  })
}
