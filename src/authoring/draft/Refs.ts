import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { formatPath, isList, isObject, type Json, type JsonObject, type Path, toJson } from "../../core/domain/Json.js"
import type { Target } from "../../core/domain/Target.js"
import { quote } from "../../core/domain/Text.js"
import type { Purpose } from "../../page/draft/Protocol.js"

/* An op as an agent gives it, with `{ ref }` for targets, becomes one that a person could have written. */

type Resolve = (ref: number, purpose: Purpose) => Promise<Target | undefined>

const UNSUITED: Readonly<Record<string, string>> = {
  rows: "is in no row of a list",
  field: "is in none of the rows that each matches",
  turn: "is a page's number, and not one that stands for the next page on every page",
}

const invalid = (path: Path, message: string, hint: string): Diagnostic =>
  new Diagnostic({ code: "ops.invalid", message: `${formatPath(path)}: ${message}`, hint })

const readingOf = ({ attribute }: JsonObject): Purpose["reads"] => ({
  attribute: typeof attribute === "string" ? attribute : undefined,
})

/** What the value under a key of an op, a field or a target is for. */
const purposeOf = (owner: JsonObject, key: string, outer: Purpose): Purpose => {
  const { op } = owner
  const each = outer.each
  if (key === "each") return { use: "rows" }
  if (key === "next") return { use: "turn" }
  if (key === "frame") return { use: "frame" }
  if (key === "fields") return { use: "field", each }
  if (outer.use === "field") return { ...outer, reads: readingOf(owner) }
  if (key !== "target" || typeof op !== "string") return { use: "hover", each }
  return { use: op, each, reads: op === "extract" ? readingOf(owner) : undefined }
}

export const withoutRefs = async (op: Json, resolve: Resolve): Promise<Json> => {
  const targetOf = async ({ ref, ...rest }: JsonObject, purpose: Purpose, path: Path): Promise<Json> => {
    const [, number] = /^e(\d{1,9})$/.exec(`${ref}`) ?? []
    if (!number || Object.keys(rest).length > 0)
      throw invalid(path, `${quote({ ref, ...rest })} is no ref.`, 'Write it alone, as in { "ref": "e12" }.')
    const target = await resolve(Number(number), purpose)
    if (target) return toJson(target)
    const why = UNSUITED[purpose.use] ?? "is known only by a text with a secret in it"
    throw invalid(path, `${ref} ${why}.`, "Take another ref, or write the target yourself.")
  }

  const walk = async (value: Json, purpose: Purpose, path: Path): Promise<Json> => {
    if (isList(value)) return Promise.all(value.map((item, index) => walk(item, purpose, [...path, index])))
    if (!isObject(value)) return value
    // A list may have a field of this name.
    if (typeof value.ref === "string") return targetOf(value, purpose, path)
    if (value.all === true && isObject(value.target) && "ref" in value.target)
      throw invalid(path, "all takes every match, and a ref names one element.", "Read a list with each and fields.")
    const each = value.each === undefined ? undefined : await walk(value.each, { use: "rows" }, [...path, "each"])
    const entries = Object.entries(value).map(async ([key, item]) => {
      if (key === "each" || key === "items") return [key, key === "each" ? each : item]
      const isOfRows = isObject(each) && (key === "fields" || key === "do")
      return [key, await walk(item, purposeOf(value, key, isOfRows ? { ...purpose, each } : purpose), [...path, key])]
    })
    return Object.fromEntries(await Promise.all(entries))
  }

  return walk(op, { use: "hover" }, ["op"])
}
