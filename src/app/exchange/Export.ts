import * as Effect from "effect/Effect"
import type { Recording } from "../../../packages-std/browser/authoring.js"
import { recipeOf } from "../../authoring/exchange/Ops.js"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { isObject, type JsonObject, own } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { Store } from "../../core/journal/Store.js"
import { nameOf } from "../../core/tool/Ref.js"
import { promised } from "../../host/Promises.js"
import { findRecording } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { checkOutPath, writeOut } from "../Paths.js"
import { type OpsFile, unusual, writeOps } from "./OpsFile.js"

const MAX_RUNS_SEARCHED = 200

export interface ExportRequest {
  /** A Recording's name, with a version or without. */
  readonly name: string
  /** Those that are left out are taken from its last Run. */
  readonly examples: OpsFile["examples"]
  readonly out?: string | undefined
}

export interface Exported extends Pick<OpsFile, "content" | "name" | "examples" | "secrets"> {
  readonly ref: string
}

/** What the Tool was given when it last succeeded, in any version. Examples are a courtesy, so no Run has to be readable. */
const lastInputs = (store: Store, ref: string): Effect.Effect<JsonObject> =>
  Effect.gen(function* () {
    for (const runId of (yield* Effect.orElseSucceed(store.ids, () => [])).slice(0, MAX_RUNS_SEARCHED)) {
      const { entries } = yield* Effect.orElseSucceed(store.read(runId), () => ({ entries: [] }))
      const done = new Set(
        entries.flatMap((entry) => (entry.kind === "step.end" && !entry.diagnostic ? entry.step : [])),
      )
      const start = entries.findLast(
        (entry) => entry.kind === "step.start" && nameOf(entry.tool ?? "") === nameOf(ref) && done.has(entry.step),
      )
      if (start?.kind === "step.start" && isObject(start.input)) return start.input
    }
    return {}
  })

const open = ({ name, examples: given, out }: ExportRequest): Work<[Recording, Omit<Exported, "content">], Home> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    yield* checkOutPath(out)
    const { recording, version } = yield* attempt(() => findRecording(folder, name))
    const ref = `browser:${recording.name}@${version}`
    const secrets = Object.keys(recording.inputs).filter((key) => recording.inputs[key]?.secret)
    const plain = Object.keys(recording.inputs).filter((key) => !secrets.includes(key))
    const stray = Object.keys(given).find((key) => !plain.includes(key))
    if (stray !== undefined) return yield* usage(`${ref} takes no example for "${stray}".`, suggest(stray, plain))
    const last = plain.every((key) => own(given, key)) ? {} : yield* lastInputs(yield* Store, ref)
    const examples = Object.fromEntries(
      plain.map((key) => [key, [own(given, key), own(last, key)].find((value) => typeof value === "string")]),
    )
    return [recording, { ref, name: recording.name, examples, secrets }]
  })

/** `commits` has the numbers of the ops that are marked so. */
export const exportOps = (
  request: ExportRequest,
): Work<Exported & OpsFile & { readonly commits: ReadonlyArray<number> }, Home> =>
  Effect.gen(function* () {
    const [recording, exported] = yield* open(request)
    const { task, page, login } = recording
    const { ops, mode } = recipeOf(recording)
    return {
      ...exported,
      content: yield* writeOps(ops, request.out),
      ops: ops.length,
      commits: ops.flatMap(({ commit }, index) => (commit ? index + 1 : [])),
      task,
      mode,
      page: unusual(page),
      login: login && ("version" in login ? `${login.name}@${login.version}` : login.name),
    }
  })

/** As a Playwright script. */
export const exportScript = (request: ExportRequest): Work<Exported, Home> =>
  Effect.gen(function* () {
    const [recording, exported] = yield* open(request)
    const content = yield* promised(async () =>
      (await import("../../authoring/exchange/script/Script.js")).scriptOf(recording, exported.ref),
    )
    yield* writeOut(request.out, content)
    return { ...exported, content }
  })
