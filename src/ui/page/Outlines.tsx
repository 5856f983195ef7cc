import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Outlined } from "./Draw.js"
import { BADGE, badgesFor } from "./FreeSpot.js"

/** The iframe around an element, unless that is the one that holds the whole snapshot. */
const frameAround = ({ ownerDocument }: Element): Element | undefined => {
  const frame = ownerDocument.defaultView?.frameElement
  return frame && frame.ownerDocument !== document ? frame : undefined
}

/** In the window of `page`, or of the whole snapshot. */
const boxOf = (element: Element, page?: Document): DOMRect => {
  const box = element.getBoundingClientRect()
  const frame = element.ownerDocument !== page && frameAround(element)
  if (!frame) return box
  const { x, y } = boxOf(frame, page)
  return new DOMRect(box.x + x + frame.clientLeft, box.y + y + frame.clientTop, box.width, box.height)
}

/** How far to scroll along one axis so that something shows, or at least its start. */
const shift = (offset: number, size: number, room: number): number =>
  offset >= 0 && offset + Math.min(size, room) <= room ? 0 : offset - Math.max(0, room - size) / 2

const scrollToShow = (around: Element, x: number, y: number, { width, height }: DOMRect): void =>
  around.scrollBy(shift(x, width, around.clientWidth), shift(y, height, around.clientHeight))

const outerOf = (element: Element): Element | null | undefined =>
  element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host

/** As `scrollIntoView`, which would scroll the inspector's own page too. */
export const reveal = (element: Element): void => {
  for (let inner: Element | undefined = element; inner; inner = frameAround(inner)) {
    const page = inner.ownerDocument
    for (let around = outerOf(inner); around; around = outerOf(around)) {
      const [box, { x, y }] = [boxOf(element, page), around.getBoundingClientRect()]
      if (around !== page.scrollingElement) scrollToShow(around, box.x - x, box.y - y, box)
    }
    const box = boxOf(element, page)
    if (page.scrollingElement) scrollToShow(page.scrollingElement, box.x, box.y, box)
  }
}

/** At its actual size, the snapshot is itself in a box that scrolls. */
export const revealOnStage = (element: Element, stage: Element): void => {
  const box = boxOf(element)
  scrollToShow(stage, box.x - stage.scrollLeft, box.y - stage.scrollTop, box)
}

interface Props {
  readonly marks: ReadonlyArray<Outlined>
  readonly scale: number
  /** The one to stand out. */
  readonly lit?: Outlined | undefined
  /** By default, they are counted. */
  readonly numberOf?: (mark: Outlined) => number
  /** For the mouse. The keyboard needs a list of them. */
  readonly onPick?: (mark: Outlined) => void
}

/** Drawn over the page and not in it, where the site's styles could hide them. They follow it as it is scrolled. */
export const Outlines = ({ marks, scale, lit, numberOf, onPick }: Props): VNode => {
  const [, setLayout] = useState("")
  useEffect(() => {
    let request = 0
    const follow = (): void => {
      setLayout(JSON.stringify(marks.map(({ element }) => boxOf(element))))
      if (marks.length > 0) request = requestAnimationFrame(follow)
    }
    follow()
    return () => cancelAnimationFrame(request)
  }, [marks])
  const numbered = marks.filter(({ kind }) => kind !== "element")
  const badges = badgesFor(
    numbered.map(({ element }) => element),
    BADGE / scale,
  )
  return (
    <>
      {marks.map((mark, index) => {
        const { element, kind } = mark
        const badge = badges[numbered.indexOf(mark)]
        const { x, y, width, height } = boxOf(element)
        const [left, top, wide, high] = [x, y, width, height].map((length) => `${length * scale}px`)
        return (
          <div
            key={index}
            class={`outline ${kind}${mark === lit ? " lit" : ""}`}
            onPointerDown={() => onPick?.(mark)}
            hidden={width + height === 0}
            style={{ left, top, width: wide, height: high }}
          >
            {badge && (
              <span style={{ left: `${badge.x * scale}px`, top: `${badge.y * scale}px` }}>
                {numberOf?.(mark) ?? index + 1}
              </span>
            )}
          </div>
        )
      })}
    </>
  )
}
