import * as Effect from "effect/Effect"
import { allOps, type Recording, specOf } from "../../../packages-std/browser/authoring.js"
import { recipeOf } from "../../authoring/exchange/Ops.js"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { canonical } from "../../core/domain/Digest.js"
import { isObject, type JsonObject, own } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { parseInput, typeOf } from "../../core/flow/Inputs.js"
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

/** Each as it would be typed. An input that is as its default needs none. */
const examplesOf = ({ inputs }: Recording, given: OpsFile["examples"], last: JsonObject): OpsFile["examples"] =>
  Object.fromEntries(
    Object.entries(inputs).flatMap(([name, input]) => {
      const [spec, text, past] = [specOf(input), own(given, name), own(last, name)]
      if (text !== undefined) parseInput(name, spec, text)
      const value = past !== undefined && typeOf(past) === spec.type ? past : spec.default
      const isDefault = spec.default !== undefined && canonical(value) === canonical(spec.default)
      if (spec.secret || (text === undefined && isDefault)) return []
      return [[name, text ?? (typeof value === "string" || value === undefined ? value : JSON.stringify(value))]]
    }),
  )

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
    const examples = yield* attempt(() => examplesOf(recording, given, last))
    return [recording, { ref, name: recording.name, examples, secrets }]
  })

export interface ExportedOps extends Exported, OpsFile {
  /** The numbers of the ops that are marked so. */
  readonly commits: ReadonlyArray<string>
  /** One example may not come to all of its ops. */
  readonly decides: boolean
}

export const exportOps = (request: ExportRequest): Work<ExportedOps, Home> =>
  Effect.gen(function* () {
    const [recording, exported] = yield* open(request)
    const { task, page, login } = recording
    const { file, mode, commits } = recipeOf(recording)
    const ops = allOps(recording.ops)
    return {
      ...exported,
      content: yield* writeOps(file, request.out),
      ops: ops.length,
      commits,
      decides: ops.some(({ cases, when }) => cases || when !== undefined),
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
