import { mapTexts, own, type Path, problemIn, quote, type Source, split } from "browserflow/pack"
import * as Record from "effect/Record"
import type { Fault } from "./Definition.js"
import { placeholdersIn, wholeOf } from "./Expressions.js"
import type { Inputs } from "./Inputs.js"
import { definitionOf, Flat, MAX_OPS, type Operation, traitsOf } from "./Operation.js"
import { outputsOf, outputsOfAll } from "./Outputs.js"
import { needsKey } from "./RowOps.js"
import { expressionFault, KINDS, NO_ROW, type Scope, scopeInside } from "./Scope.js"
import { allOps, type Block, blocksOf, decodeOps, numberOf, placeOf } from "./Tree.js"

/* The rules that hold for all ops. Each op's own are in its definition. */

const code = "ops.invalid"

const eitherFaults = (operation: Operation, [a, b]: readonly [string, string]): ReadonlyArray<Fault> => {
  const { length } = Object.entries(operation).filter(([key, value]) => [a, b].includes(key) && value !== undefined)
  if (length === 0) return [{ message: `${operation.op} needs ${a} or ${b}.` }]
  return length === 1 ? [] : [{ message: `${operation.op} takes either ${a} or ${b}, not both.` }]
}

const textFault = (operation: Operation, text: string, path: Path, scope: Scope): Fault | undefined => {
  const key = `${path.at(-1)}`
  const { takesSecrets = [], address, takes } = traitsOf(operation)
  try {
    split(text)
  } catch {
    return { message: "a ${{ has no closing }}." }
  }
  const declared = path[0] === "when" ? "condition" : own(takes, `${path[0]}`)
  const kind = declared === "texts" ? wholeOf(text) && declared : path.length === 1 && declared
  if (kind && wholeOf(text) === undefined)
    return { message: `${key} must be ${KINDS[kind][0]}.`, hint: "Write it as one whole ${{ … }}." }
  for (const source of placeholdersIn(text)) {
    const fault = expressionFault(source, kind || "text", takesSecrets.includes(`${path[0]}`), scope)
    if (fault) return { ...fault, text: source }
  }
  if (key === "url" && address !== undefined && !/^(https?:\/\/|\$\{\{)/i.test(text)) {
    const hint = "Write it in full, such as https://shop.example/."
    return { message: `${quote(text)} is not an http or https address.`, hint }
  }
  const isSecret = (name: string): boolean => own(scope.inputs, name.replace(/^input\./, ""))?.secret === true
  return definitionOf(operation).textFault?.(text, key, isSecret)
}

const faultsOf = (operation: Operation, scope: Scope): ReadonlyArray<Fault> => {
  const { either, faults: ownFaults } = definitionOf(operation)
  const faults = [...(either ? eitherFaults(operation, either) : []), ...(ownFaults?.(operation) ?? [])]
  const alone = { ...operation, do: undefined, cases: operation.cases?.map((each) => ({ ...each, do: undefined })) }
  mapTexts(alone, (text, path) => {
    const fault = textFault(operation, text, path, scope)
    if (fault) faults.push({ ...fault, path })
    return text
  })
  if (!scope.row && /[{,]"row":true/.test(JSON.stringify(alone))) faults.push({ message: NO_ROW })
  const as = "as" in operation ? operation.as : undefined
  if (as !== undefined && own(scope.outputs, as)) faults.push({ path: ["as"], message: `two ops are read as "${as}".` })
  const { list } = traitsOf(operation)
  const inner = operation.do ?? []
  const twin = list && Object.keys(outputsOfAll(inner)).find((name) => own(list.fields, name))
  if (twin) faults.push({ path: ["fields", twin], message: `both a field and an op in do are read as "${twin}".` })
  if (list && list.key === undefined && allOps(inner).some(({ commit }) => commit)) faults.push(needsKey(`${as}`))
  return faults
}

/** Keys whose values are text however they look, so that `value: 12.50` stays "12.50". */
export const TEXT_KEYS: ReadonlySet<string> = new Set("value name text label placeholder hasText testId key".split(" "))

const TARGET_KEYS: ReadonlySet<string> = new Set(["target", "within", "to"])

/** The word `row` is short for the target `{ row: true }`. */
const withRowTargets = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map((item) => withRowTargets(item))
  if (typeof value !== "object" || value === null) return value
  const op = "op" in value ? value.op : undefined
  return Record.map({ ...value } as Record<string, unknown>, (item, key) => {
    if (key === "items") return item
    return item === "row" && TARGET_KEYS.has(key) && !(key === "to" && op !== "drag")
      ? { row: true }
      : withRowTargets(item)
  })
}

/** The other way round, for a file that a person will edit. */
export const withRowWords = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map((item) => withRowWords(item))
  if (typeof value !== "object" || value === null) return value
  return Record.map({ ...value } as Record<string, unknown>, (item, key) => {
    if (key === "items") return item
    return TARGET_KEYS.has(key) && JSON.stringify(item) === '{"row":true}' ? "row" : withRowWords(item)
  })
}

/** Checks a list of ops. Throws a Diagnostic with the place of the first mistake. */
export const validateOps = (source: Source, inputs: Inputs): ReadonlyArray<Operation> => {
  const checkCount = (count: number): void => {
    const message = `a Recording has from 1 to ${MAX_OPS} ops, not ${count}.`
    if (count === 0 || count > MAX_OPS) throw problemIn(source, { path: [] }, { code, message })
  }
  if (Array.isArray(source.value)) checkCount(source.value.length)
  const ops = decodeOps<Operation>(Flat, { ...source, value: withRowTargets(source.value) }, { code, name: "the ops" })
  checkCount(allOps(ops).length)
  const checkBlock = (block: Block<Operation>, parent: string, within: Path, outer: Scope): void => {
    let scope = outer
    for (const [index, operation] of block.ops.entries()) {
      const [number, at] = [numberOf(parent, block.offset + index), [...within, ...block.path, index]]
      const [fault] = faultsOf(operation, scope)
      if (fault) {
        const { path = [], text = "", ...problem } = fault
        const { op, nested } = placeOf(operation, number, ops.length)
        throw problemIn(source, { path: [...at, ...path], text }, { code, ...problem }).within({ op, nested })
      }
      for (const inner of blocksOf(operation)) checkBlock(inner, number, at, scopeInside(operation, scope))
      scope = { ...scope, outputs: { ...scope.outputs, ...outputsOf(operation) } }
    }
  }
  checkBlock({ ops, path: [], offset: 0 }, "", [], { inputs, outputs: {} })
  return ops
}
