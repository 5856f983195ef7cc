import * as Effect from "effect/Effect"
import { hasCommits, mapOps, type Plan, type Recording, toTool } from "../../../packages-std/browser/authoring.js"
import type { Setting } from "../../authoring/draft/Draft.js"
import type { LiveBrowser } from "../../browser/LiveBrowser.js"
import { contextOf } from "../../core/capability/Capability.js"
import { BeforeCommit, CurrentStep } from "../../core/capability/Step.js"
import { hasCode } from "../../core/domain/Codes.js"
import { Diagnostic, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import { mapValues, own } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { call, warn } from "../../core/tool/Call.js"
import { parentPath } from "../../core/tool/Run.js"
import { Vault } from "../../host/secrets/Vault.js"
import { World } from "../World.js"

/** Whether a Recording that has just been saved would run. */
export type Trial =
  | {
      readonly status: "passed"
      /** The number of the op at which it ended, since that would have changed something. */
      readonly upTo?: string | undefined
    }
  | { readonly status: "failed"; readonly diagnostic: DiagnosticData }
  | { readonly status: "skipped"; readonly reason: string }

export interface TrialRequest extends Pick<Plan, "examples">, Pick<Setting, "equip"> {
  /** How its author goes on with the Recording before this op. */
  readonly howToGoOn: (op: number) => string
}

const HELD = new Diagnostic({ code: "run.interrupted", message: "a trial does no commit." })

/** A file that is only fetched to get on does not belong among the user's own. */
const withoutFiles = (recording: Recording): Recording => ({
  ...recording,
  ops: mapOps(recording.ops, (op) => (op.op === "download" || op.op === "print" ? { ...op, to: undefined } : op)),
})

/** The context of its login is left as it is. */
const equipped = (browser: LiveBrowser, equip: Setting["equip"]): LiveBrowser => ({
  ...browser,
  act: (action) =>
    Effect.tap(browser.act(action), () =>
      Effect.flatMap(CurrentStep, ({ path }) =>
        equip && action.op === "configure" && !parentPath(path) ? browser.reach({}, equip) : Effect.void,
      ),
    ),
})

const wouldNotRun = ({ ops }: Recording, fault: DiagnosticData, { howToGoOn }: TrialRequest): DiagnosticData => {
  const { step = "", op, nested, round, at, code, message, hint } = fault
  const isInLogin = parentPath(step) !== ""
  const ways = [
    hint,
    !isInLogin &&
      hasCommits(ops) &&
      "If your commit has used up the example, as by deleting its row, nothing is wrong.",
    op !== undefined && !isInLogin && howToGoOn(op),
  ]
  return {
    ...(!isInLogin && { op, nested, round, at }),
    code: "record.would_not_run",
    message: `it is saved, but a Run would stop ${isInLogin ? "in its login" : "here"}, with ${code}: ${message}`,
    hint: ways.filter(Boolean).join("\n") || "Mend that, and run it.",
  }
}

/**
 * Runs a Recording with its examples, in a fresh context. A Run journals each commit, marked or not, before anything of it
 * leaves the browser. Here that fails, and so the trial ends there. A failure is also a warning.
 */
export const tryOut = (recording: Recording, request: TrialRequest): Work<Trial, World | Vault> =>
  Effect.gen(function* () {
    const [world, vault] = yield* Effect.all([World, Vault])
    const input = mapValues(recording.inputs, ({ secret, default: otherwise = null }, name) =>
      secret ? Secret.ref(name) : (own(request.examples, name) ?? otherwise),
    )
    const lacking = Secret.namesIn(input).find((name) => !vault.has(name))
    if (lacking !== undefined) return { status: "skipped", reason: `${Secret.variableFor(lacking)} is not set` }
    const bare = Object.keys(input).find((name) => input[name] === null)
    if (bare !== undefined) return { status: "skipped", reason: `the input "${bare}" has no example` }

    let isHeld = false
    const hold = Effect.suspend(() => {
      isHeld = true
      return HELD
    })
    const services = world.servicesFor()
    const fault = yield* call(toTool(withoutFiles(recording), "1.0.0"), input).pipe(
      Effect.provide(contextOf({ ...services, browser: equipped(services.browser, request.equip) })),
      Effect.provideService(BeforeCommit, hold),
      Effect.match({ onSuccess: () => undefined, onFailure: (failure) => failure.toJSON() }),
    )
    if (!fault || isHeld) return { status: "passed", upTo: fault?.nested ?? fault?.op?.toString() }
    if (hasCode(fault, "browser.*", "tool.browser.browser_lost"))
      return { status: "skipped", reason: "the browser has ended" }
    const diagnostic = wouldNotRun(recording, fault, request)
    yield* warn(diagnostic)
    return { status: "failed", diagnostic }
  })
