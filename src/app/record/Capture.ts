import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import {
  type Plan,
  type RecordDriver,
  substituteUrl,
  type Take,
  takeOf,
} from "../../../packages-std/browser/authoring.js"
import type { Captured } from "../../authoring/capture/Capture.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import * as Secret from "../../core/domain/Secret.js"
import { warn } from "../../core/tool/Call.js"
import { promised } from "../../host/Promises.js"
import { revealUrl, Vault } from "../../host/secrets/Vault.js"
import * as LiveStore from "../../host/store/LiveStore.js"
import * as Workspace from "../../host/workspace/Workspace.js"
import type { Options as LiveOptions } from "../Live.js"
import * as World from "../World.js"

export interface Sitting {
  /** Ends the capture as the toolbar's Finish does. */
  readonly signal?: AbortSignal | undefined
  /** Called once the first page is there. */
  readonly onOpen?: (() => void) | undefined
}

export interface CaptureOptions
  extends Sitting,
    Pick<LiveOptions, "workspace" | "secrets" | "browser" | "proxy" | "ca" | "clientCert"> {}

const startOf = ({ ops: [first, ...more], dryRun }: Plan): string => {
  if (first?.op === "navigate" && more.length === 0 && !dryRun) return first.url
  throw new Diagnostic({
    code: "record.invalid",
    message: "live capture takes one op, the navigate that opens its first page, and is no dry run.",
  })
}

/** The values of the secrets that were named. A password field needs none, so one that is missing stops nothing. */
const secretsOf = (vault: Vault, { examples }: Plan): Effect.Effect<Record<string, string>, Diagnostic> =>
  Effect.gen(function* () {
    const values: Record<string, string> = {}
    for (const ref of Object.values(examples).filter(Secret.isRef)) {
      const opened = yield* Effect.either(vault.open(ref))
      if (Either.isRight(opened)) values[ref.$secret] = opened.right([ref])
      else
        yield* warn({
          ...opened.left.toJSON(),
          hint: "Until it is given, only what is typed into a password field stays secret.",
        })
    }
    return values
  })

/** Live capture, in a World that is open already. `again` is a second signal, which cuts the last wait short. */
export const captureIn = (
  plan: Plan,
  { signal, onOpen = () => undefined }: Sitting,
  again?: AbortSignal,
): Work<Take, World.World | Vault | Workspace.Workspace> =>
  Effect.gen(function* () {
    const [{ folder: workspace }, world, vault] = yield* Effect.all([Workspace.Workspace, World.World, Vault])
    const start = yield* attempt(() => startOf(plan))
    const lacking = Object.keys(plan.examples).find((name) => plan.examples[name] === undefined)
    if (lacking !== undefined) {
      return yield* new Diagnostic({
        code: "input.missing",
        message: `the input "${lacking}" has no example, so it could not be told from other text.`,
        hint: `Give the text that you will type: --input ${lacking}=EXAMPLE.`,
      })
    }
    const given = Object.entries(plan.examples).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, value] as const],
    )
    const examples = Object.fromEntries(
      given.flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])),
    )
    const secrets = yield* secretsOf(vault, plan)
    const address = yield* attempt(() => substituteUrl(start, { input: Object.fromEntries(given), output: {} }))
    const url = revealUrl(yield* vault.open(address), address)

    const [{ Capture }, { uploadFinder }] = yield* promised(() =>
      Promise.all([import("../../authoring/capture/Capture.js"), import("../../authoring/capture/Uploads.js")]),
    )
    const setting = { start, examples, secrets, findUpload: uploadFinder(workspace, Object.values(examples)) }
    const { browser } = world.servicesFor()
    yield* browser.act({
      op: "configure",
      page: plan.page,
      observe: true,
      known: { inputs: Object.values(examples) },
    })
    const interrupt = new AbortController()
    // Not as the result, whose scrubbing would spoil `${{ input.password }}` where the password is "password".
    let captured: Captured | undefined
    yield* browser
      .reach({}, async (call) => {
        const capture = new Capture(call, setting)
        for (const ending of [signal, again, interrupt.signal]) ending?.addEventListener("abort", capture.stop)
        if (signal?.aborted) capture.stop()
        captured = await capture.run(url, onOpen, interrupt.signal)
      })
      .pipe(Effect.ensuring(Effect.sync(() => interrupt.abort())))
    if (!captured) return yield* Effect.dieMessage("the capture gave nothing")

    const { transcript, learned, warnings } = captured
    yield* Effect.forEach(warnings, warn)
    const found = Object.fromEntries(transcript.secrets.map((name) => [name, Secret.ref(name)]))
    const values = { input: { ...Object.fromEntries(given), ...found }, output: transcript.output }
    const take = yield* takeOf(transcript.ops, [{ done: transcript.done, values, learned }])
    const [fault] = transcript.faults.values()
    const message = `what was shown on one row would not hold for the others. The toolbar said: "${fault?.message}".`
    const refusal = take.refusal ?? (fault && new Diagnostic({ ...fault, message }))
    return { ...take, refusal, secrets: Object.keys(found), optional: transcript.optional }
  })

/** The driver that opens a browser window, and records what a person does in it. Its one op is the first `navigate`. */
export const capture =
  (options: CaptureOptions = {}): RecordDriver =>
  (plan) =>
    captureIn(plan, options).pipe(
      Effect.provide(World.layer({ ...options, headed: true })),
      Effect.provide(Layer.provideMerge(LiveStore.layerFiles, Workspace.layer(options.workspace))),
    )
