import { attempt, frameOf, IsoDate, suggest } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { asRows, checkMatches, fromRows } from "../All.js"
import { Block, define, Name } from "../Definition.js"
import { type Field, isFigure, Rows, Value } from "../Field.js"
import { readList } from "../List.js"
import { doRows } from "../RowOps.js"
import { substitute } from "../Substitution.js"
import { toValue } from "../values/Value.js"

const Money = Schema.Struct({ amount: Schema.Number, currency: Schema.NullOr(Schema.String), text: Schema.String })

const valueSchema = ({ type }: Field): Schema.Schema.AnyNoContext =>
  type === "money" ? Money : type === "number" ? Schema.Number : type === "date" ? IsoDate : Schema.String

const cellSchema = (field: Field): Schema.Schema.AnyNoContext =>
  field.all ? Schema.Array(valueSchema(field)) : field.optional ? Schema.NullOr(valueSchema(field)) : valueSchema(field)

export const extract = define("extract", {
  fields: { as: Name, ...Value.fields, ...Rows.fields, do: Schema.optional(Block) },
  traits: (operation) => {
    const { each, next, attribute, all, target } = operation
    if (all && target) return { commits: "declared", onlyLooks: next === undefined, list: asRows(operation, target) }
    if (each && operation.do) return { commits: "declared", repeats: "row", list: { ...operation, each } }
    return each
      ? { commits: "declared", onlyLooks: next === undefined, list: { ...operation, each } }
      : { commits: "declared", onlyLooks: true, points: "value", reads: operation, readsText: attribute === undefined }
  },
  words: ({ as }) => `${as} from`,
  either: ["target", "each"],
  faults: (operation) => {
    const { each, fields = {}, key, all } = operation
    const ofRows = Record.keys(Rows.fields).filter((name) => !(all && ["next", "limit", "empty"].includes(name)))
    const foreign = each ? (["attribute", "pattern", "type", "all"] as const) : ofRows
    const names = Object.keys(fields)
    return [
      ...foreign
        .filter((name) => operation[name] !== undefined)
        .map((name) => ({
          path: [name],
          message: each ? `in a list, ${name} belongs on a field.` : `${name} goes only with each.`,
        })),
      ...(operation.do && !each ? [{ path: ["do"], message: "do goes only with each." }] : []),
      ...(each && names.length === 0 ? [{ message: "a list needs fields." }] : []),
      ...(key === undefined || names.includes(key)
        ? []
        : [{ path: ["key"], message: `there is no field "${key}".`, hint: suggest(key, names) }]),
      ...Object.entries(fields)
        .filter(([, { target }]) => target && frameOf(target))
        .map(([name]) => ({ path: ["fields", name], message: "a field is found inside its row; put frame on each." })),
      ...Object.entries(fields)
        .filter(([name, field]) => field.all && (name === key || !field.target))
        .map(([name]) => ({
          path: ["fields", name, "all"],
          message: name === key ? "a key is one value, so it cannot have all." : "all needs a target.",
        })),
    ]
  },
  textFault: (text, key) => {
    try {
      if (key === "pattern") new RegExp(text.replace(/\$\{\{.*?\}\}/g, "x"))
      return undefined
    } catch (error) {
      return { message: `${error instanceof Error ? error.message : error}.` }
    }
  },
  gives: ({ fields, type, all }, inner) =>
    fields ? Schema.Array(Schema.Struct({ ...Record.map(fields, cellSchema), ...inner })) : cellSchema({ type, all }),
  perform: ({ do: inner, when: _, ...written }, stage) => {
    const { browser, values, proof, find } = stage
    const operation = substitute(written, values)
    const target = find(written.target ?? {})
    const { as, each, attribute, timeout, expect } = operation
    return Effect.gen(function* () {
      if (expect) yield* browser.act({ op: "waitFor", target: expect, expect, timeout })
      if (operation.all) return fromRows(yield* readList(browser, asRows(operation, operation.target ?? {}), proof), as)
      if (each && inner) return yield* doRows({ ...operation, each }, stage)
      if (each)
        return yield* Effect.tap(readList(browser, { ...operation, each }, proof), (list) =>
          checkMatches(list, operation),
        )
      const outcome = yield* browser.read({ op: "value", target, attribute, figure: isFigure(operation), timeout })
      return { value: yield* attempt(() => toValue(outcome.rows[0]?.[0] ?? null, operation, outcome, `"${as}"`)) }
    })
  },
})
