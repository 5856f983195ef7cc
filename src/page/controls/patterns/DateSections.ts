import { closest, descendantsOf } from "../../query/Dom.js"
import { isoDay, numbersIn, spelledDay } from "./Days.js"
import { type Pattern, unfit } from "./Pattern.js"

/* A day or a time in a group of spin buttons, one for each part. */

type Part = "year" | "month" | "day" | "hour" | "minute" | "second" | "period"

const sectionsIn = (group: Element): ReadonlyArray<Element> =>
  descendantsOf(group).filter((element) => element.matches("[role=spinbutton]"))

const mostOf = ({ ariaValueMax }: Element): number => Number(ariaValueMax)

/** By each section's highest value, which is the same in every language. */
const partsOf = (sections: ReadonlyArray<Element>): ReadonlyArray<Part> => {
  const minute = sections.findIndex((section) => mostOf(section) === 59)
  return sections.map((section, index) => {
    const most = mostOf(section)
    if (minute >= 0 && index === minute - 1) return "hour"
    if (most === 59) return index === minute ? "minute" : "second"
    if (most > 59) return "year"
    if (most >= 28) return "day"
    return most === 12 && (minute < 0 || index < minute) && section.ariaValueMin !== "0" ? "month" : "period"
  })
}

/** What to type into each section. Undefined where the value does not fit them. */
const keysFor = (sections: ReadonlyArray<Element>, value: string): ReadonlyArray<string> | undefined => {
  const parts = partsOf(sections)
  const [, clock = "", half] = /(\d{1,2}:\d\d(?::\d\d)?)\s*(?:([ap])\.?m)?/i.exec(value) ?? []
  const [hour = Number.NaN, minute, second = 0] = numbersIn(clock)
  const hours = half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour
  const date = value.replace(clock, "")
  const ofDay = parts.filter((part) => /year|month|day/.test(part))
  const written = numbersIn(date)
  const [, year, month] = /^(\d{4})-(\d\d)$/.exec(date.trim()) ?? []
  const day =
    isoDay(date) ??
    spelledDay(date) ??
    (year
      ? { year, month }
      : written.length === ofDay.length && Object.fromEntries(ofDay.map((part, at) => [part, written[at]])))
  const all: Partial<Record<Part, unknown>> = {
    ...day,
    hour: parts.includes("period") ? hours % 12 || 12 : hours,
    minute,
    second,
  }
  const keys = parts.map((part) => {
    if (part === "period") return hours < 12 ? "A" : "P"
    return `${Number(all[part])}`.padStart(part === "year" ? 4 : 2, "0")
  })
  const isWhole = Boolean(day) && Boolean(clock) === parts.includes("minute") && !keys.join().includes("NaN")
  return isWhole ? keys : undefined
}

const shownIn = (section: Element): string =>
  (section instanceof HTMLInputElement ? section.value : section.textContent).replace(/\p{Cf}/gu, "").trim()

const isShowing = (section: Element, keys: string): boolean => {
  const shown = shownIn(section)
  if (/^[AP]$/.test(keys)) return shown.toUpperCase().startsWith(keys)
  // A month may show its name, and a section that is empty may have today's value.
  return /^\d+$/.test(shown)
    ? Number(shown) === Number(keys)
    : /\p{Ll}{2}/u.test(shown) && !/^(.)\1+$/.test(shown) && Number(section.ariaValueNow) === Number(keys)
}

export const dateSections: Pattern = {
  op: "fill",
  matches: (element, value) => {
    const isSection = element.matches("[role=spinbutton]")
    // One section alone may be filled too.
    if (isSection && value !== undefined && numbersIn(value).length < 2) return undefined
    const group =
      isSection || element.matches("[role=group], input[aria-hidden=true]")
        ? closest(element, "[role=group]")
        : undefined
    const parts = group ? partsOf(sectionsIn(group)) : []
    const isOne = parts.length >= 2 && new Set(parts).size === parts.length
    return isOne && (parts.includes("month") || parts.includes("minute")) ? group : undefined
  },

  *set(group, [value = ""]) {
    const keys = keysFor(sectionsIn(group), value)
    if (!keys) return unfit(`it takes ${partsOf(sectionsIn(group)).join(", ")}, in that order or in ISO 8601`)
    // A 31st is refused while the month is still a shorter one, so a section may need a second turn.
    for (const index of [...keys.keys(), ...keys.keys()]) {
      const [section, text = ""] = [sectionsIn(group)[index], keys[index]]
      if (!section || isShowing(section, text)) continue
      yield { does: "click", on: section }
      yield { does: "type", text }
    }
    return undefined
  },

  read: (_, group) => [sectionsIn(group).map(shownIn).join(" ")],

  holds: (_, group, [value = ""]) => {
    const sections = sectionsIn(group)
    const keys = keysFor(sections, value)
    return keys !== undefined && sections.every((section, index) => isShowing(section, keys[index] ?? ""))
  },
}
