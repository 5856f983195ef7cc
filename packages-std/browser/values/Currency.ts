import { Kit } from "browserflow"

/** A sign means one currency, or one for each region that uses it. */
type Meaning = string | Readonly<Record<string, string>>

const DOLLAR = {
  US: "USD",
  CA: "CAD",
  AU: "AUD",
  NZ: "NZD",
  SG: "SGD",
  HK: "HKD",
  TW: "TWD",
  MX: "MXN",
  AR: "ARS",
  CL: "CLP",
  CO: "COP",
}
const CROWN = { SE: "SEK", NO: "NOK", DK: "DKK", IS: "ISK" }
const RUPEE = { IN: "INR", PK: "PKR", LK: "LKR", NP: "NPR" }

// biome-ignore format: a table
export const SIGNS: Readonly<Record<string, Meaning>> = {
  "€": "EUR", euro: "EUR", euros: "EUR", "£": "GBP", "円": "JPY", "₩": "KRW", "원": "KRW", "₹": "INR", "₽": "RUB", "₴": "UAH",
  "₺": "TRY", "₪": "ILS", "₫": "VND", "đ": "VND", "vnđ": "VND", "฿": "THB", "บาท": "THB", "₱": "PHP", "₦": "NGN", "₸": "KZT",
  "₾": "GEL", "₼": "AZN", "৳": "BDT", us$: "USD", u$s: "USD", c$: "CAD", ca$: "CAD", cdn$: "CAD", a$: "AUD", au$: "AUD",
  nz$: "NZD", s$: "SGD", hk$: "HKD", nt$: "TWD", mx$: "MXN", r$: "BRL", "jp¥": "JPY", "cn¥": "CNY", rmb: "CNY", "zł": "PLN",
  "kč": "CZK", ft: "HUF", lei: "RON", "лв": "BGN", "грн": "UAH", "руб": "RUB", "рублей": "RUB", "рубля": "RUB", rp: "IDR",
  rm: "MYR", tl: "TRY", "s/": "PEN", kd: "KWD", "د.ك": "KWD", bd: "BHD", "د.ب": "BHD", "ر.ع": "OMR", jd: "JOD", "د.أ": "JOD",
  "د.ت": "TND", "د.إ": "AED", "ر.س": "SAR",
  $: DOLLAR, kr: CROWN, rs: RUPEE, "¥": { JP: "JPY", CN: "CNY" }, "元": { CN: "CNY", TW: "TWD" }, fr: { CH: "CHF" },
  "р": { RU: "RUB", BY: "BYN" }, "¢": DOLLAR, "تومان": {},
}

const THREE_DECIMALS: ReadonlySet<string> = new Set(["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"])

export const hasThreeDecimals = (currency: string | null): boolean => THREE_DECIMALS.has(currency ?? "")

/** Codes that are words too count only in capitals. */
const WORDS = /^(all|top|try|cup|gel|pen|mad|bob|sos|mop|rub|cad|lak|bam|yer|ang|ars|won|cop|nok|sar)$/i

let knownCodes: ReadonlySet<string> | undefined
const codes = (): ReadonlySet<string> => (knownCodes ??= new Set(Intl.supportedValuesOf("currency")))

const LONGEST_SIGN = Math.max(...Object.keys(SIGNS).map(({ length }) => length))
const LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}]/u

/** The longest sign at one end of a text that is not part of a word, or else any currency symbol there. */
const signAt = (end: "start" | "end", text: string): string | undefined => {
  for (let length = Math.min(LONGEST_SIGN, text.length); length > 0; length--) {
    const [sign, beside] =
      end === "start" ? [text.slice(0, length), text.at(length)] : [text.slice(-length), text.at(-length - 1)]
    const isSign = Object.hasOwn(SIGNS, sign.toLowerCase()) || (length === 3 && codes().has(sign.toUpperCase()))
    if (isSign && !LETTER.test(beside ?? "")) return WORDS.test(sign) && sign !== sign.toUpperCase() ? undefined : sign
  }
  return (end === "start" ? /^\p{Sc}/u : /\p{Sc}$/u).exec(text)?.[0]
}

/** The currency signs that stand right before and right after a figure. */
export const signsAround = (before: string, after: string): ReadonlyArray<string> =>
  [
    signAt("end", before.slice(-12).replace(/[. -]{0,3}$/, "")),
    signAt("start", after.replace(/^([.,]-{1,2})? ?/, "")),
  ].filter((sign) => sign !== undefined)

/** English and Spanish name no country, and "$" on such a page settles nothing. */
const regionOf = (locale: Intl.Locale | undefined): string =>
  locale?.region ?? (locale && !["en", "es"].includes(locale.language) ? locale.maximize().region : undefined) ?? ""

/** The ISO code that some signs settle on, as in "$5 CAD" or "5 kr" on a Swedish page. */
export const currencyOf = (found: ReadonlyArray<string>, locale: Intl.Locale | undefined): string | null => {
  const meanings = found.map((sign) =>
    sign.length === 3 && codes().has(sign.toUpperCase()) ? sign.toUpperCase() : Kit.own(SIGNS, sign.toLowerCase()),
  )
  const certain = meanings.find((meaning) => typeof meaning === "string")
  return (
    certain ??
    meanings.map((meaning) => (typeof meaning === "object" ? meaning[regionOf(locale)] : undefined))[0] ??
    null
  )
}
