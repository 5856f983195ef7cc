import type { Finder } from "../../core/domain/Locator.js"
import { pin, resolveFor, traitsOf } from "./Aim.js"
import { contains } from "./Dom.js"
import { pagerFor, pagersIn, turnerIn, type Way } from "./Paging.js"
import { ROW } from "./Rows.js"
import { Scan } from "./Scan.js"
import { across, moveTo, pageBox, placeIn, type Step, type Steps, scrollerOf, stepOf } from "./Scrolling.js"

/* Looking for an element in the parts of a list that are not drawn yet. */

/** The boxes that scroll one list up and down, and sideways. */
interface Area {
  readonly x: Element | undefined
  readonly y: Element | undefined
  readonly rows: Element
}

/** A list that draws only what shows keeps its full height by a box that a script has sized. */
const keepsRoom = (element: Element): boolean =>
  element instanceof HTMLElement &&
  [
    element.style.height,
    element.style.minHeight,
    element.style.flexBasis,
    element.style.paddingBottom,
    element.style.paddingTop,
  ].some((size) => size.endsWith("px") && Number.parseFloat(size) > 2 * innerHeight)

const areasIn = (scan: Scan): ReadonlyArray<Area> => {
  const lists = new Map(
    scan
      .inside()
      .filter((element) => element.matches(`${ROW}, [role=option], [role=treeitem], [style*=px]`))
      .flatMap((row) => (row.parentElement && (row.matches(ROW) || row.role || keepsRoom(row)) ? [row] : []))
      .map((row) => [keepsRoom(row) ? row : row.parentElement, row]),
  )
  const areas = new Map<Element, Area>()
  for (const row of [...lists.values()].filter(scan.visible)) {
    const y = scrollerOf(row, "y") ?? (keepsRoom(row) ? pageBox() : undefined)
    // A heading that is kept in step with its grid has no bar, and moves nothing else.
    const x = row.matches("[role=row]:has([role=gridcell], [role=cell]), tr[aria-rowindex]:has(td)")
      ? scrollerOf(row, "x")
      : undefined
    const box = y ?? x
    if (box) areas.set(box, { y, x: areas.get(box)?.x ?? x, rows: box })
  }
  return [...areas.values()]
}

const textIn = (scan: Scan, { rows }: Area): string =>
  scan.shadowRoots.length > 0 ? scan.text(rows) : (rows.textContent ?? "")

/** `keys` are texts that its row may have. Only where one of them shows is it worth going sideways at once. */
function* seekIn(area: Area, isThere: () => boolean, keys: ReadonlyArray<string>): Steps<boolean> {
  const { x, y } = area
  const text = (): string => textIn(new Scan(), area)
  function* lookAlongRow(): Steps<boolean> {
    if (isThere() || !x || !keys.some((key) => text().includes(key))) return isThere()
    const place = placeIn(x, "x")
    if (yield* across(x, "x", isThere)) return true
    yield* moveTo(x, "x", place)
    return false
  }
  const [left, top] = [x && placeIn(x, "x"), y && placeIn(y, "y")]
  const seen = new Set<string>()
  function* lookDown(): Steps<boolean> {
    if (y) yield* moveTo(y, "y", 0)
    // A grid that draws all its columns has nothing new further right.
    return seen.size < seen.add(text()).size && (yield* across(y, "y", lookAlongRow))
  }
  // Rows are often wanted in their order.
  function* lookJustBelow(): Steps<boolean> {
    if (y) yield* moveTo(y, "y", placeIn(y, "y") + y.clientHeight / 2)
    return yield* lookAlongRow()
  }
  if ((yield* lookAlongRow()) || (yield* lookJustBelow()) || (yield* across(x, "x", lookDown))) return true
  if (x) yield* moveTo(x, "x", left ?? 0)
  if (y) yield* moveTo(y, "y", top ?? 0)
  return false
}

function* seek(finder: Finder, op: string | undefined, keys: ReadonlyArray<string>): Steps<boolean> {
  const isThere = (): boolean => resolveFor(new Scan(), finder, op).status !== "missing"
  for (const area of areasIn(new Scan())) if (yield* seekIn(area, isThere, keys)) return true
  return isThere()
}

let seeking: Steps<boolean> | undefined

export const beginSeeking: (...wanted: Parameters<typeof seek>) => void = (...wanted) => {
  seeking = seek(...wanted)
}

export const seekOn = (): Promise<Step<boolean> | undefined> => stepOf(seeking)

/** Puts what turns a list's page in the slot `part`, and says whether there is such a thing. */
export const aimAtPager = (number: number, way: Way): boolean => {
  const scan = new Scan()
  const pager = pagersIn(scan)[number - 1]
  const turner = pager && turnerIn(scan, pager, way)
  // A list behind a dialog is not where the element is to be.
  if (
    !turner ||
    traitsOf(turner, "click").inert ||
    scan.inside().some((box) => box.ariaModal === "true" && scan.visible(box) && !contains(box, turner))
  )
    return false
  pin("part", turner)
  return true
}

/** Something that tells one page of a list from another. */
export const pageOfList = (number: number): string => {
  const scan = new Scan()
  const rows = scan.inside().filter((element) => element.matches(ROW))
  return [location.href, pagersIn(scan)[number - 1]?.textContent, ...rows.map(({ textContent }) => textContent)].join()
}

export const pagerOfElement = (finder: Finder, op: string | undefined): number | undefined => {
  const scan = new Scan()
  const found = resolveFor(scan, finder, op)
  return found.status === "found" ? pagerFor(scan, found.element) : undefined
}
