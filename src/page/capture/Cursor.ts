import { childNodesOf, isText } from "../query/Dom.js"
import { Scan } from "../query/Scan.js"
import { PRESSABLE } from "./Controls.js"

/* Pointing by the arrow keys. */

const isStop = (scan: Scan, element: Element): boolean =>
  (element.matches(`img, svg, ${PRESSABLE}`) ||
    childNodesOf(element).some((node) => isText(node) && node.data.trim() !== "")) &&
  scan.visible(element) &&
  !scan.concealed(element)

/** Left and right go through the texts in the page's order. Up and down go to the nearest one on another line. */
export const stepFrom = (
  from: Element | undefined,
  key: string,
  isAllowed: (element: Element) => boolean,
): Element | undefined => {
  const scan = new Scan()
  const stops = scan.inside(document.body).filter((element) => isStop(scan, element) && isAllowed(element))
  const index = from ? stops.indexOf(from) : -1
  if (!from || index < 0) return stops.find((element) => element.getBoundingClientRect().top >= 0) ?? stops[0]
  if (key === "ArrowLeft" || key === "ArrowRight") return stops[index + (key === "ArrowLeft" ? -1 : 1)] ?? from
  const here = from.getBoundingClientRect()
  let [nearest, least] = [from, Number.POSITIVE_INFINITY]
  for (const stop of stops) {
    const { top, bottom, left, right } = stop.getBoundingClientRect()
    const gap = key === "ArrowDown" ? top - here.bottom : here.top - bottom
    const distance = gap + Math.max(0, left - here.right, here.left - right) + Math.abs(left - here.left) / 10
    if (gap > -2 && distance < least) [nearest, least] = [stop, distance]
  }
  return nearest
}
