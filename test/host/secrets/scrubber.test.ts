import { FastCheck as fc } from "effect"
import { expect, it } from "vitest"
import { Scrubber } from "../../../src/host/secrets/Scrubber.js"
import { spellings } from "../../support/spellings.js"

const scrub = (secret, text) => {
  const scrubber = new Scrubber()
  scrubber.add("key", secret)
  return scrubber.text(text)
}

it("no spelling of any secret survives, and scrubbing twice changes nothing", () => {
  const secret = fc
    .stringOf(fc.constantFrom(..."abcXYZ019 +/=&%\"'<>\\.*?()é€😀"), { minLength: 10, maxLength: 40 })
    .filter((text) => text.trim().length >= 10)
  const property = fc.property(secret, (value) => {
    for (const spelling of spellings(value)) {
      const clean = scrub(value, `before ${spelling} after`)
      expect(clean, spelling).toMatch(/^before.{0,12}\[secret:key\].{0,12}after$/s)
      expect(scrub(value, clean)).toBe(clean)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 60 })
})

it.each([
  ["4111111111111111", "4111 1111 1111 1111"],
  ["4111111111111111", "4111 - 1111 - 1111 - 1111"],
  ["4111111111111111", "4111+1111%201111&nbsp;1111"],
  ["4111 1111 1111 1111", "4111111111111111"],
  ["4111-1111-1111-1111", "4111\u00a01111\\u00a01111%C2%A01111"],
  ["de89370400440532013000", "DE89 3704 0044 0532 0130 00"],
  ["12345678909", "123.456.789-09"],
])("the number %s goes where it is regrouped as %s", (secret, shown) =>
  expect(scrub(secret, `No. 7 ${shown} 8`)).toBe("No. 7 [secret:key] 8"),
)

it("a short secret goes only as a whole word", () =>
  expect(scrub("1299", "pin=1299 %201299 $12990 a1299")).toBe("pin=[secret:key] %20[secret:key] $12990 a1299"))

it("the key in a webhook's address goes by itself too", () => {
  const secret = "https://hooks.test/services/T0A1B2C3D4/9f86d081884c7d65?token=abcdefgh"
  expect(scrub(secret, "No 9f86d081884c7d65 in services, nor abcdefgh")).toBe(
    "No [secret:key] in services, nor [secret:key]",
  )
})

it("two secrets that overlap leave nothing of either", () => {
  const scrubber = new Scrubber()
  scrubber.add("a", "first-shared")
  scrubber.add("b", "shared-second")
  expect(scrubber.text("<first-shared-second>")).toBe("<[secret:a]>")
})

it("a secret as long as a private key is scrubbed", () => {
  const secret = Buffer.from(Array.from({ length: 9000 }, (_, index) => (index * 7919) % 251))
    .toString("base64")
    .replace(/.{64}/g, "$&\n")
  expect(scrub(secret, JSON.stringify({ secret }))).toBe('{"secret":"[secret:key]"}')
})
