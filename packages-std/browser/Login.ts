import { type Action, Browser, Diagnostic, type Requirements, Tool } from "browserflow"
import { digestOf, type Finder, hasCode, type Login, own, toJson } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { namesIn, type Values } from "./Expressions.js"
import { inputSchema } from "./Inputs.js"
import { configurationOf } from "./Known.js"
import { traitsOf } from "./Operation.js"
import { hasCommits, type RecordedLogin, type RecordedOp, type Recording } from "./Recording.js"
import { hasPlaceholder } from "./Substitution.js"
import { allOps, mapOps } from "./Tree.js"
import { Walker } from "./Walker.js"

/** Faults on our side, which say nothing of the credentials. */
const isOurs = (failure: Diagnostic): boolean =>
  hasCode(
    failure,
    "tool.browser.page_crashed",
    "tool.browser.browser_lost",
    "browser.*",
    "secret.*",
    "store.*",
    "file.*",
    "replay.*",
  )

const isOutage = (failure: Diagnostic): boolean =>
  hasCode(failure, "tool.browser.unreachable", "tool.browser.navigation_failed", "tool.browser.not_settled") ||
  failure.status === 0 ||
  (failure.status ?? 0) >= 500

/** The hint of a status would have the user allow it. */
const asRefusal = (failure: Diagnostic): Diagnostic =>
  [400, 401, 403, 422].includes(failure.status ?? 200)
    ? new Diagnostic({ ...failure.toJSON(), code: "login.failed", hint: "Check the login's credentials." })
    : failure

const finderOf = (operation: RecordedOp | undefined): ReadonlyArray<Finder> => {
  const finder = operation && (operation.recorded?.target?.finder ?? traitsOf(operation).target)
  return finder && !hasPlaceholder(finder) ? [finder] : []
}

const isFill = (operation: RecordedOp): boolean => traitsOf(operation).inForm === "types" && !operation.optional

/** A form behind the login may well have an Email and a Password too, so all up to the first button is the sign. */
const signsOf = (recording: Recording): ReadonlyArray<Finder> => {
  const ops = allOps(recording.ops)
  const first = ops.findIndex(isFill)
  if (finderOf(ops[first]).length === 0) return []
  const last = ops.findIndex((op, index) => index > first && traitsOf(op).inForm === "submits" && !op.optional)
  const form = ops.slice(first, last < 0 ? undefined : last + 1).filter((each) => isFill(each) || each === ops[last])
  return [...new Map(form.flatMap(finderOf).map((finder) => [digestOf(finder), finder])).values()]
}

/** The ops that give the password or the one-time code, by index. */
const secretFills = ({ ops, inputs }: Recording): ReadonlyArray<number> => {
  const isSecret = (name: string): boolean => own(inputs, name.replace("input.", ""))?.secret === true
  return ops.flatMap((operation, index) =>
    allOps([operation]).some((each) => isFill(each) && namesIn(each).some(isSecret)) ? [index] : [],
  )
}

/**
 * The page after a login may show a clock that it did not show while it was recorded, and the task takes over the login's
 * context, with its connections.
 */
const configurationFor = (recording: Recording, task: Recording | undefined, input: Values["input"]): Action => {
  const clocks = [...new Set([recording, task].flatMap((each) => each?.requests.clocks ?? []))]
  const requests = task?.requests.clocks ? { ...recording.requests, clocks } : recording.requests
  const own = configurationOf({ ...recording, requests }, input)
  return { ...own, known: { ...own.known, makesLogin: true, hasCommits: !task || hasCommits(task.ops) } }
}

/** The login's Recording as a Tool, so that it is a step with a context of its own. None of its ops is a commit. */
const loginTool = (
  recording: Recording,
  version: string,
  login: Login,
  task: Recording | undefined,
): Tool.Defined<Values["input"], object> =>
  Tool.make({
    ref: `browser:${recording.name}@${version}`,
    capabilities: ["browser", "secrets"],
    input: inputSchema(recording.inputs),
    output: Schema.Struct({}),
    source: toJson(recording),
    run: (input, { browser }) =>
      Effect.gen(function* () {
        yield* browser.act(configurationFor(recording, task, input))
        yield* new Walker(browser, input).walk(mapOps(recording.ops, (operation) => ({ ...operation, commit: false })))
        const [lastField] = finderOf(recording.ops[secretFills(recording).at(-1) ?? -1])
        yield* browser.act({ op: "keepLogin", login, lastField })
        return {}
      }),
  })

/** Sees to it that the current step's context starts logged in. It comes before the first op of `task`, the step's own Recording. */
export const logIn = (
  from: RecordedLogin,
  input: Values["input"],
  task?: Recording,
): Effect.Effect<void, Diagnostic, Requirements> =>
  Effect.gen(function* () {
    const browser = yield* Browser
    if (!("recording" in from)) return yield* Effect.asVoid(browser.act({ op: "useLogin", login: { name: from.name } }))
    const { name, version, recording } = from
    const credentials = Record.map(recording.inputs, (_, key) => own(input, key) ?? "")
    const login: Login = { name, digest: digestOf(recording), credentials, signs: signsOf(recording) }
    const refuse = (failure: Diagnostic): Effect.Effect<unknown, Diagnostic> => {
      const refusal = { op: "refuseLogin", login, reason: failure.message } as const
      if (isOurs(failure)) return Effect.void
      if (!isOutage(failure)) return browser.act(refusal)
      // Some sites answer a wrong password slowly, or with an error page.
      const mayBeSent = (failure.op ?? Number.POSITIVE_INFINITY) - 1 > (secretFills(recording)[0] ?? 0)
      return mayBeSent ? browser.act({ ...refusal, isDoubtful: true }) : Effect.void
    }
    const call = Tool.call(loginTool(recording, version, login, task), credentials)
    while (!(yield* browser.act({ op: "useLogin", login })).isLoggedIn)
      yield* call.pipe(Effect.mapError(asRefusal), Effect.tapError(refuse))
  })
