import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Record from "effect/Record"
import type * as Scope from "effect/Scope"
import {
  inputOf,
  type Plan,
  type RecordDriver,
  substituteUrl,
  type Take,
} from "../../../packages-std/browser/authoring.js"
import type { Captured } from "../../authoring/capture/Capture.js"
import { type MayCommit, playAsking, takeWith } from "../../authoring/draft/Handover.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import * as Secret from "../../core/domain/Secret.js"
import { warn } from "../../core/tool/Call.js"
import { promised } from "../../host/Promises.js"
import { revealUrl, Vault } from "../../host/secrets/Vault.js"
import * as LiveStore from "../../host/store/LiveStore.js"
import * as Workspace from "../../host/workspace/Workspace.js"
import type { Options as LiveOptions } from "../Live.js"
import * as World from "../World.js"
import type { Continuation } from "./Continuation.js"
import { type Opening, openDraft } from "./OpenDraft.js"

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
const secretsOf = (
  vault: Vault,
  { examples }: Pick<Plan, "examples">,
): Effect.Effect<Record<string, string>, Diagnostic> =>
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

/** Where a person takes over: at a first page, or where the ops of a Recording have led. */
export type Start =
  { readonly url: string } | (Pick<Continuation, "recording" | "before" | "after"> & { readonly mayCommit: MayCommit })

/** Live capture, in a World that is open already. `again` is a second signal, which cuts the last wait short. */
export const captureIn = (
  plan: Opening,
  start: Start,
  sitting: Work<Sitting & { readonly again?: AbortSignal }, Scope.Scope>,
): Work<Take, World.World | Vault | Workspace.Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const [{ folder: workspace }, vault] = yield* Effect.all([Workspace.Workspace, Vault])
    const input = yield* attempt(() => inputOf(plan.examples))
    const examples = Record.filter(input, (value) => typeof value === "string")
    const secrets = yield* secretsOf(vault, plan)
    const address = "url" in start ? yield* attempt(() => substituteUrl(start.url, { input, output: {} })) : undefined
    const url = address && revealUrl(yield* vault.open(address), address)

    const [{ Capture }, { uploadFinder }] = yield* promised(() =>
      Promise.all([import("../../authoring/capture/Capture.js"), import("../../authoring/capture/Uploads.js")]),
    )
    const draft = yield* openDraft(plan, {
      requests: "url" in start ? undefined : start.recording.requests,
      equip: ({ session }) => Capture.install(session, examples),
    })
    if (!("url" in start)) yield* playAsking(draft, start.before, start.mayCommit)
    const { output } = draft.values
    const setting = {
      ...("url" in start ? { start: start.url } : { kept: { before: start.before, after: start.after, output } }),
      examples,
      secrets,
      findUpload: uploadFinder(workspace, Object.values(examples)),
    }
    const { signal, again, onOpen = () => undefined } = yield* sitting
    const interrupt = new AbortController()
    // Not as the result, whose scrubbing would spoil `${{ input.password }}` where the password is "password".
    let captured: Captured | undefined
    yield* draft
      .reach(async (call) => {
        const capture = new Capture(call, setting)
        for (const ending of [signal, again, interrupt.signal]) ending?.addEventListener("abort", capture.stop)
        if (signal?.aborted) capture.stop()
        captured = await capture.run(url, onOpen, interrupt.signal)
      })
      .pipe(Effect.ensuring(Effect.sync(() => interrupt.abort())))
    if (!captured) return yield* Effect.dieMessage("the capture gave nothing")

    const { transcript, warnings } = captured
    yield* Effect.forEach(warnings, warn)
    const found = Object.fromEntries(transcript.secrets.map((name) => [name, Secret.ref(name)]))
    const values = { input: { ...input, ...transcript.inputs, ...found }, output: { ...output, ...transcript.output } }
    const take = yield* takeWith(draft, captured, values)
    const [fault] = transcript.faults.values()
    const message = `what was shown on one row would not hold for the others. The toolbar said: "${fault?.message}".`
    const refusal = take.refusal ?? (fault && new Diagnostic({ ...fault, message }))
    return { ...take, refusal, inputs: transcript.inputs, secrets: Object.keys(found), optional: transcript.optional }
  })

/** The driver that opens a browser window, and records what a person does in it. Its one op is the first `navigate`. */
export const capture =
  (options: CaptureOptions = {}): RecordDriver =>
  (plan) =>
    attempt(() => startOf(plan)).pipe(
      Effect.flatMap((url) => captureIn(plan, { url }, Effect.succeed(options))),
      Effect.scoped,
      Effect.provide(World.layer({ ...options, headed: true })),
      Effect.provide(Layer.provideMerge(LiveStore.layerFiles, Workspace.layer(options.workspace))),
    )
