import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Outlined } from "./Draw.js"

/** The iframe around an element, unless that is the one that holds the whole snapshot. */
const frameAround = ({ ownerDocument }: Element): Element | undefined => {
  const frame = ownerDocument.defaultView?.frameElement
  return frame && frame.ownerDocument !== document ? frame : undefined
}

const boxOf = (element: Element): DOMRect => {
  const box = element.getBoundingClientRect()
  const frame = frameAround(element)
  if (!frame) return box
  const { x, y } = boxOf(frame)
  return new DOMRect(box.x + x + frame.clientLeft, box.y + y + frame.clientTop, box.width, box.height)
}

/** As `scrollIntoView`, which would scroll the inspector's own page too. */
export const reveal = (element: Element): void => {
  for (let around = element.parentElement; around; around = around.parentElement) {
    const isRoot = around.parentElement === null
    const { top, height } = element.getBoundingClientRect()
    const offset = top - (isRoot ? 0 : around.getBoundingClientRect().top)
    if (offset < 0 || offset + Math.min(height, 40) > around.clientHeight)
      around.scrollBy(0, offset - around.clientHeight / 3)
  }
  const frame = frameAround(element)
  if (frame) reveal(frame)
}

/** Drawn over the page and not in it, where the site's styles could hide them. They follow it as it is scrolled. */
export const Outlines = ({
  marks,
  scale,
}: {
  readonly marks: ReadonlyArray<Outlined>
  readonly scale: number
}): VNode => {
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
  return (
    <>
      {marks.map(({ element, kind }, index) => {
        const { x, y, width, height } = boxOf(element)
        const [left, top, wide, high] = [x, y, width, height].map((length) => `${length * scale}px`)
        return (
          <div
            key={index}
            class={`outline ${kind}`}
            hidden={width + height === 0}
            style={{ left, top, width: wide, height: high }}
          >
            {kind !== "element" && <span>{index + 1}</span>}
          </div>
        )
      })}
    </>
  )
}
