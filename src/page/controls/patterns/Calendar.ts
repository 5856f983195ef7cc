import { isDisabled, looksDisabled } from "../../query/Aim.js"
import { contains, lineOf } from "../../query/Dom.js"
import { Scan } from "../../query/Scan.js"
import { now } from "../../work/Intercept.js"
import { type Day, daysIn, isoDay, isSameDay, monthIn, numbersIn, spelledDay } from "./Days.js"
import { type Gestures, inAMoment, type Pattern, unfit, until, wrappersOf } from "./Pattern.js"

/* A field that opens a calendar. */

const OPENER = "input:is(:not([type]), [type=text]):read-only, button:is([aria-haspopup=dialog], [aria-haspopup=grid])"
const SHORTEST_MONTH = 28
const MOST_LEVELS = 7
const MOST_TURNS = 300
const MAX_DAY_LENGTH = 30
const OPENING_MS = 300

interface Month {
  /** Months since the year 0. */
  readonly count: number
  /** From the 1st on. */
  readonly days: ReadonlyArray<Element>
  /** All that goes with it: its heading and its arrows. */
  readonly box: Element
}

const countOf = ({ year, month }: Omit<Day, "day">): number => year * 12 + month - 1

/** Each run of elements that show 1, 2, 3 and so on, to the end of a month. */
const runsIn = (scan: Scan): ReadonlyArray<ReadonlyArray<Element>> => {
  const runs: Array<Array<Element>> = []
  for (const element of scan.inside()) {
    const text = element.childElementCount === 0 ? element.textContent.trim() : ""
    if (!/^\d\d?$/.test(text) || element.matches("option") || !scan.visible(element)) continue
    if (Number(text) === 1) runs.push([element])
    else if (Number(text) === (runs.at(-1)?.length ?? 0) + 1) runs.at(-1)?.push(element)
  }
  return runs.filter(({ length }) => length >= SHORTEST_MONTH && length <= 31)
}

const labelledDay = (cell: Element): Day | undefined =>
  lineOf(cell)
    .slice(0, 3)
    .flatMap((box) =>
      ["aria-label", "title", "datetime", "data-date", "data-day"].map((name) => box.getAttribute(name)),
    )
    .map((text) => (text ? spelledDay(text) : undefined))
    .find((day) => day?.day === Number(cell.textContent))

const headingOf = (scan: Scan, box: Element, days: ReadonlyArray<Element>): string =>
  scan
    .inside(box)
    .filter((part) => scan.visible(part) && !part.matches("option") && !days.includes(part))
    .flatMap((part) => {
      if (part instanceof HTMLSelectElement) return part.selectedOptions[0]?.label ?? ""
      return part instanceof HTMLInputElement
        ? part.value
        : [...part.childNodes].flatMap((node) => (node instanceof Text ? node.data : []))
    })
    .join(" ")

const WAYS = { on: /next|forward|[›»>→]/i, back: /prev|back(?!ground|drop)|[‹«<←]/i }

const wordsOf = (scan: Scan, element: Element): string =>
  [element.getAttribute("class"), element.getAttribute("title"), element.ariaLabel, element.getAttribute("name")]
    .concat(element.childElementCount === 0 ? scan.text(element) : [])
    .join(" ")

/** By their names or by the site's code, which is in English nearly everywhere. */
const arrowsIn = (scan: Scan, box: Element, way: keyof typeof WAYS): ReadonlyArray<Element> =>
  scan
    .inside(box)
    .filter((part) => WAYS[way].test(wordsOf(scan, part)) && scan.visible(part) && !/\d/.test(scan.text(part)))
    .filter((part, _, all) => !all.some((outer) => outer !== part && contains(outer, part)))
    .filter((part) => !isDisabled(part) && !looksDisabled(part))

const monthOf = (scan: Scan, days: ReadonlyArray<Element>, field: Element): Month | undefined => {
  const [middle, last = field] = [days[14] ?? field, days.at(-1)]
  const boxes = lineOf(middle)
    .filter((box) => contains(box, last) && !contains(box, field))
    .slice(0, MOST_LEVELS)
  const headed = boxes.flatMap((box) => {
    const heading = headingOf(scan, box, days)
    const [month, year] = [monthIn(heading), numbersIn(heading).find((number) => number > 999)]
    return month && year ? { month, year } : []
  })
  const month = labelledDay(middle) ?? headed[0]
  const box = boxes.at(-1)
  return month && box && { count: countOf(month), days, box }
}

/** `others` showed before the field was clicked. */
const monthsFor = (field: Element, others: ReadonlySet<Element>, scan = new Scan()): ReadonlyArray<Month> =>
  runsIn(scan).flatMap((days) => (days.some((day) => others.has(day)) ? [] : (monthOf(scan, days, field) ?? [])))

const isForYears = (scan: Scan, arrow: Element): boolean => /year|super|double|[«»]|<<|>>/i.test(wordsOf(scan, arrow))

/** The field, and then a button beside it. */
const openersOf = (field: Element, scan = new Scan()): ReadonlyArray<Element> => [
  field,
  ...scan
    .inside(wrappersOf(scan, field).at(-1) ?? field)
    .filter((part) => part.matches("button, [role=button]") && scan.visible(part))
    .filter((part) => /calendar|picker|choose/i.test(wordsOf(scan, part)) && !/clear|reset/i.test(wordsOf(scan, part)))
    .slice(0, 1),
]

function* pick(field: Element, day: Day): Gestures {
  const others = new Set(field.matches(":focus, [aria-expanded=true]") ? [] : runsIn(new Scan()).flat())
  const shown = (): ReadonlyArray<Month> => monthsFor(field, others)
  for (const opener of openersOf(field)) {
    if (shown().length === 0) yield { does: "click", on: opener }
    yield* until("a calendar", () => shown()[0], now() + OPENING_MS)
  }
  if (field.matches(":read-write") && shown().length === 0) return { why: "plain" }
  for (let turns = 0; turns < MOST_TURNS; turns++) {
    const month = yield* until(
      "a calendar",
      () => shown().find(({ count }) => count === countOf(day)) ?? shown()[0],
      inAMoment(),
    )
    if (!month) return unfit("it takes no typing, and opened no calendar")
    const away = countOf(day) - month.count
    if (away === 0) {
      const cell = month.days[day.day - 1]
      if (!cell || isDisabled(cell) || looksDisabled(cell)) return unfit("its calendar does not offer that day")
      yield { does: "click", on: cell }
      return undefined
    }
    const scan = new Scan()
    const arrows = arrowsIn(scan, month.box, away > 0 ? "on" : "back")
    const byYears = Math.abs(away) >= 12 && arrows.find((arrow) => isForYears(scan, arrow))
    const arrow = byYears || (arrows.find((each) => !isForYears(scan, each)) ?? arrows[0])
    if (!arrow) break
    yield { does: "click", on: arrow }
    // While it slides, the old month and the new one both show.
    const hasTurned = (): boolean =>
      shown().every(({ count }) => count !== month.count) || (shown().length > 1 && away < 0)
    if (!(yield* until("the calendar to turn", hasTurned, inAMoment()))) break
  }
  return field.matches(":read-write") ? { why: "plain" } : unfit("its calendar does not turn to that month")
}

const read: Pattern["read"] = (scan, field) =>
  [field instanceof HTMLInputElement ? field.value : scan.text(field)].filter(Boolean)

const holds: Pattern["holds"] = (scan, field, [value = ""]) => {
  const [shown = ""] = read(scan, field)
  // Figures are meant as the field shows them.
  if (!isoDay(value) && !spelledDay(value) && !spelledDay(shown)) return `${numbersIn(shown)}` === `${numbersIn(value)}`
  const [wanted] = daysIn(value, field)
  return wanted !== undefined && daysIn(shown, field).some((day) => isSameDay(day, wanted))
}

export const calendar: Pattern = {
  op: "fill",
  matches: (element, value) =>
    element.matches(OPENER) && (value === undefined || daysIn(value, element).length > 0) ? element : undefined,

  *set(field, [value = ""]) {
    // Only the field can say whether 03/04 is in March or in April.
    for (const day of daysIn(value, field)) {
      const refusal = yield* pick(field, day)
      if (refusal || (yield* until("the day", () => holds(new Scan(), field, [value]), inAMoment()))) return refusal
    }
    return undefined
  },

  read,
  holds,
}

/** A field that also takes typing, in a layout that it does not tell. */
export const typableCalendar: Pattern = {
  ...calendar,
  isGuess: true,
  matches: (element, value) =>
    element.matches("input:is(:not([type]), [type=text]):read-write") &&
    (value === undefined ||
      (value.length <= MAX_DAY_LENGTH && !value.includes(":") && daysIn(value, element).length > 0))
      ? element
      : undefined,
}
