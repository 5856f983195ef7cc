import type { Cell } from "./Sheet.js"

/* A workbook keeps dates, times and codes such as 007 as plain numbers. Only a cell's format tells them apart. */

/** A format's code. One that is a date in some languages and a time in others has both. */
export type Format = string | { readonly date: string; readonly time: string }

const DATE = "yyyy-mm-dd"

/** The formats that a workbook uses by number alone (ECMA-376, 18.8.30). From 27 they are East Asian, and from 59 Thai. */
const BUILT_IN: ReadonlyArray<readonly [ids: ReadonlyArray<number>, Format]> = [
  [[2, 4, 7, 8, 39, 40, 43, 44, 60, 62], "0.00"],
  [[9, 10, 67, 68], "0%"],
  [[14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 81], DATE],
  [[18, 20, 32, 75], "h:mm"],
  [[19, 21, 33, 45, 47, 76, 78, 80], "h:mm:ss"],
  [[22, 77], `${DATE} h:mm`],
  [[46, 79], "[h]:mm:ss"],
  [[34, 52, 55], { date: DATE, time: "h:mm" }],
  [[35, 53, 56], { date: DATE, time: "h:mm:ss" }],
]

export const builtInFormat = (id: number): Format => BUILT_IN.find(([ids]) => ids.includes(id))?.[1] ?? ""

const DAY = 86_400
const LITERAL = /"([^"]*)"|\\(.)|[_*].|\[(?![hms]+\])[^\]]*\]/gi

/** Spreadsheets count in 15 digits, and show 0.30000000000000004 as 0.3. */
const rounded = (value: number): number => (Number.isSafeInteger(value) ? value : Number(value.toPrecision(15)))

/** Without an exponent. */
const plain = new Intl.NumberFormat("en", { useGrouping: false, maximumFractionDigits: 20 }).format

/** ISO 8601, with the parts that the format shows. */
const momentOf = (serial: number, symbols: string, is1904: boolean): string => {
  const seconds = Math.round(serial * DAY)
  const pad = (part: number): string => `${Math.floor(part)}`.padStart(2, "0")
  const hours = symbols.includes("[") ? seconds / 3600 : (seconds % DAY) / 3600
  const time = [hours, (seconds / 60) % 60, seconds % 60].map(pad).join(":")
  const hasTime = /[hs]/.test(symbols)
  if (hasTime && !/[yd]/.test(symbols)) return symbols.includes("s") ? time : time.slice(0, -3)
  // Excel counts a 29 February 1900, which never was.
  const epoch = is1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, serial < 61 ? 31 : 30)
  const day = new Date(epoch + seconds * 1000).toISOString().slice(0, 10)
  return hasTime ? `${day}T${time}` : day
}

/** A whole number in a mask such as `00000` or `000-00-0000`. */
const masked = (value: number, mask: string): string => {
  const digits = [...`${value}`]
  const parts = mask.match(/"[^"]*"|\\.|./g) ?? []
  const first = parts.findIndex((part) => /^[0#]$/.test(part))
  return parts.reduceRight((text, part, index) => {
    if (!/^[0#]$/.test(part)) return part.replace(LITERAL, "$1$2") + text
    return (digits.splice(index === first ? 0 : -1).join("") || part.replace("#", "")) + text
  }, "")
}

const LAST_DAY = 2_958_465

/** Below this, a whole number may as well be a duration, such as 24:00. */
const FIRST_DAY = 367

export const numberCell = (stored: number, format: Format, is1904: boolean): Cell => {
  if (typeof format !== "string") {
    // The file does not say in which language it was written, so the number itself must.
    const code = stored < 1 ? format.time : Number.isInteger(stored) && stored >= FIRST_DAY ? format.date : undefined
    if (code !== undefined) return numberCell(stored, code, is1904)
    const fault = "its format is a date in some languages and a time in others, so give it one such as yyyy-mm-dd hh:mm"
    return { text: plain(stored), fault }
  }
  const [section = ""] = format.replace(/\[[^\]]*\]/g, (part) => (/^\[[hms]+\]$/i.test(part) ? part : "")).split(";")
  const symbols = section.replace(LITERAL, "").toLowerCase().replace("general", "")
  const value = rounded(stored)
  const text = plain(value)
  if (/[ymdhs]/.test(symbols) && !/[0#]/.test(symbols.replace(/s\.0+/, "s"))) {
    if (stored >= 0 && stored <= LAST_DAY) return { text: momentOf(stored, symbols, is1904) }
    return { text, fault: "it is formatted as a date, and is none" }
  }
  if (/^-?\d{15}0+$/.test(text))
    return { text, fault: "a spreadsheet keeps only 15 digits of a number, so format the column as text" }
  if (symbols.includes("%")) return { text: `${plain(rounded(value * 100))}%`, value }
  if (/^[0#() +/-]*0[0#() +/-]*$/.test(symbols) && /^\d+$/.test(text) && /0.*0|#.*[ -].*0/.test(symbols))
    return { text: masked(value, section).trim(), value }
  // 12.50 keeps its zero, but no digit is ever rounded away.
  const fixed = value.toFixed(Math.min(/\.(0+)/.exec(symbols)?.[1]?.length ?? 0, 20))
  return { text: Number(fixed) === value && fixed.length > text.length ? fixed : text, value }
}
