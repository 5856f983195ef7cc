import { isOutOfReach } from "../query/Layers.js"
import { Scan } from "../query/Scan.js"
import type { Line } from "./Protocol.js"
import { refOf } from "./Refs.js"
import { FIELD, type Thing, thingsAt } from "./Things.js"

/* The things of a page in its order, each with how much it matters. */

const REPEATS = /^(row|listitem|item|article|link|option|img|text|treeitem)$/
const FURNITURE = /^(navigation|banner|contentinfo)$/
const URGENT = /^(dialog|alertdialog|alert|status|listbox|menu)$/
/** The first few of a kind show what the rest are like. */
const FEW = 3

const isInView = (element: Element): boolean => {
  const { top, bottom } = element.getBoundingClientRect()
  return bottom > 0 && top < innerHeight
}

const ownRank = ({ role, element }: Thing): number => {
  const byRole = FIELD.test(role) ? -2 : /^(button|heading)$/.test(role) ? -1 : role === "img" ? 2 : 0
  return byRole - (element && isInView(element) ? 1 : 0)
}

/** How many of its kind stand right before each. The last of them may be a pager's Next or a total, and counts as a first. */
const placesOf = (things: ReadonlyArray<Thing>): ReadonlyArray<number> => {
  let place = 0
  return things.map(({ role }, index) => {
    place = things[index - 1]?.role === role && REPEATS.test(role) ? place + 1 : 0
    return things[index + 1]?.role === role ? place : 0
  })
}

export const linesOfPage = (): ReadonlyArray<Line> => {
  const scan = new Scan()
  const lines: Array<Line> = []
  const add = (things: ReadonlyArray<Thing>, depth: number, inherited: number): void => {
    const places = placesOf(things)
    for (const [index, thing] of things.entries()) {
      const { element, parts, ...line } = thing
      const isBehind = depth === 0 && element !== undefined && isOutOfReach(scan, element)
      const shared =
        inherited +
        Math.max(0, Math.log2(((places[index] ?? 0) + 1) / FEW)) +
        (isBehind ? 8 : URGENT.test(line.role) ? -3 : FURNITURE.test(line.role) ? 1 : 0)
      lines.push({ ...line, ref: element && refOf(element), depth, rank: shared + ownRank(thing) })
      add(parts, depth + 1, shared)
    }
  }
  add(thingsAt(scan, document.documentElement), 0, 0)
  return lines
}
