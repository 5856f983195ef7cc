export const typeOf = (value) => (Array.isArray(value) ? "list" : value === null ? "null" : typeof value)

/** JavaScript would make something of a value of any type. */
export function must(type, value) {
  if (typeOf(value) === type) return value
  throw new Error(`An expression needs a value of the type ${type}, not ${JSON.stringify(value)}.`)
}

/** A value as it stands in a text. Money stands for its text, and a download for its path. */
export function asText(value, name = "An expression") {
  const plain = typeOf(value) === "object" ? (value.text ?? value.path ?? value) : value
  if (plain === null || plain === undefined) throw new Error(`${name} has no value.`)
  if (typeof plain === "string" || typeof plain === "boolean" || Number.isFinite(plain)) return `${plain}`
  throw new Error(`${name} must be a text or a number.`)
}

export const asTexts = (value, name) => [value].flat().map((each) => asText(each, name))

export const yesOrNo = (value) => must("boolean", typeof value === "string" ? (booleanOf(value) ?? value) : value)

/** An item of a list or a field of an object, which must be there. */
export function fieldOf(owner, key) {
  if (Object.hasOwn(must(typeof key === "number" ? "list" : "object", owner), key)) return owner[key]
  throw new Error(`An expression needs ${JSON.stringify(key)}, which is not there.`)
}

export function sizeOf(value) {
  return typeof value === "string" || Array.isArray(value)
    ? [...value].length
    : Object.keys(must("object", value)).length
}

export const stringOf = (value) => asText(typeof value === "object" ? must("string", value) : value)

export const joined = (list, separator) => list.map((each) => must("string", each)).join(separator)

export function isIn(value, all) {
  return Array.isArray(all) ? all.includes(value) : Object.keys(must("object", all)).includes(value)
}
