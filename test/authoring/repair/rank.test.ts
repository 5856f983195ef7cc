import { expect, test } from "vitest"
import { rank } from "../../../src/authoring/repair/Rank.js"

const isClear = (old, now) => {
  const candidate = { id: 0, identity: 0, tag: "button", role: "button", facts: { name: now }, beside: [], place: "" }
  const wanted = { use: "click", purpose: "control", tag: "button", role: "button", facts: { name: old } }
  return rank(wanted, [candidate], { status: "missing", matches: [] }).isClear
}

test.each([
  ["Search", "Search the shop"],
  ["Sign in", "Log in"],
  ["Add to cart", "Add to basket"],
  ["Place order", "Buy now"],
  ["Pay $12.00", "Pay now"],
  ["Suchen", "Produkte suchen"],
])("%s has clearly become %s", (old, now) => expect(isClear(old, now)).toBe(true))

test.each([
  ["Place order", "Cancel order"],
  ["Edit", "Delete"],
  ["Sign in", "Sign up"],
  ["Subscribe", "Unsubscribe"],
  ["Save", "Don't save"],
  ["Save", "Save as draft"],
  ["Search", "Save search"],
  ["Delete", "Delete customer"],
  ["Add to cart", "Add to wishlist"],
  ["Download invoice", "Download report"],
  ["Page 2", "Page 3"],
  ["Euros to dollars", "Dollars to euros"],
  ["Löschen", "Alle löschen"],
])("%s has not clearly become %s", (old, now) => expect(isClear(old, now)).toBe(false))
