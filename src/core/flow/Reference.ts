import * as Predicate from "effect/Predicate"
import { isList, isRecord, mapValues } from "../domain/Json.js"
import type { Reference } from "../tool/Template.js"
import { member } from "./Cel.js"
import { embed, split } from "./Expression.js"
import { SPREAD } from "./Spread.js"

const SOURCE: unique symbol = Symbol.for("browserflow/Reference/source")

const sourceOf = (value: unknown): string | undefined =>
  Predicate.hasProperty(value, SOURCE) ? `${value[SOURCE]}` : undefined

/** The references that the running callback has taken and not yet put anywhere. */
const unused = new Set<{ readonly source: string }>()

const tooEarly = (source: string): Error =>
  new Error(
    `${source} has no value until the Flow runs, so JavaScript cannot test, spread or compute with it; do that inside expr\`…\``,
  )

/** Stands for an expression. Each field read from it is a longer one, and in a template literal it becomes `${{ }}`. */
export const reference = <T>(source: string, isRoot = false): Reference<T> => {
  const taken = { source }
  if (!isRoot) unused.add(taken)
  const isSpreadable = isRoot && source === "input"
  // The Proxy answers every field that the type promises.
  return new Proxy({} as Reference<T>, {
    has: (_, key) => key === SOURCE,
    // `{ ...c.input }` comes out as YAML writes it.
    ownKeys: () => {
      if (isSpreadable) return [SPREAD]
      throw tooEarly(source)
    },
    getOwnPropertyDescriptor: (_, key) =>
      isSpreadable && key === SPREAD ? { enumerable: true, configurable: true } : undefined,
    get: (_, key) => {
      unused.delete(taken)
      if (key === SOURCE) return source
      if (isSpreadable && key === SPREAD) return embed(source)
      if (key === Symbol.toPrimitive) {
        return (hint: string) => {
          if (hint === "string") return embed(source)
          throw tooEarly(source)
        }
      }
      if (typeof key === "symbol") return undefined
      return reference(/^\d+$/.test(key) ? `${source}[${key}]` : member(source, key))
    },
  })
}

const toCel = (value: unknown): string => {
  const source = sourceOf(value)
  if (source !== undefined) return source
  if (isList(value)) return `[${value.map(toCel).join(", ")}]`
  if (isRecord(value) && Object.hasOwn(value, SPREAD)) throw tooEarly("input")
  if (isRecord(value))
    return `{${Object.entries(value)
      .map(([key, item]) => `${JSON.stringify(key)}: ${toCel(item)}`)
      .join(", ")}}`
  if (typeof value !== "string") return JSON.stringify(value ?? null)
  const pieces = split(value).map((piece) =>
    typeof piece === "string" ? JSON.stringify(piece) : `string(${piece.source})`,
  )
  return `(${pieces.join(" + ") || '""'})`
}

/** A CEL expression. What is put into it stays a value: a reference, or a literal. */
export const expr = <T = never>(text: TemplateStringsArray, ...values: ReadonlyArray<unknown>): Reference<T> =>
  reference(`(${String.raw(text, ...values.map(toCel))})`)

const toWritten = (value: unknown): unknown => {
  const source = sourceOf(value)
  if (source !== undefined) return embed(source)
  if (isList(value)) return value.map(toWritten)
  if (value instanceof Date) return value.toISOString()
  if (!isRecord(value)) return value
  return mapValues(Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)), toWritten)
}

/**
 * What a callback gives, as it would be written in YAML. To JavaScript every reference is true, so `a && b` is `b` and
 * a condition would be lost in silence. It shows as a reference that was taken and then put nowhere.
 */
export const written = (callback: () => unknown): unknown => {
  unused.clear()
  const value = toWritten(callback())
  for (const { source } of unused) throw tooEarly(source)
  return value
}
