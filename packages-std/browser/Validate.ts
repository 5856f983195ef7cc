import { decode, mapTexts, own, type Path, problemIn, quote, type Source, suggest } from "browserflow/pack"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import type { Fault } from "./Definition.js"
import { definitionOf, MAX_OPS, Operation, traitsOf } from "./Operation.js"
import type { Recording } from "./Recording.js"
import { placeholdersIn } from "./Substitution.js"

/* The rules that hold for all ops. Each op's own are in its definition. */

/** What an op's placeholders may name. */
interface Scope {
  readonly inputs: Recording["inputs"]
  readonly outputs: Map<string, AST.AST | undefined>
}

const eitherFaults = (operation: Operation, [a, b]: readonly [string, string]): ReadonlyArray<Fault> => {
  const { length } = Object.entries(operation).filter(([key, value]) => [a, b].includes(key) && value !== undefined)
  if (length === 0) return [{ message: `${operation.op} needs ${a} or ${b}.` }]
  return length === 1 ? [] : [{ message: `${operation.op} takes either ${a} or ${b}, not both.` }]
}

const outputFault = (name: string, field: string | undefined, { outputs }: Scope): Fault | undefined => {
  const given = outputs.get(name)
  if (!given) return { message: `no earlier op reads "${name}".`, hint: suggest(name, outputs.keys()) }
  if (AST.isTupleType(given)) return { message: `"${name}" is a list, which cannot stand in a text.` }
  const fields = AST.getPropertySignatures(given).map((property) => String(property.name))
  return field === undefined || fields.includes(field)
    ? undefined
    : { message: `"${name}" has no field "${field}".`, hint: suggest(field, fields) }
}

const placeholderFault = (placeholder: string, takesSecrets: boolean, scope: Scope): Fault | undefined => {
  const [, root, name = "", field] = /^(input|output)\.([\w-]+)(?:\.(\w+))?$/.exec(placeholder) ?? []
  if (root === "output") return outputFault(name, field, scope)
  if (root === undefined || field !== undefined) {
    return {
      message: `\${{ ${placeholder} }} is neither input.NAME nor output.NAME.`,
      hint: "Ops only substitute. Compute in a Flow.",
    }
  }
  const input = own(scope.inputs, name)
  if (!input) {
    const declare = `Declare it with --input ${name}=EXAMPLE, or with --secret ${name}.`
    const names = Object.keys(scope.inputs)
    return {
      message: `there is no input "${name}".`,
      hint: names.length > 0 ? `${suggest(name, names)} ${declare}` : declare,
    }
  }
  if (!input.secret || takesSecrets) return undefined
  return {
    code: "flow.secret_in_expression",
    message: `the secret "${name}" may stand only in a url, a totp, or the value of fill, type or a set op.`,
  }
}

const textFault = (operation: Operation, text: string, path: Path, scope: Scope): Fault | undefined => {
  const key = `${path.at(-1)}`
  const { takesSecrets = [], address } = traitsOf(operation)
  const placeholders = placeholdersIn(text)
  for (const placeholder of placeholders) {
    const fault = placeholderFault(placeholder, takesSecrets.includes(`${path[0]}`), scope)
    if (fault) return { ...fault, text: placeholder }
  }
  if (text.split("${{").length - 1 > placeholders.length) return { message: "a ${{ has no closing }}." }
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
  mapTexts(operation, (text, path) => {
    const fault = textFault(operation, text, path, scope)
    if (fault) faults.push({ ...fault, path })
    return text
  })
  if ("as" in operation && scope.outputs.has(operation.as))
    faults.push({ path: ["as"], message: `two ops are read as "${operation.as}".` })
  return faults
}

/** Keys whose values are text however they look, so that `value: 12.50` stays "12.50". */
export const TEXT_KEYS: ReadonlySet<string> = new Set("value name text label placeholder hasText testId key".split(" "))

/** Checks a list of ops. Throws a Diagnostic with the place of the first mistake. */
export const validateOps = (source: Source, inputs: Recording["inputs"]): ReadonlyArray<Operation> => {
  const code = "ops.invalid"
  if (Array.isArray(source.value) && (source.value.length === 0 || source.value.length > MAX_OPS)) {
    const message = `a Recording has from 1 to ${MAX_OPS} ops, not ${source.value.length}.`
    throw problemIn(source, { path: [] }, { code, message })
  }
  const ops = decode(Schema.Array(Operation), source, { code, name: "the ops" })
  const scope: Scope = { inputs, outputs: new Map() }
  for (const [index, operation] of ops.entries()) {
    const [fault] = faultsOf(operation, scope)
    if (fault) {
      const { path = [], text = "", ...problem } = fault
      throw problemIn(source, { path: [index, ...path], text }, { code, ...problem }).within({ op: index + 1 })
    }
    if ("as" in operation) scope.outputs.set(operation.as, definitionOf(operation).gives?.(operation).ast)
  }
  return ops
}
