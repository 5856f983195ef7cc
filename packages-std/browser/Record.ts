import { Diagnostic, type Json, Secret, type Target } from "browserflow"
import {
  attempt,
  checkInput,
  DEFAULT_PAGE_SETTINGS,
  decode,
  fromValue,
  InputSpec,
  type JsonObject,
  own,
  parseInput,
  quote,
  type Source,
  typeOf,
} from "browserflow/pack"
import * as Effect from "effect/Effect"
import { isRecord } from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { Name } from "./Definition.js"
import { namesIn } from "./Expressions.js"
import { type Input, type Inputs, specOf } from "./Inputs.js"
import { type Flat, type Operation, traitsOf } from "./Operation.js"
import type { Plan, RecordDriver } from "./RecordDriver.js"
import { hasCommits, Page, type RecordedLogin, type RecordedOp, type Recording, recordingOf } from "./Recording.js"
import { needsKey } from "./RowOps.js"
import { allOps, nodesOf, placeOf, sourceAt } from "./Tree.js"
import { validateOps } from "./Validate.js"

/** A target as an author writes it, which may be within the `row`. */
type WrittenTarget = Omit<Target, "within"> & { readonly within?: WrittenTarget | "row" | undefined }

type WithWrittenTargets<Op> = {
  readonly [Key in keyof Op]: Key extends "cases"
    ? ReadonlyArray<{ readonly name: string; readonly shows: WrittenTarget; readonly do: ReadonlyArray<Written> }>
    : NonNullable<Op[Key]> extends Target
      ? Op[Key] | WrittenTarget | (Key extends "target" | "to" ? "row" : never)
      : Op[Key]
}

type Written = { readonly do?: ReadonlyArray<Written> | undefined } & WithWrittenTargets<Flat>

export interface RecordRequest {
  readonly name: string
  /** What it does, in a sentence. */
  readonly task?: string | undefined
  /** What an ops file holds: the ops, or those with the inputs that they declare. */
  readonly ops:
    | ReadonlyArray<Written>
    | { readonly inputs?: Readonly<Record<string, InputSpec>>; readonly ops: ReadonlyArray<Written> }
  /** Names, or each name with its example. */
  readonly inputs?: ReadonlyArray<string> | Readonly<Record<string, Json | undefined>> | undefined
  /** The names of the secret inputs. */
  readonly secrets?: ReadonlyArray<string> | undefined
  readonly page?: { readonly [K in keyof Plan["page"]]?: Plan["page"][K] | undefined } | undefined
  readonly dryRun?: boolean | undefined
}

const code = "record.invalid"

const checkName = (name: string, what: string): string =>
  decode(Name, fromValue(name), { code, name: `${what} ${quote(name)}` })

/** All of a Recording but what a driver adds, and the plan for that driver. */
export interface Prepared extends Plan {
  readonly head: Pick<Recording, "name" | "task" | "inputs" | "login">
  /** The examples that were given. The others are defaults. */
  readonly given: JsonObject
}

/** A Tool takes over those of its login. */
const inputsOf = (login: RecordedLogin | undefined): Recording["inputs"] =>
  login && "recording" in login ? login.recording.inputs : {}

const OpsFile = Schema.Struct({
  inputs: Schema.optional(Schema.Record({ key: Schema.String, value: InputSpec })),
  ops: Schema.Array(Schema.Unknown),
})

/** An ops file is a list of ops, or an object that declares their inputs too. */
const partsOf = (source: Source): { readonly declared: Inputs; readonly ops: Source } => {
  if (!isRecord(source.value) || "op" in source.value) return { declared: {}, ops: source }
  const { inputs = {}, ops } = decode(OpsFile, source, { code: "ops.invalid", name: "the ops" })
  const declared = Record.map(inputs, (input, name): Input => {
    const { type, ...rest } = checkInput(source, name, input, "ops.invalid")
    return type === "string" ? rest : { type, ...rest }
  })
  return { declared, ops: sourceAt(source, ["ops"], ops) }
}

/** An example that was typed as text is read as its input's type. */
const exampleOf = (name: string, input: Input, given: Json | undefined): Json | undefined => {
  const spec = specOf(input)
  if (given === undefined || typeOf(given) === spec.type) return given
  return parseInput(name, spec, typeof given === "string" ? given : JSON.stringify(given))
}

/** All that is known before there are ops. */
export type Heading = Omit<Prepared, "ops" | "dryRun">

/** Checks a request but for its ops. Throws a Diagnostic at the first mistake. */
export const headingOf = (request: Omit<RecordRequest, "ops">, declared: Inputs, login?: RecordedLogin): Heading => {
  const { task = "", inputs: named = {} } = request
  const given: Readonly<Record<string, Json | undefined>> = isRecord(named)
    ? named
    : Object.fromEntries(named.map((name) => [name, undefined]))
  const known = { ...inputsOf(login), ...declared }
  const secrets = [...(request.secrets ?? []), ...Object.keys(known).filter((name) => known[name]?.secret)]
  const clash = secrets.find((name) => own(known, name) && !own(known, name)?.secret)
  if (clash) {
    const where = own(declared, clash) ? "the ops" : "the login"
    throw new Diagnostic({ code, message: `the input "${clash}" is no secret in ${where}, so it cannot be one here.` })
  }
  const twice = secrets.find((name) => own(given, name) !== undefined)
  if (twice)
    throw new Diagnostic({
      code: "secret.literal",
      message: `the input "${twice}" is a secret, so it cannot have an example.`,
    })
  const names = new Set([...Object.keys(known), ...Object.keys(given), ...secrets])
  const inputs: Inputs = Object.fromEntries(
    [...names].map((name) => [
      checkName(name, "the input"),
      own(known, name) ?? (secrets.includes(name) ? { secret: true } : {}),
    ]),
  )
  const typed = Record.filter(
    Record.map(inputs, (input, name) => exampleOf(name, input, own(given, name))),
    (example) => example !== undefined,
  )
  const examples = Record.map(inputs, (input, name) =>
    input.secret ? Secret.ref(name) : (own(typed, name) ?? input.default),
  )
  const { locale, timezone, viewport } = DEFAULT_PAGE_SETTINGS
  const settings = {
    locale: request.page?.locale ?? locale,
    timezone: request.page?.timezone ?? timezone,
    viewport: request.page?.viewport ?? viewport,
    ...(request.page?.userAgent !== undefined && { userAgent: request.page.userAgent }),
  }
  const page = decode(Page, fromValue(settings), { code, name: "the page" })
  const name = checkName(request.name, "the name")
  return { head: { name, task, inputs, login }, given: typed, examples, page }
}

/** The same for a whole request, whose ops may come from a file. */
export const prepare = (request: Omit<RecordRequest, "ops">, source: Source, login?: RecordedLogin): Prepared => {
  const { dryRun = false } = request
  const { declared, ops: written } = partsOf(source)
  const heading = headingOf(request, declared, login)
  const ops = validateOps(written, heading.head.inputs)
  if (dryRun && !allOps(ops).some(({ commit }) => commit)) {
    throw new Diagnostic({
      code,
      message: "a dry run stops at the first op marked commit: true, and no op is so marked.",
      hint: "Mark the op that must not be performed.",
    })
  }
  return { ...heading, ops, dryRun }
}

/** A Run would take such an input, and do with the example's value all the same. */
export const checkInputsUsed = (
  { inputs, login }: Prepared["head"],
  ops: ReadonlyArray<Operation>,
): Effect.Effect<void, Diagnostic> => {
  const used = namesIn(ops)
  const unused = Object.keys(inputs).filter(
    (name) => !used.includes(`input.${name}`) && !used.includes("input") && !(name in inputsOf(login)),
  )
  if (unused.length === 0) return Effect.void
  return new Diagnostic({
    code: "record.input_unused",
    message: `no op uses the input${unused.length > 1 ? "s" : ""} ${unused.map((name) => `"${name}"`).join(" and ")}, so every Run would do the same, whatever it is given.`,
    hint: `Write \${{ input.${unused[0]} }} in the op that it belongs in, or leave the input out.`,
  })
}

/** Only now is it known which ops commit. */
const checkKeys = (ops: ReadonlyArray<RecordedOp>): Effect.Effect<void, Diagnostic> => {
  for (const { operation, number } of nodesOf(ops)) {
    const { list } = traitsOf(operation)
    if (!list || list.key !== undefined || !hasCommits(operation.do ?? []) || !("as" in operation)) continue
    return new Diagnostic({
      code: "ops.invalid",
      ...needsKey(`${operation.as}`),
      ...placeOf(operation, number, ops.length),
    })
  }
  return Effect.void
}

export const recordPrepared = <R>(
  { head, given: _, ...plan }: Prepared,
  driver: RecordDriver<R>,
): Effect.Effect<Recording, Diagnostic, R> =>
  Effect.gen(function* () {
    const { inputs: named = {}, secrets = [], optional = [], ops, requests, refusal } = yield* driver(plan)
    if (refusal) return yield* refusal
    yield* checkInputsUsed(head, ops)
    yield* checkKeys(ops)
    const declared = Record.map({ ...Record.map(named, (): Input => ({})), ...head.inputs }, (input, name) =>
      optional.includes(name) ? { ...input, default: input.default ?? "" } : input,
    )
    const inputs = { ...declared, ...Object.fromEntries(secrets.map((name) => [name, { secret: true }])) }
    return yield* attempt(() => recordingOf({ ...head, inputs, page: plan.page, ops, requests }))
  })

/** Makes a Recording. The driver decides whether the ops are really done. */
export const record = <R>(request: RecordRequest, driver: RecordDriver<R>): Effect.Effect<Recording, Diagnostic, R> =>
  Effect.flatMap(
    attempt(() => prepare(request, fromValue(request.ops))),
    (prepared) => recordPrepared(prepared, driver),
  )
