import type { Environment } from "@marcbachmann/cel-js"
import { cannot, OWN } from "./CelFunctions.js"

type List = ReadonlyArray<unknown>

const MAX_RANGE = 100_000

const decimalsOf = (number: number): number => {
  const [digits = "", exponent = "0"] = `${number}`.split("e")
  return (digits.split(".")[1]?.length ?? 0) - Number(exponent)
}

/** It has no more decimals than its parts, so amounts of money add up to what a person would write. */
const sum = (list: List): number => {
  let [total, decimals] = [0, 0]
  for (const item of list) {
    if (typeof item !== "number") throw cannot("sum", item, "only numbers")
    total += item
    decimals = Math.max(decimals, decimalsOf(item))
  }
  return (decimals > 100 ? total : Number(total.toFixed(decimals))) || 0
}

const kindOf = (value: unknown): string => (value instanceof Date ? "timestamp" : typeof value)

/** Orders pairs of a key and an item, as `<` would order the keys, and gives the items. Equal keys keep their order. */
const sortPairs = (name: string, pairs: ReadonlyArray<List>): List => {
  const keyed = pairs.map(([key, item]) => {
    const isOrdered = typeof key === "number" || typeof key === "string" || key instanceof Date
    if (!isOrdered || kindOf(key) !== kindOf(pairs[0]?.[0]))
      throw cannot(name, key, "only numbers, only texts or only timestamps")
    return { key, item }
  })
  return keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0)).map(({ item }) => item)
}

const sort = (name: string, list: List): List =>
  sortPairs(
    name,
    list.map((item) => [item, item]),
  )

const extreme = (name: string, at: number, list: List): unknown => {
  if (list.length === 0) throw cannot(name, list, "at least one value")
  return sort(name, list).at(at)
}

const zip = (first: List, second: List): List => {
  // To cut the longer one short would lose items in silence.
  if (first.length !== second.length)
    throw new Error(`zip() takes two lists of one size, not of ${first.length} and ${second.length}`)
  return first.map((item, index) => [item, second[index]])
}

const range = (count: number): List => {
  if (!Number.isInteger(count) || count < 0 || count > MAX_RANGE)
    throw cannot("range", count, `a whole number from 0 to ${MAX_RANGE}`)
  return Array.from({ length: count }, (_, index) => index)
}

/** Each is a function and a method. */
const OF_A_LIST: ReadonlyArray<readonly [name: string, gives: string, (list: List) => unknown]> = [
  ["sum", "double", sum],
  ["min", "dyn", (list) => extreme("min", 0, list)],
  ["max", "dyn", (list) => extreme("max", -1, list)],
  ["sort", "list<dyn>", (list) => sort("sort", list)],
  ["reverse", "list<dyn>", (list) => list.toReversed()],
]

/** `keyOf` gives equal values the same text. */
export const withLists =
  (keyOf: (value: unknown) => string) =>
  (environment: Environment): Environment => {
    for (const [name, gives, compute] of OF_A_LIST)
      environment
        .registerFunction(`${name}(list): ${gives}`, compute)
        .registerFunction(`list.${name}(): ${gives}`, compute)
    const indexOf = (list: List, item: unknown): number => list.map(keyOf).indexOf(keyOf(item))
    return environment
      .registerFunction("min(dyn, dyn): dyn", (a: unknown, b: unknown) => extreme("min", 0, [a, b]))
      .registerFunction("max(dyn, dyn): dyn", (a: unknown, b: unknown) => extreme("max", -1, [a, b]))
      .registerFunction(`${OWN}sortPairs(list): list<dyn>`, (pairs: ReadonlyArray<List>) => sortPairs("sortBy", pairs))
      .registerFunction("zip(list, list): list<dyn>", zip)
      .registerFunction("range(double): list<dyn>", range)
      .registerFunction("list.indexOf(dyn): double", indexOf)
      .registerFunction("list.lastIndexOf(dyn): double", (list: List, item: unknown) =>
        list.map(keyOf).lastIndexOf(keyOf(item)),
      )
      .registerFunction("list.contains(dyn): bool", (list: List, item: unknown) => indexOf(list, item) >= 0)
  }
