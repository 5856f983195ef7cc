import { decode } from "../domain/Decode.js"
import { Diagnostic } from "../domain/Diagnostic.js"
import { canonical, digestOf } from "../domain/Digest.js"
import { refuseNewerFormat } from "../domain/Format.js"
import { isObject, type Json, type JsonObject, mapValues, type Path } from "../domain/Json.js"
import { problemIn, type Source } from "../domain/Source.js"
import { suggest } from "../domain/Suggestion.js"
import * as Catalog from "../tool/Catalog.js"
import { child, type Shape, UNKNOWN } from "../tool/Shape.js"
import type { Implementation } from "../tool/Tool.js"
import { type Checked, check, type Scope } from "./Check.js"
import { mentionsOf } from "./Expression.js"
import {
  FlowSpec,
  FORMAT,
  type InputSpec,
  type StepSpec,
  secretsOf,
  stepsOf,
  type UseSpec,
  type VerifySpec,
} from "./FlowSpec.js"
import { checkInput, resolveInputs } from "./Inputs.js"
import { spreadInputs } from "./Spread.js"
import { checkNesting, FLOW_KIND, type Nesting, namesFlow, usedFlow } from "./UsedFlows.js"

/** A Flow before it is compiled, with the Tools that it holds itself, as one in TypeScript may. */
export interface Draft {
  readonly source: Source
  readonly tools: ReadonlyArray<Implementation>
  /** The Flow that a step's `use` names. It gives the same object each time, and may throw a Diagnostic. */
  readonly flows?: ((use: string) => Draft | undefined) | undefined
}

export interface Compiled {
  readonly spec: FlowSpec
  /** By pinned ref, with those of the Flows that it uses. */
  readonly tools: ReadonlyMap<string, Implementation>
  /** The Flows that its own steps use, by digest. */
  readonly flows: ReadonlyMap<string, Compiled>
  readonly input: Shape
  readonly output: Shape
}

/** What a `use` names. */
interface Callee extends Pick<Compiled, "input" | "output"> {
  readonly ref: string
  readonly digest: string
  readonly readsOnly: boolean
}

const objectOf = (fields: Readonly<Record<string, Shape>>): Shape => ({ type: "object", fields, required: [] })

const TEXT: Shape = { type: "string" }
const NUMBER: Shape = { type: "number" }
const LIST: Shape = { type: "list", of: UNKNOWN }
const ERROR = objectOf({ code: TEXT, message: TEXT, hint: TEXT, step: TEXT, op: NUMBER, consecutive: NUMBER })

const inputShape = ({ type }: InputSpec): Shape =>
  type === "list" ? LIST : type === "object" ? { type, fields: {}, required: [], rest: UNKNOWN } : { type }

/** What a step must give a Flow that it uses. */
const takenBy = (inputs: Readonly<Record<string, InputSpec>>): Shape => ({
  type: "object",
  fields: mapValues(inputs, (input): Shape => (input.secret ? { type: "secret" } : inputShape(input))),
  required: Object.keys(inputs).filter((name) => inputs[name]?.default === undefined),
})

const invalid = (source: Source, path: Path, message: string): Diagnostic =>
  problemIn(source, { path }, { code: "flow.invalid", message })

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

const compileWithin = (draft: Draft, catalog: Catalog.Catalog, nesting: Nesting): Compiled => {
  const { source, tools: held } = draft
  refuseNewerFormat(source, "FlowSpec", FORMAT)
  const flow = decode(FlowSpec, source, { code: "flow.invalid", name: "the flow" })
  const inputs = mapValues(flow.inputs ?? {}, (input, name) => checkInput(source, name, input, "flow.invalid"))
  checkSchedule(source, flow)
  if (flow.memory && nesting.callers.length > 0)
    throw invalid(source, ["memory"], "a Flow that a step uses has no Runs of its own, and so no memory.")
  const shelves = [(): ReadonlyArray<Catalog.Entry> => held.map(Catalog.entryOf), ...catalog]
  const tools = new Map<string, Implementation>()
  const flows = new Map<string, Compiled>()
  const stored: Record<string, unknown> = {}
  const outputs = new Map<string, Shape>()
  const stepIds = stepsOf(flow).map(({ id }) => id)

  const scopeWith = (more: Readonly<Record<string, Shape>>): Scope => ({
    source,
    stepIds,
    isStored: flow.format !== undefined,
    secrets: secretsOf(flow),
    variables: {
      input: objectOf(mapValues(inputs, inputShape)),
      steps: objectOf(Object.fromEntries(outputs)),
      // It may come from an earlier version of the Flow, with other fields.
      ...(nesting.callers.length === 0 && { previous: UNKNOWN }),
      ...(flow.memory && { memory: objectOf(mapValues(flow.memory, () => UNKNOWN)) }),
      ...more,
    },
  })

  const toolAt = ({ use, digest }: UseSpec, path: Path): Callee => {
    const tool = pin(source, shelves, use, digest, path)
    const { ref, input, output, provenance } = tool.contract
    tools.set(ref, tool)
    return { ref, input, output, digest: provenance.source_digest, readsOnly: tool.readsOnly ?? false }
  }

  const flowAt = (use: UseSpec, path: Path): Callee => {
    const site = { draft, flow, use, path, nesting }
    const used = usedFlow(site, (inner, within) => compileWithin(inner, catalog, within))
    const { flows: deeper, ...spec } = used.spec
    const digest = digestOf(spec)
    flows.set(digest, used)
    Object.assign(stored, deeper, { [digest]: spec })
    checkNesting(site, used, digest, Object.keys(stored).length)
    for (const [ref, tool] of used.tools) tools.set(ref, tool)
    const readsOnly = [...used.tools.values()].every((tool) => tool.readsOnly)
    return { ref: `${FLOW_KIND}${spec.name}`, digest, input: used.input, output: used.output, readsOnly }
  }

  const compileUse = (
    scope: Scope,
    use: UseSpec,
    path: Path,
  ): { readonly callee: Callee; readonly pinned: UseSpec } => {
    const callee = (namesFlow(use, draft) ? flowAt : toolAt)(use, path)
    const wanted = { shape: callee.input, by: callee.ref }
    const given = spreadInputs(scope, use.with ?? {}, [...path, "with"], wanted)
    const { value } = check(scope, given, [...path, "with"], wanted)
    return { callee, pinned: { use: callee.ref, digest: callee.digest, with: isObject(value) ? value : {} } }
  }

  const compileVerify = (scope: Scope, verify: VerifySpec, path: Path, verified: Callee): object => {
    if (flows.has(verified.digest)) {
      const message = `verify goes on the step inside ${verified.ref} that commits, since each of those is in doubt by itself.`
      throw problemIn(source, { path, key: true }, { code: "flow.invalid", message })
    }
    const { callee, pinned } = compileUse(scope, verify, path)
    if (!callee.readsOnly) {
      const message = `${callee.ref} can commit, and a verify may only look.`
      const hint =
        "Give commit: false to an op that only searches, or readsOnly: true to a custom Tool that never commits."
      throw problemIn(source, { path: [...path, "use"] }, { code: "flow.invalid", message, hint })
    }
    const seeing = { ...scope, variables: { ...scope.variables, result: callee.output } }
    const done = check(seeing, verify.done, [...path, "done"], { shape: { type: "boolean" }, by: "done" }).value
    if (!mentionsOf(done).some(([root]) => root === "result"))
      throw invalid(source, [...path, "done"], "done must look at result, which is what the verify has read.")
    const output = verify.output === undefined ? undefined : check(seeing, verify.output, [...path, "output"]).value
    return { ...verify, ...pinned, done, output }
  }

  const compileRemember = (scope: Scope, values: JsonObject, path: Path, result: Shape): Json => {
    const unknown = Object.keys(values).find((name) => !Object.hasOwn(flow.memory ?? {}, name))
    if (unknown === undefined) return check({ ...scope, variables: { ...scope.variables, result } }, values, path).value
    const hint = flow.memory
      ? suggest(unknown, Object.keys(flow.memory))
      : `Give it its first value at the top of the Flow: memory: { ${unknown}: null }`
    const message = `the Flow's memory has no "${unknown}".`
    throw problemIn(source, { path: [...path, unknown], key: true }, { code: "flow.field_unknown", message, hint })
  }

  const compileStep = (step: StepSpec, path: Path, seen: Readonly<Record<string, Shape>>): object => {
    if (outputs.has(step.id)) throw invalid(source, [...path, "id"], `two steps have the id "${step.id}".`)
    const each =
      step.each === undefined
        ? undefined
        : check(scopeWith(seen), step.each, [...path, "each"], { shape: LIST, by: "each" })
    const scope = scopeWith({ ...seen, ...(each && { item: child(each.shape, 0) ?? UNKNOWN, index: NUMBER }) })
    const field = (key: "when" | "once" | "fail" | "transform", shape: Shape = UNKNOWN): Checked | undefined => {
      const value = step[key]
      return value === undefined ? undefined : check(scope, value, [...path, key], { shape, by: key })
    }
    const when = field("when", { type: "boolean" })
    const used = step.use === undefined ? undefined : compileUse(scope, { ...step, use: step.use }, path)
    const verify = used && step.verify && compileVerify(scope, step.verify, [...path, "verify"], used.callee)
    const transform = field("transform")
    const output = used?.callee.output ?? transform?.shape ?? UNKNOWN
    const remember = step.remember && compileRemember(scope, step.remember, [...path, "remember"], output)
    outputs.set(step.id, each ? { type: "list", of: output } : output)
    return {
      ...step,
      ...used?.pinned,
      verify,
      remember,
      transform: transform?.value,
      fail: field("fail", TEXT)?.value,
      when: when?.value,
      each: each?.value,
      once: field("once")?.value,
    }
  }

  const steps = flow.steps.map((step, index) => compileStep(step, ["steps", index], {}))
  const output = check(scopeWith({}), flow.output ?? {}, ["output"])
  const handlers = flow.onFailure?.map((step, index) => compileStep(step, ["onFailure", index], { error: ERROR }))
  const onFailure = handlers?.length ? handlers : undefined
  // It has the oldest format that says what it means.
  const isNewer = flows.size > 0 || flow.memory || flow.schedule?.paused !== undefined
  const format = isNewer || stepsOf(flow).some(({ verify }) => verify) ? 2 : 1
  const parts = { format, inputs, steps, output: output.value, onFailure, flows: flows.size > 0 ? stored : undefined }
  // With its keys in their stored order, so that a Flow and its FlowSpec send the same bytes.
  const value: Json = JSON.parse(canonical({ ...flow, ...parts }))
  const spec = decode(FlowSpec, { ...source, value }, { code: "flow.invalid", name: "the flow" })
  return { spec, tools, flows, input: takenBy(inputs), output: output.shape }
}

/** Checks a Flow and pins it. Throws a Diagnostic at the first mistake. */
export const compile = (draft: Draft, catalog: Catalog.Catalog): Compiled =>
  compileWithin(draft, catalog, { callers: [], stored: {}, compiled: new Map() })
