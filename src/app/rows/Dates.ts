import type { Path } from "../../core/domain/Json.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { alternatives, type Shape } from "../../core/tool/Shape.js"
import { shapeAt } from "./Spread.js"

/* Which texts of an output are dates. Their looks never decide. */

const isDate = (shape: Shape): boolean =>
  alternatives(shape).every((each) => each.type === "null" || (each.type === "string" && each.format === "date"))

/** Each field at any depth. A list's elements go by the name of the list. */
const fieldsOf = (shape: Shape, name = ""): ReadonlyArray<readonly [string, Shape]> =>
  alternatives(shape).flatMap((each) => {
    if (each.type === "list") return fieldsOf(each.of, name)
    if (each.type !== "object") return each.type === "null" ? [] : [[name, each]]
    return Object.entries(each.fields).flatMap(([key, field]) => fieldsOf(field, key))
  })

/** What an expression has filtered or sorted has no known shape, but keeps the names that the Tools gave its fields. */
export const datesOf = ({ output, tools }: Compiled): ((path: Path) => boolean) => {
  const byName = new Map<unknown, boolean>()
  for (const { contract } of tools.values())
    for (const [name, shape] of fieldsOf(contract.output)) byName.set(name, isDate(shape) && (byName.get(name) ?? true))
  return (path) => {
    const shape = shapeAt(output, path)
    if (shape && shape.type !== "unknown") return isDate(shape)
    return byName.get(path.findLast((key) => typeof key === "string")) === true
  }
}
