import { Unreadable } from "./Digits.js"
import { fillersIn, periodsIn, usesDots } from "./TimeWords.js"
import { type Found, keyOf, spellingAt } from "./Words.js"
import { fixedZone, namedZoneAt, type Zone } from "./Zone.js"

/** Stands in a text where its day was. */
export const DAY_MARK = "\u{e000}"

const notUnderstood = (part: string): Unreadable =>
  new Unreadable(
    `"${part.trim()}" may be a part of its time, and is not understood`,
    "Give the op a locale, or take the date, or the date and the time, with pattern.",
  )

const HOUR = "(?:h|[時时点點시]|นาฬิกา|giờ)"
const MINUTE = "(?:min|m|[分분]|นาที|phút)"
const SECOND = "(?:s|[秒초]|วินาที|giây)"

/** "15:07:09.5", "15.07", "15 h 07 min 09 s", or a number alone. It gives the hour, the mark, the minute and the second. */
const CLOCK = new RegExp(
  `(?<!\\d[:.]?)(\\d{1,2})(?!\\d)(?:([:.]| ?${HOUR} ?)(\\d{1,2})(?!\\d)(?: ?${MINUTE}(?![a-z]))?` +
    `(?:(?:\\2|(?<!\\d) ?)(\\d{1,2}(?:[.,]\\d+)?)(?!\\d)(?: ?${SECOND}(?![a-z]))?)?)?`,
  "giu",
)
/** These make a time of a number, or of "15.07". */
const CLOCK_BEFORE = /(?<!\p{L})(kl|klo|kell|pukul|jam|ore|godz|at|um|om)\.? ?$/iu
const CLOCK_AFTER = new RegExp(`^ ?(?:${HOUR}|hrs?|Uhr|uur|u|o'clock|heures?|horas?|hs|น)(?![a-zà-ÿ])\\.?`, "iu")

const GREENWICH = "(?:UTC?|GMT|Гринуич|غرينتش|گرینویچ)"
const NAMED_OFFSET = new RegExp(`[[(]?(?<![a-z])${GREENWICH}\\]? ?([+-]) ?(\\d{1,2})(?:[:.]?(\\d\\d))?(?!\\d)`, "giu")
/** "10:00-12:00" is two times, so a dash starts an offset only after seconds or a space, or before four digits. */
const OFFSET = /^ ?([+-])(\d\d?)(?::?(\d\d))?(?![\d:]| ?[ap]\.?m\b)/i
const RANGE = /^ ?(?:-|~|〜|to|bis) ?\d/i

const ON_THE_DAY = new RegExp(`(?<!\\p{L})(?:on|le|el|il|op|den) ${DAY_MARK}`, "giu")
/** What may follow a time and say nothing about it. */
const ATTRIBUTION = /^(by|from|via|on|am|von|par|por|door|av|af|przez)(?!\p{L})/iu
const ABBREVIATION = /^\p{Lu}{2,5}(?!\p{L})/u
const WORD_FOR_TIME =
  /^[^,;|·]*?((?<!\p{L})(time|heure|hor[aá]\w*|ora|czas|čas|vrijeme|laika?s|idő|saati)(?!\p{L})|(zeit|tijd|tid|aika)(?!\p{L})|врем|時間|时间|시간)/iu
const mayBeZone = (text: string): boolean => ABBREVIATION.test(text) || WORD_FOR_TIME.test(text)

interface Notes {
  /** The hours of the day that its period, such as "PM", covers. */
  readonly hours?: ReadonlyArray<number> | undefined
  readonly zone?: Zone | undefined
}

const periodIn = (language: string, end: "start" | "end", text: string): Found<ReadonlyArray<number>> | undefined =>
  spellingAt(end, text, (name) => periodsIn(language).get(keyOf(name)))

const fillerAt = (end: "start" | "end", text: string, language: string): Found<true> | undefined =>
  spellingAt(end, text, (word) => fillersIn(language).has(keyOf(word)) || undefined)

/** The period at one end of a text: in the page's language, in English, or else in any. */
const periodAt = (
  end: "start" | "end",
  text: string,
  language: string | undefined,
): Found<ReadonlyArray<number>> | undefined => {
  const touches = end === "start" ? /^['\p{L}]/u : /[\p{L}\p{M}]\.?$/u
  // In German it means "on".
  if (!touches.test(text) || (language?.startsWith("de") && end === "start" && text.startsWith("am "))) return undefined
  const own = periodIn(language ?? "en", end, text) ?? periodIn("en", end, text)
  const isCaption =
    end === "start"
      ? /^[A-Z]{2}/.test(text)
      : fillerAt(end, text, "en") || (language !== undefined && /[a-z]\.?$/i.test(text))
  if (own || isCaption) return own
  const foreign = periodIn("", end, text)
  // A short one may as well be a caption: "de." is Hungarian for "AM".
  if (!foreign || !/^[a-z. ]{1,4}$/i.test(foreign.spelling)) return foreign
  if (language === undefined) throw notUnderstood(foreign.spelling)
  return undefined
}

/** One known thing at the start of a text. */
const noteAt = (text: string, locale: Intl.Locale | undefined): Omit<Found<Notes>, "spelling"> | undefined => {
  const language = locale?.baseName
  const [word] = CLOCK_AFTER.exec(text) ?? []
  const [universal] = /^(Z|UTC?|GMT)(?!\p{L})/iu.exec(text) ?? []
  if (word && word.length === text.length) return { meaning: {}, rest: "" }
  if (universal) return { meaning: { zone: fixedZone() }, rest: text.slice(universal.length) }
  const period = periodAt("start", text, language)
  if (period) return { meaning: { hours: period.meaning }, rest: period.rest }
  const filler = fillerAt("start", text, language ?? "en")
  // A zone's name may start with a word that is known alone: "heure normale d'Europe centrale".
  const isAlone = (rest: string): boolean => !/^ ?\p{L}/u.test(rest)
  if (filler && isAlone(filler.rest)) return { meaning: {}, rest: filler.rest }
  const zone = namedZoneAt(text, locale)
  if (zone) return { meaning: { zone: zone.meaning }, rest: zone.rest }
  if (mayBeZone(text) && !filler) return undefined
  const rest = (filler ?? (language === undefined ? fillerAt("start", text, "") : undefined))?.rest
  return rest !== undefined ? { meaning: {}, rest } : word ? { meaning: {}, rest: text.slice(word.length) } : undefined
}

const BREAK = /^[^\p{L}\p{N}']*/u

/** What follows a time. A word that touches it must be known; one that is set apart must at least be no zone. */
const notesAfter = (text: string, locale: Intl.Locale | undefined, known: Notes): Notes => {
  let notes = known
  let isApart = false
  for (let rest = text; ; ) {
    const [gap = ""] = BREAK.exec(rest) ?? []
    rest = rest.slice(gap.length)
    isApart ||= /[^ .]/.test(gap)
    if (rest === "") return notes
    if (/^\d/.test(rest) && !/^[+:.]?$|\+$/.test(gap)) return notes
    const note = /^\d/.test(rest) ? undefined : noteAt(rest, locale)
    if (!note) {
      if (ATTRIBUTION.test(rest)) return notes
      if (/^\d/.test(rest) || !isApart || (!notes.zone && mayBeZone(rest))) throw notUnderstood(rest)
      return notes
    }
    const { hours, zone } = note.meaning
    notes = { hours: notes.hours ?? (isApart ? undefined : hours), zone: notes.zone ?? zone }
    rest = note.rest
  }
}

/** What stands between a day and its time. Chinese has the zone there. */
const zoneBetween = (text: string, locale: Intl.Locale | undefined): Zone | undefined => {
  const rest = text.replace(BREAK, "")
  if (rest === "") return undefined
  const isSuspect = /^\p{Lu}{2,5}[ ,)]*$|^\p{sc=Han}{2,}(時間|时间) ?$/u.test(rest)
  const note = isSuspect || !/^\p{sc=Latin}/u.test(rest) ? noteAt(rest, locale) : undefined
  if (!note && isSuspect) throw notUnderstood(rest)
  return note?.meaning.zone ?? zoneBetween(note?.rest ?? rest.replace(/^\S+/, ""), locale)
}

/** A page may be in another language than it says, where "du. 3:07" is in the afternoon. */
const refuseForeignPeriod = (between: string, locale: Intl.Locale | undefined): void => {
  if (
    !/\p{L}{2}/u.test(between) ||
    [locale?.baseName ?? "en", "en"].some((language) => fillerAt("end", between, language))
  )
    return
  const period = periodIn("", "end", between)
  if (period) throw notUnderstood(period.spelling)
}

interface Clock {
  readonly parts: readonly [hour: string, minute: string | undefined, second: string | undefined]
  readonly before: string
  readonly after: string
}

const clocksIn = (text: string, locale: Intl.Locale | undefined): ReadonlyArray<Clock> =>
  [...text.matchAll(CLOCK)].flatMap(
    ({ 0: whole, 1: hour = "", 2: mark, 3: minute, 4: second, index }): Array<Clock> => {
      const [before, after] = [text.slice(0, index), text.slice(index + whole.length)]
      const clock: Clock = { parts: [hour, minute, second], before, after }
      if (mark !== undefined && mark !== ".") return mark === ":" && minute?.length === 1 ? [] : [clock]
      if (/[\p{Sc}#(+] ?$/u.test(before) || /^ ?[\p{Sc}%]|^[.,]\d/u.test(after)) return []
      const language = locale?.baseName
      const isMarked =
        CLOCK_AFTER.test(after) ||
        (mark === "." && (usesDots(locale) || CLOCK_BEFORE.test(before))) ||
        periodAt("start", after.trimStart(), language) ||
        periodAt("end", before.trimEnd(), language)
      if (isMarked) return minute?.length === 1 ? [] : [clock]
      if (mark === "." && minute?.length === 2 && Number(hour) < 24) throw notUnderstood(whole)
      return []
    },
  )

/** What is left of a time that has no form known here: "at 15", "T1507", "3:7", "noon". */
const STRAY_TIME = new RegExp(
  `\\d:\\d+|${DAY_MARK}[ ,]*(?:T|(?:at|um|om|à|a las|às|kl|klo|ore)\\.? )\\d+|${DAY_MARK},? \\d{3,4}(?: ?(?:h|hrs|hours|Z|UTC))?$|\\b(?:noon|midnight|midday)\\b`,
  "iu",
)

const pad = (value: number | string): string => `${value}`.padStart(2, "0")

/** The hour that a period makes of one from 0 to 12. Periods are not cut sharply, so the nearer one is taken. */
const hourOf = (shown: number, covered: ReadonlyArray<number> | undefined): number => {
  if (!covered) return shown
  const distance = (hour: number): number =>
    Math.min(...covered.map((other) => Math.min(Math.abs(hour - other), 24 - Math.abs(hour - other))))
  const [near, far] = (shown > 12 ? [shown] : [shown % 12, (shown % 12) + 12]).sort((a, b) => distance(a) - distance(b))
  if (near === undefined || distance(near) > 2 || (far !== undefined && distance(far) === distance(near)))
    throw new Unreadable("its hour does not fit its part of the day")
  return near
}

const showOffset = (minutes: number): string =>
  `${minutes < 0 ? "-" : "+"}${pad(Math.floor(Math.abs(minutes) / 60))}:${pad(Math.abs(minutes) % 60)}`

/** The time of day in a text without its day, as it follows that day in ISO 8601. None, or a range, gives nothing. */
export const timeIn = (whole: string, day: string, locale: Intl.Locale | undefined): string => {
  if (whole === DAY_MARK) return ""
  const [named, ...otherOffsets] = whole.matchAll(NAMED_OFFSET)
  const text = whole.replace(NAMED_OFFSET, " ").replace(ON_THE_DAY, DAY_MARK)
  const [clock, ...later] = clocksIn(text, locale)
  if (!clock) {
    const [stray] = STRAY_TIME.exec(text) ?? []
    if (stray !== undefined) throw notUnderstood(stray.replace(DAY_MARK, ""))
    return ""
  }
  const [hour, minute = "0", second] = clock.parts
  const [wholeSecond = "0", fraction] = second?.split(/[.,]/) ?? []
  const isIso = clock.before.endsWith(`${DAY_MARK}T`)
  const isOffset = second !== undefined || isIso || /^ ?\+|^ -\d|^-\d{4}/.test(clock.after)
  const offset = isOffset ? OFFSET.exec(clock.after) : null
  const after = clock.after.slice(offset?.[0].length)
  const isRange = RANGE.test(after) || /\d ?(?:-|~|to|bis) ?$/.test(clock.before)
  if (isRange || later.some((other) => other.after.length < after.length)) return ""
  if (otherOffsets.length > 0) throw new Unreadable("it holds several time zones")

  const [, sign, hours, minutes] = offset ?? named ?? []
  const period = isIso ? undefined : periodAt("end", clock.before.trimEnd(), locale?.baseName)
  const [, between] = (period?.rest ?? clock.before).split(DAY_MARK)
  const stated = sign === undefined ? zoneBetween(between ?? "", locale) : fixedZone(sign, hours, minutes)
  const notes = notesAfter(after, locale, { hours: period?.meaning, zone: stated })
  if (!notes.hours && Number(hour) <= 12) refuseForeignPeriod(between?.trim() ?? "", locale)
  const hour24 = hourOf(Number(hour), notes.hours)
  if (hour24 > 23 || Number(minute) > 59 || Number(wholeSecond) > 59)
    throw new Unreadable("there is no such time of day")
  const time = `T${pad(hour24)}:${pad(minute)}:${pad(wholeSecond)}`
  const zone = notes.zone?.(Date.parse(`${day}${time}Z`))
  const shownZone = zone === undefined ? "" : zone === 0 && sign === undefined ? "Z" : showOffset(zone)
  return `${time}${fraction === undefined ? "" : `.${fraction}`}${shownZone}`
}
