// Reads prices as shops print them. The file is a JSON list of { text, amount }, with null for a text that is no price.
import { readFileSync } from "node:fs"
import { importSource, pathArgument, share } from "./support.mjs"

const prices = JSON.parse(readFileSync(pathArgument("node bench/prices.mjs FILE"), "utf8"))
const { toValue } = await importSource("packages-std/browser/values/Value.ts")

const amountOf = (text) => {
  try {
    return toValue(text, { type: "money" }, { language: "", base: "" }, "it").amount
  } catch (error) {
    if (error.code !== "tool.browser.extract_invalid") throw error
    return null
  }
}

const misses = prices
  .map((price) => ({ ...price, got: amountOf(price.text) }))
  .filter(({ amount, got }) => got !== amount)
const wrong = misses.filter(({ got }) => got !== null).length
if (misses.length > 0) console.table(misses)
console.log(
  `right ${share(prices.length - misses.length, prices.length)}, refused ${misses.length - wrong}, wrong ${wrong}`,
)
