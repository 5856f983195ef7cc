import * as Effect from "effect/Effect"
import type { Recording } from "../../../packages-std/browser/authoring.js"
import { attempt, usage } from "../../core/domain/Diagnostic.js"
import { isObject, type JsonObject, own } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { plural, quote } from "../../core/domain/Text.js"
import type { Store } from "../../core/journal/Store.js"
import { nameOf } from "../../core/tool/Ref.js"
import { promised } from "../../host/Promises.js"
import { findRecording } from "../../host/workspace/Recordings.js"
import { parsePairs } from "../Arguments.js"
import { define, type Result } from "../Command.js"
import { Context } from "../Context.js"
import { checkOutPath } from "../OutPath.js"
import { shellWord } from "../Shell.js"

const FORMATS = ["ops", "playwright"]
const MAX_RUNS_SEARCHED = 200

/** What the Tool was given when it last succeeded, in any version. */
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

interface Export {
  readonly ref: string
  readonly recording: Recording
  readonly examples: Readonly<Record<string, string | undefined>>
  readonly secrets: ReadonlyArray<string>
  readonly out: string | undefined
  readonly workspace: string | undefined
}

const asOps = async ({ ref, recording, examples, secrets, out, workspace }: Export): Promise<Result> => {
  const { deliver, exampleVariable, opsText, recordCommand, secretsNote } = await import("../Exchange.js")
  const { recipeOf } = await import("../../authoring/exchange/Ops.js")
  const { ops, mode } = recipeOf(recording)
  const { name, task, page } = recording
  const login =
    recording.login &&
    ("version" in recording.login ? `${recording.login.name}@${recording.login.version}` : recording.login.name)
  const file = out ?? `${name}.ops.json`
  const lacking = Object.keys(examples).filter((key) => examples[key] === undefined)
  const commits = ops.flatMap(({ commit }, index) => (commit ? index + 1 : []))
  const needs = [
    ...lacking.map(
      (key) => `No Run has an example of "${key}": set ${exampleVariable(key)}, or write one in its place.`,
    ),
    ...secretsNote(secrets),
  ]
  const risk =
    mode === "dry-run"
      ? `. With --dry-run, nothing is done from op ${commits[0]} on`
      : mode === "live" && commits.length > 0
        ? `. That really commits, at op ${commits.join(", ")}`
        : ""
  return deliver({
    out,
    content: opsText(ops, out),
    summary: `${plural(ops.length, "op")} of ${ref}`,
    notes: [
      ...(mode === "offline" ? [] : needs),
      `${out ? "Record" : `Save the ops as ${file}, and record`} them again${risk}:`,
    ],
    command: recordCommand({ name, file, task, inputs: examples, secrets, page, login, mode, workspace }),
    fields: { ref, format: "ops", warnings: [] },
  })
}

const asScript = async ({ ref, recording, examples, secrets, out }: Export): Promise<Result> => {
  const { deliver, secretsNote } = await import("../Exchange.js")
  const { scriptOf } = await import("../../authoring/exchange/script/Script.js")
  const file = out ?? `${recording.name}.mjs`
  const given = Object.entries(examples).map(([key, example]) => shellWord(`--${key}=${example ?? "TEXT"}`))
  return deliver({
    out,
    content: scriptOf(recording, ref),
    summary: `a Playwright script of ${ref}`,
    notes: [
      ...secretsNote(secrets),
      `${out ? "Run" : `Save it as ${file}, and run`} it where Playwright is installed:`,
    ],
    command: ["node", shellWord(file), ...given].join(" "),
    fields: { ref, format: "playwright", warnings: [] },
  })
}

export const exportCommand = define({
  name: "export",
  argument: "NAME",
  summary: "Write a Recording as an ops file, or as a Playwright script",
  flags: {
    format: { value: "FORMAT", help: "ops or playwright (default: ops, unless --out is a script's name)" },
    out: { value: "FILE", help: "Where to write it (default: standard output)" },
    input: { value: "NAME=EXAMPLE", repeats: true, help: "For the printed command (default: as in its last Run)" },
  },
  example: "browserflow export search-price@1.0.0 --format playwright --out search-price.mjs",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { out, workspace, format = /\.[cm]?[jt]s$/i.test(out ?? "") ? "playwright" : "ops" } = flags
      if (!FORMATS.includes(format))
        return yield* usage(`there is no format ${quote(format)}.`, suggest(format, FORMATS))
      const context = yield* Context.open(flags)
      yield* attempt(() => checkOutPath(out, context.workspace))
      const { recording, version } = yield* attempt(() => findRecording(context.workspace, name))
      const ref = `browser:${recording.name}@${version}`
      const secrets = Object.keys(recording.inputs).filter((key) => recording.inputs[key]?.secret)
      const plain = Object.keys(recording.inputs).filter((key) => !secrets.includes(key))
      const given = yield* attempt(() => parsePairs("--input", flags.input))
      const stray = Object.keys(given).find((key) => !plain.includes(key))
      if (stray !== undefined) return yield* usage(`${ref} takes no example for "${stray}".`, suggest(stray, plain))
      const last = plain.every((key) => own(given, key)) ? {} : yield* lastInputs(context.store, ref)
      const examples = Object.fromEntries(
        plain.map((key) => [key, [own(given, key), own(last, key)].find((value) => typeof value === "string")]),
      )
      return yield* promised(() =>
        (format === "ops" ? asOps : asScript)({ ref, recording, examples, secrets, out, workspace }),
      )
    }),
})
