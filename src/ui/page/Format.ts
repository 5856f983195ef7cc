import { duration } from "../../core/domain/Text.js"

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" })

/** In the reader's own time zone. */
export const showTime = (iso: string): string => (Number.isNaN(Date.parse(iso)) ? "" : DATE.format(new Date(iso)))

export const showDuration = (ms: number): string => {
  if (ms < 120_000) return duration(ms)
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${+(ms / 3_600_000).toFixed(1)} h`
}

export const showCount = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`

export const showSize = (bytes: number): string => {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  return `${(bytes / 1000 ** power).toLocaleString(undefined, { maximumSignificantDigits: 3 })} ${["B", "kB", "MB", "GB"][power]}`
}

export const capitalised = (text: string): string =>
  /^[a-z]+ /.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text

/** Round numbers that cover a range, about `count` of them. */
export const ticksFor = (low: number, high: number, count: number): ReadonlyArray<number> => {
  const rough = (high - low || Math.abs(high) || 1) / count
  const unit = 10 ** Math.floor(Math.log10(rough))
  const step = unit * ([1, 2, 5].find((factor) => unit * factor >= rough) ?? 10)
  const margin = low === high ? 1 : 0
  const [first, last] = [Math.floor(low / step) - margin, Math.ceil(high / step) + margin]
  return Array.from({ length: Math.min(20, last - first + 1) }, (_, index) => +((first + index) * step).toPrecision(12))
}
