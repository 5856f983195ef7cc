import {
  decode,
  frameOf,
  isList,
  mapStrings,
  own,
  type Path,
  problemIn,
  quote,
  type Source,
  suggest,
  toJson,
} from "browserflow/pack"
import * as Schema from "effect/Schema"
import { MAX_OPS, Operation, type OperationOf } from "./Operation.js"
import type { Recording } from "./Recording.js"
import { placeholdersIn } from "./Substitution.js"

interface Fault {
  readonly message: string
  /** Inside the op. */
  readonly path?: Path
  readonly text?: string
  readonly hint?: string
  readonly code?: string
}

const exactlyOne = (operation: Operation, a: string, b: string): ReadonlyArray<Fault> => {
  const count = Object.entries(operation).filter(
    ([key, value]) => (key === a || key === b) && value !== undefined,
  ).length
  return count === 1
    ? []
    : [
        {
          message: `${operation.op} ${count === 0 ? "needs" : "takes either"} ${a} or ${b}${count ? ", not both" : ""}.`,
        },
      ]
}

const extractFaults = (operation: OperationOf<"extract">): ReadonlyArray<Fault> => {
  const { each, fields = {}, key } = operation
  const foreign = each
    ? (["attribute", "pattern", "type"] as const)
    : (["fields", "next", "limit", "key", "empty"] as const)
  const names = Object.keys(fields)
  return [
    ...exactlyOne(operation, "target", "each"),
    ...foreign
      .filter((name) => operation[name] !== undefined)
      .map((name) => ({
        path: [name],
        message: each ? `in a list, ${name} belongs on a field.` : `${name} goes only with each.`,
      })),
    ...(each && names.length === 0 ? [{ message: "a list needs fields." }] : []),
    ...(key === undefined || names.includes(key)
      ? []
      : [{ path: ["key"], message: `there is no field "${key}".`, hint: suggest(key, names) }]),
    ...Object.entries(fields)
      .filter(([, { target }]) => target && frameOf(target))
      .map(([name]) => ({ path: ["fields", name], message: "a field is found inside its row; put frame on each." })),
  ]
}

const shapeFaults = (operation: Operation): ReadonlyArray<Fault> => {
  if (operation.op === "fill") return exactlyOne(operation, "value", "totp")
  if (operation.op === "download" || operation.op === "waitFor") return exactlyOne(operation, "target", "url")
  return operation.op === "extract" ? extractFaults(operation) : []
}

interface Known {
  readonly inputs: Recording["inputs"]
  readonly outputs: Map<string, Operation>
}

const takesSecrets = ({ op }: Operation, [key]: Path): boolean =>
  key === "totp" || (key === "value" && op !== "select") || (key === "url" && op !== "waitFor")

const outputFault = (name: string, field: string | undefined, { outputs }: Known): Fault | undefined => {
  const origin = outputs.get(name)
  if (!origin) return { message: `no earlier op reads "${name}".`, hint: suggest(name, outputs.keys()) }
  if ("each" in origin && origin.each) return { message: `"${name}" is a list, which cannot stand in a text.` }
  const isMoney = origin.op === "extract" && origin.type === "money"
  const fields =
    origin.op === "download" ? ["name", "path", "size", "sha256"] : isMoney ? ["amount", "currency", "text"] : []
  return field === undefined || fields.includes(field)
    ? undefined
    : { message: `"${name}" has no field "${field}".`, hint: suggest(field, fields) }
}

const placeholderFault = (operation: Operation, path: Path, placeholder: string, known: Known): Fault | undefined => {
  const [, root, name = "", field] = /^(input|output)\.([\w-]+)(?:\.(\w+))?$/.exec(placeholder) ?? []
  if (root === "output") return outputFault(name, field, known)
  if (root === undefined || field !== undefined) {
    return {
      message: `\${{ ${placeholder} }} is neither input.NAME nor output.NAME.`,
      hint: "Ops only substitute. Compute in a Flow.",
    }
  }
  const input = own(known.inputs, name)
  if (!input) {
    const declare = `Declare it with --input ${name}=EXAMPLE, or with --secret ${name}.`
    const names = Object.keys(known.inputs)
    return {
      message: `there is no input "${name}".`,
      hint: names.length > 0 ? `${suggest(name, names)} ${declare}` : declare,
    }
  }
  if (!input.secret || takesSecrets(operation, path)) return undefined
  return {
    code: "flow.secret_in_expression",
    message: `the secret "${name}" may stand only in a url, a totp, or the value of fill, type or a set op.`,
  }
}

const patternFault = (pattern: string): string | undefined => {
  try {
    new RegExp(pattern.replace(/\$\{\{.*?\}\}/g, "x"))
    return undefined
  } catch (error) {
    return `${error instanceof Error ? error.message : error}.`
  }
}

const textFault = (operation: Operation, text: string, path: Path, known: Known): Fault | undefined => {
  const placeholders = placeholdersIn(text)
  for (const placeholder of placeholders) {
    const fault = placeholderFault(operation, path, placeholder, known)
    if (fault) return { ...fault, text: placeholder }
  }
  const key = path.at(-1)
  if (text.split("${{").length - 1 > placeholders.length) return { message: "a ${{ has no closing }}." }
  if (key === "url" && operation.op !== "waitFor" && !/^(https?:\/\/|\$\{\{)/i.test(text)) {
    return {
      message: `${quote(text)} is not an http or https address.`,
      hint: "Write it in full, such as https://shop.example/.",
    }
  }
  if (
    key === "totp" &&
    !(/^\$\{\{[^}]*\}\}$/.test(text) && own(known.inputs, placeholders[0]?.slice("input.".length) ?? "")?.secret)
  ) {
    return {
      message: "totp must be one secret input.",
      hint: 'Write totp: "${{ input.seed }}", and record with --secret seed.',
    }
  }
  const message = key === "pattern" ? patternFault(text) : undefined
  return message === undefined ? undefined : { message }
}

const faultsOf = (operation: Operation, known: Known): ReadonlyArray<Fault> => {
  const faults = [...shapeFaults(operation)]
  mapStrings(toJson(operation), (text, path) => {
    const fault = textFault(operation, text, path, known)
    if (fault) faults.push({ ...fault, path })
  })
  if ("as" in operation && known.outputs.has(operation.as))
    faults.push({ path: ["as"], message: `two ops are read as "${operation.as}".` })
  return faults
}

/** Keys whose values are text however they look, so that `value: 12.50` stays "12.50". */
export const TEXT_KEYS: ReadonlySet<string> = new Set([
  "value",
  "name",
  "text",
  "label",
  "placeholder",
  "hasText",
  "testId",
  "key",
])

/** Checks a list of ops. Throws a Diagnostic with the place of the first mistake. */
export const validateOps = (source: Source, inputs: Recording["inputs"]): ReadonlyArray<Operation> => {
  const code = "ops.invalid"
  if (isList(source.value) && (source.value.length === 0 || source.value.length > MAX_OPS)) {
    throw problemIn(
      source,
      { path: [] },
      { code, message: `a Recording has from 1 to ${MAX_OPS} ops, not ${source.value.length}.` },
    )
  }
  const ops = decode(Schema.Array(Operation), source, { code, name: "the ops" })
  const known: Known = { inputs, outputs: new Map() }
  for (const [index, operation] of ops.entries()) {
    const [fault] = faultsOf(operation, known)
    if (fault) {
      const { path = [], text = "", ...problem } = fault
      throw problemIn(source, { path: [index, ...path], text }, { code, ...problem }).within({ op: index + 1 })
    }
    if ("as" in operation) known.outputs.set(operation.as, operation)
  }
  return ops
}
