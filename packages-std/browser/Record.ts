import { Diagnostic, Secret } from "browserflow"
import { attempt, DEFAULT_PAGE_SETTINGS, decode, fromValue, own, quote, type Source } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { isRecord } from "effect/Predicate"
import * as Record from "effect/Record"
import { Name } from "./Definition.js"
import type { Operation } from "./Operation.js"
import type { Plan, RecordDriver } from "./RecordDriver.js"
import { Page, type RecordedLogin, type Recording, recordingOf } from "./Recording.js"
import { placeholdersIn } from "./Substitution.js"
import { validateOps } from "./Validate.js"

export interface RecordRequest {
  readonly name: string
  /** What it does, in a sentence. */
  readonly task?: string | undefined
  readonly ops: ReadonlyArray<Operation>
  /** Names, or each name with its example. */
  readonly inputs?: ReadonlyArray<string> | Readonly<Record<string, string | undefined>> | undefined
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
}

/** A Tool takes over those of its login. */
const inputsOf = (login: RecordedLogin | undefined): Recording["inputs"] =>
  login && "recording" in login ? login.recording.inputs : {}

/** Checks a request, whose ops may come from a file. Throws a Diagnostic at the first mistake. */
export const prepare = (request: Omit<RecordRequest, "ops">, source: Source, login?: RecordedLogin): Prepared => {
  const { task = "", inputs: given = {}, dryRun = false } = request
  const inherited = Object.entries(inputsOf(login))
  const secrets = [...(request.secrets ?? []), ...inherited.flatMap(([name, { secret }]) => (secret ? name : []))]
  const plain: Plan["examples"] = {
    ...Object.fromEntries(inherited.map(([name]) => [name, undefined])),
    ...(isRecord(given) ? given : Object.fromEntries(given.map((name) => [name, undefined]))),
  }
  const [clash] = inherited.find(([name, { secret }]) => !secret && secrets.includes(name)) ?? []
  if (clash)
    throw new Diagnostic({ code, message: `the input "${clash}" is no secret in the login, so it cannot be one here.` })
  const twice = secrets.find((name) => own(plain, name) !== undefined)
  if (twice)
    throw new Diagnostic({
      code: "secret.literal",
      message: `the input "${twice}" is a secret, so it cannot have an example.`,
    })
  const examples = { ...plain, ...Object.fromEntries(secrets.map((name) => [name, Secret.ref(name)])) }
  for (const name of Object.keys(examples)) checkName(name, "the input")
  const inputs = Record.map(examples, (example) => (Secret.isRef(example) ? { secret: true } : {}))
  const { locale, timezone, viewport } = DEFAULT_PAGE_SETTINGS
  const settings = {
    locale: request.page?.locale ?? locale,
    timezone: request.page?.timezone ?? timezone,
    viewport: request.page?.viewport ?? viewport,
  }
  const page = decode(Page, fromValue(settings), { code, name: "the page" })
  const name = checkName(request.name, "the name")
  const ops = validateOps(source, inputs)
  if (dryRun && !ops.some(({ commit }) => commit)) {
    throw new Diagnostic({
      code,
      message: "a dry run stops at the first op marked commit: true, and no op is so marked.",
      hint: "Mark the op that must not be performed.",
    })
  }
  return { head: { name, task, inputs, login }, ops, examples, page, dryRun }
}

/** A Run would take such an input, and do with the example's value all the same. */
export const checkInputsUsed = (
  { inputs, login }: Prepared["head"],
  ops: ReadonlyArray<Operation>,
): Effect.Effect<void, Diagnostic> => {
  const used = placeholdersIn(JSON.stringify(ops))
  const unused = Object.keys(inputs).filter((name) => !used.includes(`input.${name}`) && !(name in inputsOf(login)))
  if (unused.length === 0) return Effect.void
  return new Diagnostic({
    code: "record.input_unused",
    message: `no op uses the input${unused.length > 1 ? "s" : ""} ${unused.map((name) => `"${name}"`).join(" and ")}, so every Run would do the same, whatever it is given.`,
    hint: `Write \${{ input.${unused[0]} }} in the op that it belongs in, or leave the input out.`,
  })
}

export const recordPrepared = <R>(
  { head, ...plan }: Prepared,
  driver: RecordDriver<R>,
): Effect.Effect<Recording, Diagnostic, R> =>
  Effect.gen(function* () {
    const { secrets = [], ops, requests, refusal } = yield* driver(plan)
    if (refusal) return yield* refusal
    yield* checkInputsUsed(head, ops)
    const inputs = { ...head.inputs, ...Object.fromEntries(secrets.map((name) => [name, { secret: true }])) }
    return yield* attempt(() => recordingOf({ ...head, inputs, page: plan.page, ops, requests }))
  })

/** Makes a Recording. The driver decides whether the ops are really done. */
export const record = <R>(request: RecordRequest, driver: RecordDriver<R>): Effect.Effect<Recording, Diagnostic, R> =>
  Effect.flatMap(
    attempt(() => prepare(request, fromValue(request.ops))),
    (prepared) => recordPrepared(prepared, driver),
  )
