import { expect, it, vi } from "vitest"
import { commonSigns } from "../../../packages-std/browser/values/Signs.js"
import { asDate, asMoney, asNumber } from "../../../src/authoring/exchange/script/helpers/values.mjs"

vi.stubGlobal("SIGNS", commonSigns())

const read = (as, text, language) => {
  try {
    const value = as(text, { language })
    return value.text === undefined ? value : `${value.amount} ${value.currency}`
  } catch (error) {
    expect(error.message).toContain(text)
    return "stop"
  }
}

it.each([
  ["AU $12.50", "en-US", "12.5 AUD", asMoney],
  ["RD$12.50", "en-US", "12.5 null", asMoney],
  ["12,50 $ US", "fr-CA", "12.5 USD", asMoney],
  ["E£12.50", "en", "12.5 EGP", asMoney],
  ["-RM 12.50", "en", "-12.5 MYR", asMoney],
  ["IQD 12,500", "en", "12500 IQD", asMoney],
  ["1.799 €", "de", "1799 EUR", asMoney],
  ["1,799 €", "de", "stop", asMoney],
  ["$1.2T", "en", "stop", asMoney],
  ["₹12L", "en-IN", "stop", asMoney],
  ["34 Tausend", "en", "stop", asNumber],
  ["34 mln", "pl", "stop", asNumber],
  ["34 items", "en", 34, asNumber],
  ["March 4, 2026 at 3:07 PM", "en", "2026-03-04T15:07:00", asDate],
  ["4.3.2026, 10:07 Uhr", "de", "2026-03-04T10:07:00", asDate],
  ["2026-03-04T10:07:00+01:00", "en", "2026-03-04T10:07:00+01:00", asDate],
  ["4/3/26, 3:07 μ.μ.", "el", "stop", asDate],
  ["2026. 3. 4. 오후 3:07", "ko", "stop", asDate],
  ["4 March 2026, 15:07 GMT+1", "en", "stop", asDate],
  ["4 March 2026, 15:07 CEST", "en", "stop", asDate],
  ["4/3/69", "th", "stop", asDate],
])("to an exported script, %s on a page in %s is %s", (text, language, wanted, as) =>
  expect(read(as, text, language)).toBe(wanted),
)
