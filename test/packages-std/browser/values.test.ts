import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { toValue } from "../../../packages-std/browser/values/Value.js"

const parse = (type, text, { locale, language = "" } = {}) => {
  try {
    return toValue(text, { type, locale }, { language, base: "https://shop.test/" }, "it")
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
  ])("%j is no one amount", (text) => expect(parse("money", text)).toBe("invalid"))

  it("takes its decimal mark from the op's locale, and its currency from the page too", () => {
    expect(parse("money", "1,799 €", { locale: "de-DE" }).amount).toBe(1.799)
    expect(parse("money", "1,799 €", { language: "de" }).amount).toBe(1799)
    expect(
      ["en-CA", "en", "ja"].map((language) => parse("money", language === "ja" ? "¥5" : "$5", { language }).currency),
    ).toEqual(["CAD", null, "JPY"])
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

it("no text gives NaN, or anything but a value or extract_invalid", () => {
  const text = fc.stringOf(fc.constantFrom(..."0123456789.,' -/$€万%()²"), { maxLength: 14 })
  const property = fc.property(fc.constantFrom("number", "money", "date"), text, (type, sample) => {
    const value = parse(type, sample)
    expect(`${value.amount ?? value}`).not.toMatch(/NaN|Infinity|undefined/)
  })
  fc.assert(property, { ...SEEDED, numRuns: 3000 })
})
