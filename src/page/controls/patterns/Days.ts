/* Days as a page writes them, in its own language. */

export interface Day {
  readonly year: number
  readonly month: number
  readonly day: number
}

export type Unit = keyof Day

const UNITS: ReadonlyArray<Unit> = ["year", "month", "day"]

const ISO = /^(\d{4})-(\d\d)-(\d\d)(?![\d])/

export const isoDay = (text: string): Day | undefined => {
  const [, year, month, day] = ISO.exec(text.trim()) ?? []
  return year ? { year: Number(year), month: Number(month), day: Number(day) } : undefined
}

export const numbersIn = (text: string): ReadonlyArray<number> => (text.match(/\d+/g) ?? []).map(Number)

const languages = (): ReadonlyArray<string> => {
  const { lang } = document.documentElement
  return [...(/^[a-z]{2,3}(-[a-z]{2}|-[a-z]{4})?$/i.test(lang) ? [lang] : []), navigator.language, "en"]
}

const namesByLanguages = new Map<string, ReadonlyMap<string, number>>()

/** Long and short, alone and as they stand in a date. */
const monthNames = (): ReadonlyMap<string, number> => {
  const styles = (["long", "short"] as const).flatMap((month) => [{ month }, { month, day: "numeric" } as const])
  const entries = (language: string): ReadonlyArray<readonly [string, number]> =>
    styles.flatMap((style) => {
      const format = new Intl.DateTimeFormat(language, style)
      return [...Array(12).keys()].flatMap((index) =>
        format
          .formatToParts(new Date(2000, index, 15))
          .flatMap(({ type, value }) =>
            type === "month" ? [[value.toLowerCase().replace(".", ""), index + 1] as const] : [],
          ),
      )
    })
  const names = namesByLanguages.get(`${languages()}`) ?? new Map(languages().toReversed().flatMap(entries))
  namesByLanguages.set(`${languages()}`, names)
  return names
}

/** The month that a text names. "mar" is also a Tuesday, so the longest word wins, and then the last. */
export const monthIn = (text: string): number | undefined => {
  const [, counted] = /(\d{1,2})\s*[月월]/.exec(text) ?? []
  const words = (text.toLowerCase().match(/[\p{L}\p{M}]{3,}/gu) ?? []).filter((word) => monthNames().has(word))
  return counted ? Number(counted) : monthNames().get(words.toSorted((a, b) => a.length - b.length).at(-1) ?? "")
}

/** A day in ISO 8601, or with its month in words. */
export const spelledDay = (text: string): Day | undefined => {
  const month = monthIn(text)
  const numbers = numbersIn(text.replace(/\d{1,2}\s*[月월]/, ""))
  const [year, day] = [numbers.find((number) => number > 999), numbers.find((number) => number <= 31)]
  return isoDay(text) ?? (month && year && day ? { year, month, day } : undefined)
}

/** The letters that stand for each unit in a layout such as `dd.mm.yyyy` or `TT.MM.JJJJ`. */
const LAYOUT = /^\s*([dmyjtag]{1,4})([./ -])([dmjtg]{1,2})\2([dmyjtag]{1,4})\s*$/i

export interface Layout {
  readonly order: ReadonlyArray<Unit>
  readonly write: (day: Day) => string
}

export const layoutOf = (field: Element): Layout | undefined => {
  const [, first = "", mark, second = "", third = ""] = LAYOUT.exec(field.getAttribute("placeholder") ?? "") ?? []
  const groups = [first, second, third]
  const order = groups.map((group): Unit => (/m/i.test(group) ? "month" : /[ya]|.{4}/i.test(group) ? "year" : "day"))
  if (new Set(order).size < 3) return undefined
  const digits = (day: Day, unit: Unit, { length }: string): string =>
    `${unit === "year" && length === 2 ? day.year % 100 : day[unit]}`.padStart(length, "0")
  return { order, write: (day) => order.map((unit, index) => digits(day, unit, groups[index] ?? "")).join(mark) }
}

/** The days that a text may be, the likeliest first. Figures alone leave open which is the month. */
export const daysIn = (text: string, field: Element): ReadonlyArray<Day> => {
  const [spelled, numbers, layout] = [spelledDay(text), numbersIn(text), layoutOf(field)]
  if (spelled || numbers.length !== 3) return spelled ? [spelled] : []
  const usual = new Intl.DateTimeFormat(languages()[0]).formatToParts().map(({ type }) => `${type}`)
  const orders: Array<ReadonlyArray<Unit>> = [
    ["day", "month", "year"],
    ["month", "day", "year"],
  ]
  if (usual.indexOf("month") < usual.indexOf("day")) orders.reverse()
  return (layout ? [layout.order] : /^\s*\d{4}/.test(text) ? [UNITS] : orders)
    .map((order): Day => {
      const [year = 0, month = 0, day = 0] = UNITS.map((unit) => numbers[order.indexOf(unit)])
      return { year: year < 100 ? 2000 + year : year, month, day }
    })
    .filter(({ month, day }) => month >= 1 && month <= 12 && day >= 1 && day <= 31)
}

export const isSameDay = (a: Day, b: Day): boolean => a.year === b.year && a.month === b.month && a.day === b.day
