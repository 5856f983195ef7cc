import { usage } from "../../core/domain/Diagnostic.js"
import { isList, isObject, type Json, own, type Path } from "../../core/domain/Json.js"
import { quote } from "../../core/domain/Text.js"
import { allows, alternatives, child, keysOf, type Shape, UNKNOWN } from "../../core/tool/Shape.js"

/* From one output to the lines of a table. */

export type Keys = ReadonlyArray<string>

export interface Spread {
  readonly output: Json | undefined
  /** Where a value of this line stood in the Run's output. */
  readonly originOf: (keys: Keys) => Path
}

export const shapeAt = (shape: Shape, path: Path): Shape | undefined =>
  path.reduce<Shape | undefined>((outer, key) => outer && child(outer, key), shape)

export const valueAt = (value: Json | undefined, keys: Keys): Json | undefined =>
  keys.reduce((outer, key) => (isObject(outer) ? own(outer, key) : undefined), value)

/** The places of the lists that a shape is known to have. */
const listsOf = (shape: Shape, keys: Keys = []): ReadonlyArray<Keys> =>
  alternatives(shape).some(({ type }) => type === "list")
    ? [keys]
    : keysOf(shape).flatMap((key) => listsOf(child(shape, key) ?? UNKNOWN, [...keys, key]))

export const nameOf = (keys: Keys): string => keys.join(".") || "output"

/** The place of the list that `--spread` names. Throws where the output can have no such list. */
export const listNamed = (name: string, shape: Shape): Keys => {
  const known = listsOf(shape)
  const isList = (keys: Keys): boolean => allows(shapeAt(shape, keys) ?? { type: "null" }, "list")
  const meant = name === "output" ? [[], [name]] : [name.split("."), [name]]
  const keys = known.find((each) => nameOf(each) === name) ?? meant.find(isList)
  if (keys) return keys
  const hint = known.length > 0 ? `Its lists: ${known.map(nameOf).join(", ")}.` : undefined
  throw usage(`--spread names a list of the output, which has none called ${quote(name)}.`, hint)
}

/** The lists of objects in an output. One without elements goes by its shape. */
export const tablesIn = (output: Json, shape: Shape): ReadonlyArray<Keys> => {
  const [sure, possible]: readonly [Array<Keys>, Array<Keys>] = [[], []]
  const visit = (value: Json, keys: Keys): void => {
    const element = shapeAt(shape, [...keys, 0])
    if (isObject(value)) for (const [key, inner] of Object.entries(value)) visit(inner, [...keys, key])
    else if (isList(value) && value.length > 0) {
      if (value.some(isObject) && value.every((item) => item === null || isObject(item))) sure.push(keys)
    } else if (element && keysOf(element).length > 0) sure.push(keys)
    else if (isList(value) && allows(element ?? UNKNOWN, "object")) possible.push(keys)
  }
  visit(output, [])
  return sure.length > 0 ? sure : possible
}

/** An output with another value in the place of one. Undefined leaves it out. */
const replaced = (output: Json | undefined, [key, ...inner]: Keys, value: Json | undefined): Json | undefined => {
  if (key === undefined) return value
  if (!isObject(output)) return output
  const entries = Object.entries(output).map(([name, old]) => [name, name === key ? replaced(old, inner, value) : old])
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined))
}

export const whole = (output: Json | undefined): Spread => ({ output, originOf: (keys) => keys })

/** An element's fields stand beside the rest of the output. One whose name is taken stays under the list's. */
export const withElement = (output: Json | undefined, list: Keys, element: Json | undefined): Spread => {
  const rest = replaced(output, list, undefined)
  const fields = isObject(element) ? Object.entries(element) : []
  const isTaken = (name: string): boolean => isObject(output) && Object.hasOwn(output, name)
  const [staying, raised] = [fields.filter(([name]) => isTaken(name)), fields.filter(([name]) => !isTaken(name))]
  const left = !isObject(element) ? element : staying.length > 0 ? Object.fromEntries(staying) : undefined
  const around = left === undefined ? rest : replaced(output, list, left)
  return {
    output: isObject(element) ? { ...(isObject(around) && around), ...Object.fromEntries(raised) } : around,
    originOf: (keys) => {
      if (list.every((key, index) => keys[index] === key)) return [...list, 0, ...keys.slice(list.length)]
      return isTaken(keys[0] ?? "") ? keys : [...list, 0, ...keys]
    },
  }
}

/** A line for each element of the list. What is no list after all stays as it is. */
export const spread = (output: Json | undefined, list: Keys): ReadonlyArray<Spread> => {
  const elements = valueAt(output, list) ?? []
  return isList(elements) ? elements.map((element) => withElement(output, list, element)) : [whole(output)]
}

/** A value with every field that the shape is known to have. It gives a table its header, even with no lines. */
const outlineOf = (shape: Shape): Json => {
  if (keysOf(shape).length > 0)
    return Object.fromEntries(keysOf(shape).map((key) => [key, outlineOf(child(shape, key) ?? UNKNOWN)]))
  return allows(shape, "object") ? null : ""
}

/** The outline of a line of a single Run, whose list is spread where one is given. */
export const outlineWith = (shape: Shape, list: Keys | undefined): Spread =>
  list
    ? withElement(outlineOf(shape), list, outlineOf(shapeAt(shape, [...list, 0]) ?? UNKNOWN))
    : whole(outlineOf(shape))
