import { decode } from "../domain/Decode.js"
import { Diagnostic } from "../domain/Diagnostic.js"
import { canonical } from "../domain/Digest.js"
import { refuseNewerFormat } from "../domain/Format.js"
import { type Json, mapValues, type Path } from "../domain/Json.js"
import { problemIn, type Source } from "../domain/Source.js"
import * as Catalog from "../tool/Catalog.js"
import { child, type Shape, UNKNOWN } from "../tool/Shape.js"
import type { Implementation } from "../tool/Tool.js"
import { type Checked, check, type Scope } from "./Check.js"
import { FlowSpec, FORMAT, type InputSpec, type StepSpec, secretsOf } from "./FlowSpec.js"
import { resolveInputs, typeOf } from "./Inputs.js"

/** A Flow before it is compiled, with the Tools that it holds itself, as one in TypeScript may. */
export interface Draft {
  readonly source: Source
  readonly tools: ReadonlyArray<Implementation>
}

export interface Compiled {
  readonly spec: FlowSpec
  /** By pinned ref. */
  readonly tools: ReadonlyMap<string, Implementation>
}

const objectOf = (fields: Readonly<Record<string, Shape>>): Shape => ({ type: "object", fields, required: [] })

const TEXT: Shape = { type: "string" }
const NUMBER: Shape = { type: "number" }
const LIST: Shape = { type: "list", of: UNKNOWN }
const ERROR = objectOf({ code: TEXT, message: TEXT, hint: TEXT, step: TEXT, op: NUMBER, consecutive: NUMBER })

const inputShape = ({ type }: InputSpec): Shape =>
  type === "list" ? LIST : type === "object" ? { type, fields: {}, required: [], rest: UNKNOWN } : { type }

const invalid = (source: Source, path: Path, message: string): Diagnostic =>
  problemIn(source, { path }, { code: "flow.invalid", message })

const checkInput = (source: Source, name: string, input: InputSpec): InputSpec => {
  const refuse = (key: string, message: string): Diagnostic => invalid(source, ["inputs", name, key], message)
  if (input.secret && input.type !== "string") throw refuse("type", `the secret input "${name}" must be a string.`)
  if (input.secret && input.default !== undefined)
    throw refuse("default", `the secret input "${name}" cannot have a default.`)
  if (input.default !== undefined && typeOf(input.default) !== input.type) {
    throw refuse("default", `the default of "${name}" must be of type ${input.type}, not ${typeOf(input.default)}.`)
  }
  return { ...input, secret: input.secret || undefined }
}

/** With `rows`, the file may hold the inputs that the schedule does not give. */
const checkSchedule = (source: Source, flow: FlowSpec): void => {
  if (!flow.schedule) return
  const { input = {}, rows } = flow.schedule
  // A stored FlowSpec may have a stray `encoding`, and must open.
  const stray = (["sheet", "hiddenRows", "column"] as const).find((key) => !rows && flow.schedule?.[key] !== undefined)
  if (stray) throw invalid(source, ["schedule", stray], `${stray} goes with rows.`)
  const inputs = Object.entries(flow.inputs ?? {}).filter(([name]) => !rows || Object.hasOwn(input, name))
  try {
    resolveInputs({ ...flow, inputs: Object.fromEntries(inputs) }, input)
  } catch (error) {
    if (!Diagnostic.is(error)) throw error
    const hint =
      error.code === "input.missing" ? "Give it under the schedule's input, or give it a default." : error.hint
    throw problemIn(source, { path: ["schedule", "input"] }, { ...error.toJSON(), hint })
  }
}

const pin = (
  source: Source,
  catalog: Catalog.Catalog,
  use: string,
  digest: string | undefined,
  path: Path,
): Implementation => {
  try {
    const tool = Catalog.find(catalog, use)
    if (digest === undefined || digest === tool.contract.provenance.source_digest) return tool
    throw new Diagnostic({
      code: "tool.digest_mismatch",
      message: `${use} is pinned to ${digest}, but here it is ${tool.contract.provenance.source_digest}.`,
      hint: "Restore that version of the Tool, or compile the Flow again.",
    })
  } catch (error) {
    throw Diagnostic.is(error) ? problemIn(source, { path: [...path, "use"] }, error.toJSON()) : error
  }
}

/** Checks a Flow and pins it. Throws a Diagnostic at the first mistake. */
export const compile = ({ source, tools: held }: Draft, catalog: Catalog.Catalog): Compiled => {
  refuseNewerFormat(source, "FlowSpec", FORMAT)
  const flow = decode(FlowSpec, source, { code: "flow.invalid", name: "the flow" })
  const inputs = mapValues(flow.inputs ?? {}, (input, name) => checkInput(source, name, input))
  checkSchedule(source, flow)
  const shelves = [(): ReadonlyArray<Catalog.Entry> => held.map(Catalog.entryOf), ...catalog]
  const tools = new Map<string, Implementation>()
  const outputs = new Map<string, Shape>()
  const stepIds = [...flow.steps, ...(flow.onFailure ?? [])].map(({ id }) => id)

  const scopeWith = (more: Readonly<Record<string, Shape>>): Scope => ({
    source,
    stepIds,
    isStored: flow.format !== undefined,
    secrets: secretsOf(flow),
    variables: {
      input: objectOf(mapValues(inputs, inputShape)),
      steps: objectOf(Object.fromEntries(outputs)),
      // It may come from an earlier version of the Flow, with other fields.
      previous: UNKNOWN,
      ...more,
    },
  })

  const compileStep = (step: StepSpec, path: Path, seen: Readonly<Record<string, Shape>>): object => {
    if (outputs.has(step.id)) throw invalid(source, [...path, "id"], `two steps have the id "${step.id}".`)
    const each =
      step.each === undefined
        ? undefined
        : check(scopeWith(seen), step.each, [...path, "each"], { shape: LIST, by: "each" })
    const scope = scopeWith({ ...seen, ...(each && { item: child(each.shape, 0) ?? UNKNOWN }) })
    const field = (key: "when" | "once" | "fail" | "transform", shape: Shape = UNKNOWN): Checked | undefined => {
      const value = step[key]
      return value === undefined ? undefined : check(scope, value, [...path, key], { shape, by: key })
    }
    const when = field("when", { type: "boolean" })
    const tool = step.use === undefined ? undefined : pin(source, shelves, step.use, step.digest, path)
    const contract = tool?.contract
    const given =
      contract && check(scope, step.with ?? {}, [...path, "with"], { shape: contract.input, by: contract.ref })
    const transform = field("transform")
    if (tool) tools.set(tool.contract.ref, tool)
    const output = contract?.output ?? transform?.shape ?? UNKNOWN
    outputs.set(step.id, each ? { type: "list", of: output } : output)
    return {
      ...step,
      use: contract?.ref,
      digest: contract?.provenance.source_digest,
      with: given?.value,
      transform: transform?.value,
      fail: field("fail", TEXT)?.value,
      when: when?.value,
      each: each?.value,
      once: field("once")?.value,
    }
  }

  const steps = flow.steps.map((step, index) => compileStep(step, ["steps", index], {}))
  const output: Json = check(scopeWith({}), flow.output ?? {}, ["output"]).value
  const handlers = flow.onFailure?.map((step, index) => compileStep(step, ["onFailure", index], { error: ERROR }))
  const onFailure = handlers?.length ? handlers : undefined
  // With its keys in their stored order, so that a Flow and its FlowSpec send the same bytes.
  const spec: Json = JSON.parse(canonical({ ...flow, format: FORMAT, inputs, steps, output, onFailure }))
  return { spec: decode(FlowSpec, { ...source, value: spec }, { code: "flow.invalid", name: "the flow" }), tools }
}
