import type { Reading } from "../../core/capability/Browser.js"
import { contains, lineOf } from "../query/Dom.js"
import { pagerFor, pagersIn } from "../query/Paging.js"
import { rememberRows, watchRows } from "../query/RowParts.js"
import { Scan } from "../query/Scan.js"
import { canScroll, scrollerOf } from "../query/Scrolling.js"
import { addedBy, onChange } from "./Changes.js"
import { DOCUMENT, elementOf, listen, send } from "./Link.js"
import { type Menu, menusAround } from "./Menus.js"
import type { Sighting } from "./Protocol.js"
import { sight } from "./Targets.js"

/* How a Run gets to an element: through frames, by scrolling and by hovering. */

const FRAME = "browserflowFrame"

let isAnnounced = window === parent

/** Only the document around a frame can describe it. Where that is of this origin, it does so before this returns. */
export const announceFrame = (): void => {
  if (isAnnounced) return
  isAnnounced = true
  const data = { [FRAME]: DOCUMENT }
  if (frameElement) parent.dispatchEvent(new MessageEvent("message", { data, source: window }))
  else parent.postMessage(data, "*")
}

const describeFrame = (event: MessageEvent): void => {
  const child: unknown = event.data?.[FRAME]
  if (typeof child !== "string") return
  event.stopImmediatePropagation()
  const frame = new Scan().inside().find((element) => Reflect.get(element, "contentWindow") === event.source)
  if (!frame) return
  announceFrame()
  send({ kind: "frame", child, on: sight(frame, "frame") })
}

/** A click may scroll its element into view, and what it then adds is not the scroll's. */
const CLICK_SCROLL_MS = 300

const loadedInBatch = new WeakMap<Element, number>()
let batches = 0
let batchesTold = 0
let heightAtEnd: number | undefined
let actedAt = Number.NEGATIVE_INFINITY
/** Where a Run's pointer will be. */
let pointedAt: Element | undefined

export const watchApproach = (): void => {
  listen("message", describeFrame)
  watchRows()
  listen(["scroll", "wheel"], (event) => {
    const element = elementOf(event)
    const box = element && (canScroll(element, "x") ? element : scrollerOf(element, "x"))
    if (box) rememberRows(box)
  })
  listen("scroll", ({ target, timeStamp }) => {
    const { scrollHeight } = document.documentElement
    if (target === document && timeStamp - actedAt > CLICK_SCROLL_MS && scrollY + 2 * innerHeight > scrollHeight)
      heightAtEnd = scrollHeight
  })
  listen(["pointerdown", "input"], ({ timeStamp }) => {
    actedAt = timeStamp
    heightAtEnd = undefined
  })
  onChange((records) => {
    if (heightAtEnd === undefined || document.documentElement.scrollHeight <= heightAtEnd) return
    heightAtEnd = undefined
    batches++
    for (const element of addedBy(records)) loadedInBatch.set(element, batches)
  })
}

/** What has loaded so far is there for a Run too. */
export const forgetScrolls = (): void => {
  batchesTold = batches
}

export const notePointer = (element: Element): void => {
  pointedAt = element
}

/** A Run sees the opener while its menu is closed. An animation hides that without a change to the DOM. */
const sightOpener = ({ content, opener }: Menu): Sighting => {
  const hiding = content.animate({ visibility: ["hidden", "hidden"] }, { duration: 1000 })
  try {
    return sight(opener, "hover")
  } finally {
    hiding.cancel()
  }
}

/** An element's sighting, with what must come before it. */
export const approach = (element: Element, op: string, reads?: Reading): Sighting => {
  announceFrame()
  const isOpen = ({ content, opener }: Menu): boolean =>
    pointedAt !== undefined && (pointedAt === opener || contains(content, pointedAt))
  const menus = menusAround(element)
  const hovers = menus.slice(menus.findLastIndex(isOpen) + 1).map(sightOpener)
  const scrolls = Math.max(batchesTold, ...lineOf(element).map((box) => loadedInBatch.get(box) ?? 0)) - batchesTold
  batchesTold += scrolls
  const scan = new Scan()
  const turns = pagersIn(scan).findIndex((pager) => contains(pager, element)) + 1 || undefined
  return { ...sight(element, op, reads), hovers, scrolls, turns, pagedBy: pagerFor(scan, element) }
}
