import * as Predicate from "effect/Predicate"
import type { Capability } from "../capability/Capability.js"
import { messageOf } from "../domain/Diagnostic.js"
import { type Json, type JsonObject, mapValues, own } from "../domain/Json.js"
import type { SecretRef } from "../domain/Secret.js"
import { type Position, problemAt } from "../domain/Source.js"
import { parseYaml } from "../domain/Yaml.js"
import type { Deferred, Pending, Reference, Resolved, Template } from "../tool/Template.js"
import { named, type Use } from "../tool/Tool.js"
import type { Draft } from "./Compile.js"
import type { InputSpec, Retry, Schedule } from "./FlowSpec.js"
import { reference, written } from "./Reference.js"
import { FLOW_KIND } from "./UsedFlows.js"

const DRAFT: unique symbol = Symbol.for("browserflow/Flow")

export interface Flow<Input = never, Output = unknown, C extends Capability = Capability> {
  readonly [DRAFT]: () => Draft
  /** Never set: it carries the types. */
  readonly types?: (input: Input) => { readonly output: Output; readonly capabilities: C }
}

export const isFlow = (value: unknown): value is Flow => Predicate.hasProperty(value, DRAFT)

export const draftOf = (flow: Flow): Draft => flow[DRAFT]()

/** A Flow that a step can use. `Passed` is its inputs with its secrets. */
export interface Usable<Passed, Output, C extends Capability> {
  readonly with: <Scope>(input: (scope: Scope) => Template<Passed>) => Use<Scope, Output, C>
}

/** However many steps use a Flow, they share one Draft, which is then compiled once. */
const usable = <Input, Output>(make: () => Draft): Flow<Input, Output> & Usable<Input, Output, Capability> => {
  let shared: Draft | undefined
  return { [DRAFT]: make, with: (input) => ({ [DRAFT]: () => (shared ??= make()), tool: named(FLOW_KIND), input }) }
}

type AnyInput = Readonly<Record<string, unknown>>

/** A Flow, or a FlowSpec, from YAML or JSON text. `flows` has those that its steps use, by what their `use` says. */
export const fromYaml = (
  text: string,
  file?: string,
  flows: Readonly<Record<string, Flow>> = {},
): Flow<AnyInput, Json> & Usable<AnyInput, Json, Capability> =>
  usable(() => {
    const used = mapValues(flows, draftOf)
    return { source: parseYaml(text, { file, code: "flow.invalid" }), tools: [], flows: (use) => own(used, use) }
  })

type Inputs = Readonly<Record<string, InputSpec>>

type ValueOf<Spec extends InputSpec> = Spec extends { readonly secret: true }
  ? SecretRef
  : { string: string; number: number; boolean: boolean; list: ReadonlyArray<Json>; object: JsonObject }[Spec["type"]]

type Needed<I extends Inputs> = {
  [K in keyof I]: I[K] extends { readonly secret: true } | { readonly default: Json } ? never : K
}[keyof I]

/** What `Flow.run` takes. Secrets are left out: the Layer resolves them by name. */
type Given<I extends Inputs> = { readonly [K in Needed<I>]: ValueOf<I[K]> } & {
  readonly [K in Exclude<keyof I, Needed<I>>]?: ValueOf<I[K]>
}

type Passed<I extends Inputs> = Given<I> & {
  readonly [K in keyof I as I[K] extends { readonly secret: true } ? K : never]: SecretRef
}

interface Failure {
  readonly code: string
  readonly message: string
  readonly hint: string | null
  readonly step: string | null
  readonly op: number | null
  readonly consecutive: number
}

/** What an earlier Run has left. Its type is not known where the steps are written, so any field of it fits anywhere. */
type Previous = Pending<never> & { readonly [field: string]: Previous }

/** What a callback sees. */
type Scope<I extends Inputs, Steps, More = unknown> = More & {
  readonly input: { readonly [K in keyof I]: Reference<ValueOf<I[K]>> }
  readonly steps: { readonly [K in keyof Steps]: Reference<Steps[K]> }
  readonly previous: Previous
  readonly memory: Previous
}

interface Condition {
  readonly when?: Template<boolean>
  readonly remember?: Readonly<Record<string, unknown>>
}

/** What a `verify` sees, and among the options of a step, `remember`. */
type After<Seen, Result> = Seen & { readonly result: Reference<Result> }

interface StepOptions extends Condition {
  readonly retry?: Retry
  readonly once?: unknown
}

/** What a step's `verify` makes of the output of its Tool. */
interface Verdict<Result> {
  readonly done: Pending<boolean>
  readonly output?: Template<Result>
  readonly absentAfter?: string
}

/** A builder whose last step calls a Tool. */
type Verifiable<I extends Inputs, Steps, Output, C extends Capability, More, Seen, Result> = Builder<
  I,
  Steps,
  Output,
  C,
  More
> & {
  /** Says how to tell whether the commit of that step has happened. */
  readonly verify: <Found, Needs extends Capability>(
    use: Use<Seen, Found, Needs>,
    verdict: (scope: After<Seen, Found>) => Verdict<Result>,
  ) => Builder<I, Steps, Output, C | Needs, More>
}

/** Builds a Flow step by step. Its callbacks run at compile time, on references. */
export interface Builder<I extends Inputs, Steps, Output, C extends Capability, More = unknown>
  extends Flow<Given<I>, Output, C>,
    Usable<Passed<I>, Output, C> {
  readonly step: <const Id extends string, Result, Needs extends Capability>(
    id: Id,
    use: Use<Scope<I, Steps, More>, Result, Needs>,
    options?: (scope: After<Scope<I, Steps, More>, Result>) => StepOptions,
  ) => Verifiable<I, Steps & Record<Id, Result>, Output, C | Needs, More, Scope<I, Steps, More>, Result>
  /** Makes the next step run for each `item` of a list. */
  readonly each: <Item>(
    list: (scope: Scope<I, Steps, More>) => Pending<ReadonlyArray<Item> | null> | ReadonlyArray<Item>,
  ) => Each<
    I,
    Steps,
    Output,
    C,
    More,
    Scope<I, Steps, More> & { readonly item: Reference<Item>; readonly index: Reference<number> }
  >
  readonly transform: <const Id extends string, Value>(
    id: Id,
    value: (scope: Scope<I, Steps, More>) => Value,
    options?: (scope: After<Scope<I, Steps, More>, Deferred<Value>>) => Condition,
  ) => Builder<I, Steps & Record<Id, Deferred<Value>>, Output, C, More>
  readonly fail: (
    id: string,
    message: string | ((scope: Scope<I, Steps, More>) => Template<string>),
    options?: (scope: Scope<I, Steps, More>) => Condition,
  ) => Builder<I, Steps, Output, C, More>
  /** The steps that run when one of the others fails. They see `error`. */
  readonly onFailure: <Needs extends Capability>(
    steps: (
      builder: Builder<I, Steps, Output, C, { readonly error: Reference<Failure> }>,
    ) => Flow<never, unknown, Needs>,
  ) => Builder<I, Steps, Output, C | Needs, More>
  readonly output: <Value>(value: (scope: Scope<I, Steps>) => Value) => Builder<I, Steps, Resolved<Value>, C, More>
}

interface Each<I extends Inputs, Steps, Output, C extends Capability, More, Seen> {
  readonly step: <const Id extends string, Result, Needs extends Capability>(
    id: Id,
    use: Use<Seen, Result, Needs>,
    options?: (scope: After<Seen, Result>) => StepOptions,
  ) => Verifiable<I, Steps & Record<Id, ReadonlyArray<Result>>, Output, C | Needs, More, Seen, Result>
  readonly transform: <const Id extends string, Value>(
    id: Id,
    value: (scope: Seen) => Value,
    options?: (scope: After<Seen, Deferred<Value>>) => Condition,
  ) => Builder<I, Steps & Record<Id, ReadonlyArray<Deferred<Value>>>, Output, C, More>
}

type Section = "steps" | "onFailure"

/** What one call of the builder adds, and where that call was written. */
interface Part {
  readonly section: Section | "head" | "output"
  readonly position: Position
  readonly write: (scope: never) => unknown
  /** By what its `use` says. */
  readonly uses?: Readonly<Record<string, AnyUse>> | undefined
}

const PARTS: unique symbol = Symbol.for("browserflow/Flow/parts")

/** Where the caller of `callee` stands, so that a Flow in TypeScript gets a line and a column too. */
const callerOf = (callee: (...args: never) => unknown): Position => {
  const holder: { stack?: string } = {}
  Error.captureStackTrace(holder, callee)
  const [, file, line, column] = /\n\s*at (?:.*? \()?(?:file:\/\/)?(.+?):(\d+):(\d+)\)?/.exec(holder.stack ?? "") ?? []
  return file ? { file, line: Number(line), column: Number(column) } : {}
}

const draft = (parts: ReadonlyArray<Part>): Draft => {
  const scope = Object.fromEntries(
    ["input", "steps", "previous", "memory", "item", "index", "error", "result"].map((name) => [
      name,
      reference(name, true),
    ]),
  )
  const inSection = (section: unknown): ReadonlyArray<Part> => parts.filter((part) => part.section === section)
  const valuesIn = (section: Part["section"]): ReadonlyArray<unknown> =>
    inSection(section).map(({ write, position }) => {
      try {
        // References have every field, so this scope is whatever a callback was promised.
        return written(() => write(scope as never))
      } catch (error) {
        throw problemAt(position, { code: "flow.invalid", message: `${messageOf(error)}.` })
      }
    })
  const value = Object.assign({}, ...valuesIn("head"), {
    steps: valuesIn("steps"),
    onFailure: valuesIn("onFailure"),
    output: valuesIn("output").at(-1),
  })
  const uses: Readonly<Record<string, AnyUse>> = Object.assign({}, ...parts.map((part) => part.uses))
  return {
    source: {
      value,
      locate: ({ path: [section, index] }) =>
        (inSection(section).at(typeof index === "number" ? index : -1) ?? parts[0])?.position ?? {},
    },
    tools: Object.values(uses).flatMap(({ tool }) => tool.implementation ?? []),
    flows: (name) => {
      const use = own(uses, name)
      return isFlow(use) ? draftOf(use) : undefined
    },
  }
}

type Callback = (scope: never) => unknown
type AnyUse = Use<never, unknown, Capability>
interface Untyped {
  readonly [PARTS]: ReadonlyArray<Part>
}

const build = (parts: ReadonlyArray<Part>, section: Section, list?: Callback): Untyped => {
  const add = (
    position: Position,
    fields: (scope: never) => object,
    options?: Callback,
    uses?: Part["uses"],
  ): Untyped => {
    const write: Callback = (scope) => Object.assign(fields(scope), { each: list?.(scope) }, options?.(scope))
    return build([...parts, { section, position, uses, write }], section)
  }
  /** A Flow has no name until it is compiled, so until then it goes by its place. */
  const nameOf = (use: AnyUse, key: string): string =>
    isFlow(use) ? `${FLOW_KIND}${key}${parts.length}` : use.tool.ref
  const builder = {
    [PARTS]: parts,
    ...usable(() => draft(parts)),
    step: (id: string, use: AnyUse, options?: Callback): Untyped => {
      const name = nameOf(use, "step")
      return add(callerOf(builder.step), (scope) => ({ id, use: name, with: use.input(scope) }), options, {
        [name]: use,
      })
    },
    verify: (use: AnyUse, verdict: Callback): Untyped => {
      const name = nameOf(use, "verify")
      const verified = (step: Part): Part => ({
        ...step,
        uses: { ...step.uses, [name]: use },
        write: (scope) =>
          Object.assign({}, step.write(scope), {
            verify: Object.assign({ use: name, with: use.input(scope) }, verdict(scope)),
          }),
      })
      return build([...parts.slice(0, -1), ...parts.slice(-1).map(verified)], section)
    },
    each: (items: Callback): Untyped => build(parts, section, items),
    transform: (id: string, value: Callback, options?: Callback): Untyped =>
      add(callerOf(builder.transform), (scope) => ({ id, transform: value(scope) }), options),
    fail: (id: string, message: string | Callback, options?: Callback): Untyped => {
      const say = typeof message === "string" ? () => message : message
      return add(callerOf(builder.fail), (scope) => ({ id, fail: say(scope) }), options)
    },
    onFailure: (steps: (builder: Untyped) => Untyped): Untyped =>
      build(steps(build(parts, "onFailure"))[PARTS], section),
    output: (write: Callback): Untyped =>
      build([...parts, { section: "output", position: callerOf(builder.output), write }], section),
  }
  return builder
}

export const make = <const I extends Inputs = Record<never, never>>(
  name: string,
  options: {
    readonly description?: string
    readonly schedule?: Schedule
    readonly inputs?: I
    readonly memory?: JsonObject
  } = {},
): Builder<I, unknown, Record<never, never>, never> => {
  const head: Part = { section: "head", position: callerOf(make), write: () => ({ name, ...options }) }
  const builder: unknown = build([head], "steps")
  // The types that a Builder gathers exist only for the compiler of TypeScript; ours checks the same things again.
  return builder as Builder<I, unknown, Record<never, never>, never>
}
