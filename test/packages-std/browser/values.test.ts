import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { toValue } from "../../../packages-std/browser/values/Value.js"

const parse = (type, text, { locale, language = "", currencies, pattern, optional } = {}) => {
  try {
    return toValue(
      text,
      { type, locale, pattern, optional },
      { language, currencies, base: "https://shop.test/" },
      "it",
    )
  } catch (error) {
    expect(error.code).toBe("tool.browser.extract_invalid")
    return "invalid"
  }
}
const SEEDED = { seed: 1, numRuns: 300 }

describe("money", () => {
  it.each([
    ["$12.50", 12.5, null],
    ["US$ 1,299", 1299, "USD"],
    ["$5 CAD", 5, "CAD"],
    ["1.299,00 €", 1299, "EUR"],
    ["1\u202f299,5\u00a0zł", 1299.5, "PLN"],
    ["CHF 1’299.–", 1299, "CHF"],
    ["49,- Kč", 49, "CZK"],
    ["¥1,280", 1280, null],
    ["１，２８０円（税込）", 1280, "JPY"],
    ["1万2800円", 12800, "JPY"],
    ["Rp 31.500", 31500, "IDR"],
    ["₹1,23,456.50", 123456.5, "INR"],
    ["Rs.750", 750, null],
    ["١٢٬٥٠٠٫٢٥ د.إ", 12500.25, "AED"],
    ["KWD 1.250", 1.25, "KWD"],
    ["0.125 €", 0.125, "EUR"],
    ["12€50", 12.5, "EUR"],
    ["1,200€ 50", 1200.5, "EUR"],
    ["$19⁹⁹", 19.99, null],
    ["$.75", 0.75, null],
    ["75¢", 0.75, null],
    ["-£5.00", -5, "GBP"],
    ["€ -5,00", -5, "EUR"],
    ["Lamp - £5", 5, "GBP"],
    ["2 for £5", 5, "GBP"],
    ["£8.00 (was £10.00)", 8, "GBP"],
    ["20% off: 8 €", 8, "EUR"],
    ["3,49 € / 100 g", 3.49, "EUR"],
    ["$19.99 $19.99", 19.99, null],
    ["Free!", 0, null],
    ["from $12", 12, null],
    ["da 5,00 €", 5, "EUR"],
    ["DA 5,00 €", 5, "EUR"],
    ["2 L 3,49 €", 3.49, "EUR"],
    ["£5 ALL SIZES", 5, "GBP"],
    ["12,50 €HT", 12.5, "EUR"],
    ["-RM 12.50", -12.5, "MYR"],
    ["-R 12,50", -12.5, null],
    ["CHF-12.50", -12.5, "CHF"],
    ["Balance: - $5", -5, null],
    ["E£12.50", 12.5, "EGP"],
    ["IQD 12,500", 12500, "IQD"],
    ["12,50 NT$", 12.5, "TWD"],
    ["12 Canadian dollars", 12, "CAD"],
  ])("%s is %s %s", (text, amount, currency) => expect(parse("money", text)).toMatchObject({ amount, currency }))

  it.each([
    "",
    "Sold out",
    "Free shipping",
    "50% off",
    "$10 $8",
    "10 - 20 €",
    "$19 99",
    "$1.2M",
    "3 млн ₽",
    "($5.00)",
    "99p",
    "1,23,4",
    "12.03.2026",
    "$1.2T",
    "₹12L",
    "34 Tausend €",
    "£5 m",
    "12 TEUR",
    "k€ 12",
    "12 Mkr",
    "12 € Mio",
    "1兆2000億円",
    "2 million 500 €",
    "50 cents",
    "$1½",
    "-Xyz 12.50",
    "€ - 5,00",
    "12,50 €-",
    "(12,50 $ US)",
  ])("%j is no one amount", (text) => expect(parse("money", text)).toBe("invalid"))

  it("takes its decimal mark from the op's locale, and its currency from the page too", () => {
    expect(parse("money", "1,799 €", { locale: "de-DE" }).amount).toBe(1.799)
    expect(
      ["en-CA", "en", "ja"].map((language) => parse("money", language === "ja" ? "¥5" : "$5", { language }).currency),
    ).toEqual(["CAD", null, "JPY"])
  })

  it.each([
    ["AU $12.50", "en-US", "AUD"],
    ["AUD $12.50", "en-US", "AUD"],
    ["RD$12.50", "en-US", "DOP"],
    ["$12.50 AU", "en-US", "AUD"],
    ["$12.50 / month (CAD)", "en-US", "CAD"],
    ["XY$12.50", "en-US", null],
    ["12,50 $ US", "fr-CA", "USD"],
    ["12,50 $", "fr-CA", "CAD"],
    ["12,50 $", "de", null],
    ["R 12,50", "en-ZA", "ZAR"],
    ["12,50 kr", "sv", "SEK"],
    ["€12.50 USD", "en-US", null],
  ])("%s on a page in %s is %s", (text, language, currency) =>
    expect(parse("money", text, { language })).toMatchObject({ amount: 12.5, currency }),
  )

  it.each([
    ["$41", ["CAD"], "CAD"],
    ["$41", ["VAT", "CAD"], "CAD"],
    ["$41", ["CAD", "AUD"], null],
    ["$41", ["VAT", "EUR", "TOP"], "USD"],
    ["US$41", ["CAD"], "USD"],
    ["$41 NZD", ["CAD"], "NZD"],
    ["£41", ["EGP"], "EGP"],
    ["€41", ["USD"], "EUR"],
    ["41", ["VAT", "CHF"], "CHF"],
  ])("%s on an American page that states %j is %s", (text, currencies, currency) =>
    expect(parse("money", text, { language: "en-US", currencies }).currency).toBe(currency),
  )

  it.each([
    ["1,799 €", "de", 1.799],
    ["1,799", "de", 1.799],
    ["$3.499", "en-US", 3.499],
    ["£1.459", "en-GB", 1.459],
    ["$3.499", "en", "invalid"],
    ["1.299 €", "en-US", "invalid"],
    ["$1,299", "es", "invalid"],
    ["$699,000", "de", "invalid"],
    ["€1,299", "de", "invalid"],
    ["$1,299", "fr-CA", "invalid"],
    ["€ 1,799", "nl", 1.799],
    ["KWD 1,250", "en", "invalid"],
    ["1.799 €", "de", 1799],
    ["Rp 31.500", "en", 31500],
    ["1,250 TND", "fr", 1.25],
  ])("%s on a page in %s is %s", (text, language, wanted) => {
    const value = parse("money", text, { language })
    expect(value.amount ?? value).toBe(wanted)
  })

  it("reads what Intl prints, in any locale", () => {
    const locale = fc.constantFrom(
      "en-US",
      "en-IN",
      "de-DE",
      "de-CH",
      "fr-FR",
      "es-ES",
      "pt-BR",
      "nl-NL",
      "sv-SE",
      "pl-PL",
      "ru-RU",
      "tr-TR",
      "ja-JP",
      "ar-EG",
      "hi-IN",
      "he-IL",
    )
    const property = fc.property(
      locale,
      fc.constantFrom("EUR", "GBP", "CHF"),
      fc.integer({ min: -1e9, max: 1e9 }),
      (tag, currency, cents) => {
        const text = new Intl.NumberFormat(tag, { style: "currency", currency }).format(cents / 100)
        expect(parse("money", text).amount, text).toBe(cents / 100)
      },
    )
    fc.assert(property, SEEDED)
  })
})

describe("a number", () => {
  it.each([
    ["42 units", {}, 42],
    ["−3,5 °C", {}, -3.5],
    ["12.5%", {}, 12.5],
    ["1,234,567", {}, 1234567],
    ["1 234,567", {}, 1234.567],
    ["A-17", {}, 17],
    ["120 m²", {}, 120],
    ["1,234", { language: "en" }, 1234],
    ["1,234", { language: "en", locale: "fr" }, 1.234],
    ["1,234", {}, "invalid"],
    ["3 of 10", {}, "invalid"],
    ["1.2k", {}, "invalid"],
    ["34 Tausend", { language: "en" }, "invalid"],
    ["elfu 12", {}, "invalid"],
    ["1,2 t", { language: "da" }, "invalid"],
    ["1,2 t", { language: "de" }, 1.2],
    ["12 mi", { language: "en-US" }, 12],
    ["120 m", { language: "en-GB" }, 120],
    ["5 min", {}, 5],
    ["5km", {}, 5],
    ["R-17", {}, 17],
    ["12345678901234567890", {}, "invalid"],
    ["n/a", {}, "invalid"],
  ])("%s %j is %s", (text, setting, wanted) => expect(parse("number", text, setting)).toBe(wanted))
})

describe("a date", () => {
  it.each([
    "2026-03-04",
    "2026/3/4",
    "2026年3月4日(水)",
    "２０２６年３月４日",
    "令和8年3月4日",
    "2026년 3월 4일",
    "Wednesday, March 4th, 2026",
    "4 Mar 2026",
    "04-MAR-26",
    "Due 4. März 2026",
    "4 de marzo de 2026",
    "mer. 4 mars 2026",
    "4 марта 2026 г.",
  ])("%s", (text) => expect(parse("date", text)).toBe("2026-03-04"))

  it.each([
    ["03/04/2026", { language: "en-US" }, "2026-03-04"],
    ["03/04/2026", { language: "en-US", locale: "fr" }, "2026-04-03"],
    ["03.04.26", { language: "de" }, "2026-04-03"],
    ["25/12/2026", {}, "2026-12-25"],
    ["Mar 4, 2026, 2:30 PM", {}, "2026-03-04T14:30:00"],
    ["2026-03-04T23:30:00-05:00", {}, "2026-03-04T23:30:00-05:00"],
    ["4 March 2026, 10:00-12:00", {}, "2026-03-04"],
    ["4/3/26, 3:07 μ.μ.", { language: "el" }, "2026-03-04T15:07:00"],
    ["4 March 2026, 3:07 μ.μ.", { language: "en" }, "2026-03-04T15:07:00"],
    ["2026. 3. 4. PM 3:07", { language: "ko" }, "2026-03-04T15:07:00"],
    ["2026年3月4日 晚上12:30", { language: "zh" }, "2026-03-04T00:30:00"],
    ["4 mars 2026 à 15 h 07", {}, "2026-03-04T15:07:00"],
    ["4. marts 2026 kl. 15.07", {}, "2026-03-04T15:07:00"],
    ["4.3.2026 - 10.05", { language: "fi" }, "2026-03-04T10:05:00"],
    ["4. März 2026, 15 Uhr", {}, "2026-03-04T15:00:00"],
    ["12:30 am 4. März 2026", { language: "de" }, "2026-03-04T12:30:00"],
    ["March 4, 2026 at 3 in the afternoon", {}, "2026-03-04T15:00:00"],
    ["March 4, 2026 at 3:07", { language: "en" }, "2026-03-04T03:07:00"],
    ["4 marzo 2026 alle ore 10:07", { language: "it" }, "2026-03-04T10:07:00"],
    ["Edited March 4, 2026 - 3:07 PM by Ann", {}, "2026-03-04T15:07:00"],
    ["March 4, 2026, 15:07, Room 4", {}, "2026-03-04T15:07:00"],
    ["Order 12 of March 4, 2026 (2 hours ago)", {}, "2026-03-04"],
    ["March 4, 2026, 3-5 PM", {}, "2026-03-04"],
    ["2026-03-04T15:07:09.250Z", {}, "2026-03-04T15:07:09.250Z"],
    ["4 March 2026, 15:07 GMT+1", {}, "2026-03-04T15:07:00+01:00"],
    ["4 March 2026, 15:07 UTC−3:30", {}, "2026-03-04T15:07:00-03:30"],
    ["4 March 2026, 15:07 CEST", {}, "2026-03-04T15:07:00+02:00"],
    ["Mar 04 2026 15:07:00 GMT+0100 (Central European Standard Time)", {}, "2026-03-04T15:07:00+01:00"],
    ["June 18, 2027 5:00 PM PDT", {}, "2027-06-18T17:00:00-07:00"],
    ["5 PM on January 15, 2027 (Pacific Time)", {}, "2027-01-15T17:00:00-08:00"],
    ["2026-07-04 15:07 Europe/Berlin", {}, "2026-07-04T15:07:00+02:00"],
    ["2026-03-04 15:07 IST", { language: "en-IN" }, "2026-03-04T15:07:00+05:30"],
    ["4 มีนาคม 2569", {}, "2026-03-04"],
    ["2026-03-04 15:07 IST", { language: "en" }, "invalid"],
    ["2026-03-04 15:07 XYZT", {}, "invalid"],
    ["2026-03-04 15:07 (Berlin time)", {}, "invalid"],
    ["June 18, 2027 5:00 PM PST", {}, "invalid"],
    ["November 1, 2026 1:30 AM ET", {}, "invalid"],
    ["2026. március 4. du. 3:07", { language: "en" }, "invalid"],
    ["4 March 2026 3:07 arvo", {}, "invalid"],
    ["4 March 2026 15:07 AM", {}, "invalid"],
    ["4 March 2026, 12.50", { language: "en" }, "invalid"],
    ["4 March 2026 at 15", {}, "invalid"],
    ["4 March 2026 at noon", {}, "invalid"],
    ["2026年3月4日 3時半", {}, "invalid"],
    ["01.03.26 - 05.03.26", { language: "da" }, "invalid"],
    ["4/3/69", { language: "th" }, "invalid"],
    ["۱۴۰۴/۱۲/۱۳", {}, "invalid"],
    ["H31.04.30", { language: "ja" }, "invalid"],
    ["03/04/2026", {}, "invalid"],
    ["03/04/2026", { language: "en" }, "invalid"],
    ["30 February 2026", {}, "invalid"],
    ["March 4", {}, "invalid"],
    ["3-5 March 2026", {}, "invalid"],
    ["2026-03-04 to 2026-03-05", {}, "invalid"],
  ])("%s %j is %s", (text, setting, wanted) => expect(parse("date", text, setting)).toBe(wanted))

  it("reads what Intl prints, given the locale", () => {
    const locale = fc.constantFrom(
      "en-US",
      "en-GB",
      "de",
      "fr",
      "es",
      "it",
      "pt-BR",
      "nl",
      "sv",
      "fi",
      "pl",
      "cs",
      "hu",
      "ru",
      "uk",
      "tr",
      "ja",
      "ko",
      "zh",
      "vi",
      "id",
    )
    const property = fc.property(
      locale,
      fc.constantFrom("full", "long", "medium", "short"),
      fc.integer({ min: 11_000, max: 25_000 }),
      (tag, dateStyle, days) => {
        const date = new Date(days * 86_400_000)
        const text = new Intl.DateTimeFormat(tag, { dateStyle, timeZone: "UTC" }).format(date)
        expect(parse("date", text, { locale: tag }), `${tag}: ${text}`).toBe(date.toISOString().slice(0, 10))
      },
    )
    fc.assert(property, SEEDED)
  })
})

it.each(["^(a+)+$", `^${"a*".repeat(20)}$`])("the pattern %s is stopped", (pattern) => {
  const read = () => toValue(`${"a".repeat(60)}!`, { pattern }, { language: "", base: "" }, "it")
  expect(read).toThrow("ran too long")
})

describe("text from which a secret was scrubbed", () => {
  it.each([
    ["number", "99[secret:pw]001", { pattern: "\\d+" }],
    ["number", "No. 99[secret:pw]", {}],
    ["money", "$5[secret:pw]", { optional: true }],
    ["text", "Order 99[secret:pw]001", { pattern: "Order (\\d+)" }],
    ["text", "Order [secret:pw]", { pattern: "Order (\\d+)", optional: true }],
  ])("is not parsed or cut: %s %s %j", (type, text, field) => expect(parse(type, text, field)).toBe("invalid"))

  it("may be given whole", () => expect(parse("text", "Hello, [secret:user]")).toBe("Hello, [secret:user]"))
})

it("no text gives NaN, or anything but a value or extract_invalid", () => {
  const text = fc.stringOf(fc.constantFrom(..."0123456789.,' -/$€万%()²:+hK"), { maxLength: 14 })
  const property = fc.property(fc.constantFrom("number", "money", "date"), text, (type, sample) => {
    const value = parse(type, sample)
    expect(`${value.amount ?? value}`).not.toMatch(/NaN|Infinity|undefined/)
  })
  fc.assert(property, { ...SEEDED, numRuns: 3000 })
})
