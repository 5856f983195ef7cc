import { describe, expect, it } from "vitest"
import { toValue } from "../../../packages-std/browser/values/Value.js"

/* What Intl prints on a page of the same language is read right or refused, and never wrong. */

const LOCALES =
  `en-US en-GB en-IN en-AU en-CA en-ZA de-DE de-CH fr-FR fr-CA es-ES es-MX es-DO pt-BR it-IT nl-NL sv-SE da-DK
  nb-NO fi-FI pl-PL cs-CZ hu-HU ro-RO bg-BG ru-RU uk-UA el-GR tr-TR id-ID ms-MY he-IL ar-EG fa-IR hi-IN bn-BD th-TH vi-VN
  ja-JP ko-KR zh-CN zh-TW sw-KE`.split(/\s+/)

const REFUSED = Symbol()

const read = (type, text, language) => {
  try {
    return toValue(text, { type }, { language, base: "" }, "it")
  } catch (error) {
    if (error.code !== "tool.browser.extract_invalid") throw error
    return REFUSED
  }
}

/** The share of the samples that were read. */
const shareRead = (type, samplesIn) => {
  const results = LOCALES.flatMap((language) =>
    samplesIn(language).map(({ text, isRight }) => ({ language, text, isRight, got: read(type, text, language) })),
  )
  const taken = results.filter(({ got }) => got !== REFUSED)
  expect(taken.filter(({ got, isRight }) => !isRight(got))).toEqual([])
  return taken.length / results.length
}

describe(`in ${LOCALES.length} locales`, () => {
  it("money has its amount, and its currency or none", () => {
    const currencies = "USD EUR GBP JPY CNY AUD CAD CHF INR KWD IQD MYR ZAR EGP DOP SEK BRL IDR".split(" ")
    const samples = (language) =>
      currencies.flatMap((currency) =>
        ["symbol", "code"].flatMap((currencyDisplay) => {
          const format = new Intl.NumberFormat(language, { style: "currency", currency, currencyDisplay })
          const small = format.resolvedOptions().maximumFractionDigits === 0 ? 12 : 12.5
          return [small, -small, 12_500, -1_234_567].map((amount) => ({
            text: format.format(amount),
            isRight: (got) => got.amount === amount && [currency, null].includes(got.currency),
          }))
        }),
      )
    expect(shareRead("money", samples)).toBeGreaterThan(0.99)
  })

  it.each(["number", "money"])("a shortened %s is whole, or refused", (type) => {
    const style = type === "money" ? { style: "currency", currency: "EUR" } : {}
    const samples = (language) =>
      ["short", "long"].flatMap((compactDisplay) => {
        const format = new Intl.NumberFormat(language, { notation: "compact", compactDisplay, ...style })
        return [34, 1200, 34e3, 12e4, 12e5, 2e6, 34e6, 12e7, 12e8, 5e10, 12e11].map((value) => ({
          text: format.format(value),
          isRight: (got) => (got.amount ?? got) === value,
        }))
      })
    expect(shareRead(type, samples)).toBeGreaterThan(0.09)
  })

  it("a date has its day, its time and its offset", () => {
    const moments = { "Europe/Berlin": "2026-03-04T15:07:09+01:00", "America/Los_Angeles": "2026-07-25T00:30:00-07:00" }
    const styles = ["full", "long", "medium", "short"]
    const samples = (language) =>
      Object.entries(moments).flatMap(([timeZone, iso]) =>
        styles.flatMap((style, index) =>
          [false, true].map((hour12) => {
            const options = { dateStyle: style, timeStyle: style, timeZone, hourCycle: hour12 ? "h12" : "h23" }
            const wanted = [iso, iso, iso.slice(0, 19), `${iso.slice(0, 17)}00`][index]
            return {
              text: new Intl.DateTimeFormat(language, options).format(new Date(iso)),
              isRight: (got) => got === wanted,
            }
          }),
        ),
      )
    expect(shareRead("date", samples)).toBeGreaterThan(0.95)
  })
})
