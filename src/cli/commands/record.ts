import * as Effect from "effect/Effect"
import { chromium } from "../../../packages-std/browser/ChromiumDriver.js"
import { showOp } from "../../../packages-std/browser/Operation.js"
import { type Prepared, prepare, recordPrepared } from "../../../packages-std/browser/Record.js"
import { scripted } from "../../../packages-std/browser/RecordDriver.js"
import type { Recording } from "../../../packages-std/browser/Recording.js"
import { TEXT_KEYS } from "../../../packages-std/browser/Validate.js"
import { Browser, isCommit, type PageSettings } from "../../capability/Browser.js"
import { attempt, type Diagnostic, type DiagnosticData } from "../../domain/Diagnostic.js"
import { isRef, variableFor } from "../../domain/Secret.js"
import { quote } from "../../domain/Text.js"
import { promised } from "../../live/Promises.js"
import type { LiveWorld } from "../../live/World.js"
import { checkSavable, type Saved, saveRecording } from "../../live/workspace/Save.js"
import { prepareState, readSourceFile } from "../../live/workspace/Workspace.js"
import { CurrentRun } from "../../tool/Run.js"
import { parsePairs, usage } from "../Arguments.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { BROWSER_FLAGS, parseSecrets, worldFor } from "../Running.js"
import { say, showDiagnostic } from "../Terminal.js"
import { showContract } from "./tools.js"

const parseViewport = (text: string | undefined): PageSettings["viewport"] | undefined => {
  if (text === undefined) return undefined
  const [, width, height] = /^(\d+) ?[x×] ?(\d+)$/i.exec(text) ?? []
  if (!width) throw usage(`--viewport takes WIDTHxHEIGHT, such as 1280x720, not ${quote(text)}.`)
  return { width: Number(width), height: Number(height) }
}

/** Why the ops cannot really be done, and what would make it possible. */
const obstacleTo = (
  { examples }: Prepared,
  offline: boolean,
  { vault }: LiveWorld,
): Effect.Effect<readonly [string, string] | undefined> =>
  Effect.gen(function* () {
    if (offline) return ["--offline was given", "without --offline"] as const
    const names = Object.keys(examples)
    const lacking = names.filter((name) => examples[name] === undefined)
    if (lacking.length > 0)
      return [
        `the input "${lacking[0]}" has no example`,
        `with ${lacking.map((name) => `--input ${name}=EXAMPLE`).join(" ")}`,
      ] as const
    for (const name of names.filter((each) => isRef(examples[each]))) {
      const resolved = yield* Effect.either(vault.resolve(name))
      if (resolved._tag === "Left")
        return [
          resolved.left.message.replace(/\.$/, ""),
          `with ${variableFor(name)} set, or with --secret ${name}=SOURCE`,
        ] as const
    }
    return undefined
  })

const commitsOf = ({ ops }: Recording): ReadonlyArray<{ readonly op: number; readonly text: string }> =>
  ops.flatMap((operation, index) =>
    isCommit({ op: operation.op, commit: operation.commit ?? (operation.recorded && false) })
      ? { op: index + 1, text: showOp(operation) }
      : [],
  )

const show = ({ contract, path, isNew }: Saved, recording: Recording): string => {
  const inputs = Object.entries(recording.inputs).flatMap(([name, { secret }]) => (secret ? [] : ` --input ${name}=…`))
  return [
    `✓ ${contract.ref} ${isNew ? "is recorded in" : "is unchanged in"} ${path}`,
    showContract(contract),
    ...commitsOf(recording).map(({ op, text }) => `  commit  op ${op}: ${text}`),
    `Run it: browserflow run browser:${recording.name}${inputs.join("")}`,
  ].join("\n")
}

export const record = define({
  name: "record",
  argument: "NAME",
  summary: "Do a list of ops once in Chromium, and save it as a Tool",
  flags: {
    ops: { value: "FILE", help: "The ops, in JSON or YAML" },
    task: { value: "TEXT", help: "What it does, in a sentence" },
    input: { value: "NAME[=EXAMPLE]", repeats: true, help: "An input, and the value to record with" },
    secret: { value: "NAME[=SOURCE]", repeats: true, help: "A secret input, from env:VAR, file:PATH or cmd:COMMAND" },
    "tool-version": { value: "V", help: "Its version (default: the next one that fits)" },
    offline: { help: "Open no browser, and write the ops as given" },
    "dry-run": { help: "Perform nothing from the first op marked commit: true on" },
    locale: { value: "LOCALE", help: "The browser's locale (default: en-US)" },
    timezone: { value: "ZONE", help: "Its time zone (default: UTC)" },
    viewport: { value: "WxH", help: "Its viewport (default: 1280x720)" },
    ...BROWSER_FLAGS,
  },
  example: "browserflow record search-price --ops ops/search-price.ops.json --input query=keyboard",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { ops: file, task, locale, timezone, "tool-version": version } = flags
      if (file === undefined)
        return yield* usage("record needs --ops FILE.", '"browserflow demo" leaves an ops file to start from.')
      const context = yield* Context.open(flags)
      const prepared = yield* attempt(() => {
        const inputs = parsePairs("--input", flags.input)
        const secrets = Object.keys(parseSecrets(flags))
        const page = { locale, timezone, viewport: parseViewport(flags.viewport) }
        const source = readSourceFile(context.pathOf(file), file, { code: "ops.invalid", textKeys: TEXT_KEYS })
        return prepare({ name, task, inputs, secrets, page, dryRun: flags["dry-run"] }, source)
      })
      yield* attempt(() => checkSavable(context.workspace, name, version))

      const warnings: Array<DiagnosticData> = []
      const warn = (warning: DiagnosticData): Effect.Effect<void, Diagnostic> =>
        Effect.sync(() => {
          warnings.push(warning)
          say(showDiagnostic("!", warning))
        })
      const world = yield* worldFor(context, flags)
      const obstacle = yield* obstacleTo(prepared, flags.offline, world)
      if (obstacle) {
        const message = `no browser was opened, because ${obstacle[0]}. The ops will run on their targets as written.`
        yield* warn({
          code: "record.no_evidence",
          message,
          hint: `For evidence and locators that outlast a redesign, record again ${obstacle[1]}.`,
        })
      }
      yield* Effect.forEach(world.takeWarnings(), warn)
      yield* Effect.ignore(Effect.try(() => prepareState(context.workspace)))
      const recording = yield* recordPrepared(prepared, obstacle ? scripted : chromium).pipe(
        Effect.provideService(Browser, world.servicesFor().browser),
        Effect.provideService(CurrentRun, { ...CurrentRun.defaultValue(), warn }),
      )
      const saved = yield* promised(() => saveRecording(context.workspace, recording, version))
      const { ref, provenance } = saved.contract
      const commits = commitsOf(recording).map(({ op }) => op)
      return {
        document: succeeded({ ref, digest: provenance.source_digest, path: saved.path, commits, warnings }),
        text: show(saved, recording),
      }
    }).pipe(Effect.scoped),
})
