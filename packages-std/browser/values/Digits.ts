/** Why a text has no one value. */
export class Unreadable extends Error {
  constructor(
    reason: string,
    readonly hint?: string,
  ) {
    super(reason)
  }
}

export interface Language {
  /** The op's `locale`. */
  readonly locale?: string | undefined
  /** What the page declares, which may be empty or nonsense. */
  readonly page: string
}

export const localeOf = ({ locale, page }: Language): Intl.Locale | undefined => {
  const tag = (locale ?? page).replace("_", "-")
  try {
    // Listing the supported locales takes longer than all else in a replay.
    const [supported] = /^(en(-[a-z]{2})?)?$/i.test(tag)
      ? [tag || undefined]
      : Intl.NumberFormat.supportedLocalesOf(tag)
    return supported === undefined ? undefined : new Intl.Locale(supported)
  } catch {
    return undefined
  }
}

/** Unicode keeps each script's digits in a run of ten that starts with its zero. */
const digitValue = (digit: string): string => {
  const code = digit.codePointAt(0) ?? 0
  let offset = 0
  while (/\p{Nd}/u.test(String.fromCodePoint(code - offset - 1))) offset++
  return `${offset % 10}`
}

/** The text with ASCII digits, plain spaces and signs, and no invisible marks. */
export const plainDigits = (text: string): string =>
  text
    .replace(/(?<=\d)[.,]?([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])/g, (_, cents: string) => `\u0000${cents.normalize("NFKC")}`)
    .replace(/[⁰¹²³⁴-⁹]/g, "")
    .replace(/([.,]?)(\d*)\0/g, (_, mark: string, digits: string) => `${mark}${digits}${mark === "." ? "," : "."}`)
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/(?![0-9])\p{Nd}/gu, digitValue)
    .replace(/[−‐‑‒–—]/g, "-")
    .replace(/[’ʼ٬]/g, "'")
    .replaceAll("٫", ".")
    .replace(/\s+/g, " ")
    .trim()
