import * as Effect from "effect/Effect"
import {
  commits,
  prepare,
  type RecordedOp,
  type Recording,
  showOp,
  TEXT_KEYS,
} from "../../../packages-std/browser/authoring.js"
import { LOGIN_KEY } from "../../browser/logins/Safe.js"
import type { PageSettings } from "../../core/capability/Browser.js"
import { attempt, usage } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { quote } from "../../core/domain/Text.js"
import { checkSavable, type Saved, saveRecording } from "../../host/workspace/Save.js"
import { readSourceFile } from "../../host/workspace/Workspace.js"
import { parsePairs } from "../Arguments.js"
import { authoring } from "../Authoring.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { BROWSER_FLAGS, LIVE_FLAGS, parseSecrets, worldFor } from "../Running.js"
import { byHand, firstOp, keepOps } from "../record/ByHand.js"
import { showConfirmation } from "../record/Confirmation.js"
import { fromOps } from "../record/FromOps.js"
import { findLogin } from "../record/Login.js"
import { showContract } from "./tools.js"

const parseViewport = (text: string | undefined): PageSettings["viewport"] | undefined => {
  if (text === undefined) return undefined
  const [, width, height] = /^(\d+) ?[x×] ?(\d+)$/i.exec(text) ?? []
  if (!width) throw usage(`--viewport takes WIDTHxHEIGHT, such as 1280x720, not ${quote(text)}.`)
  return { width: Number(width), height: Number(height) }
}

const commitsOf = ({ ops }: Recording): ReadonlyArray<{ readonly op: number; readonly operation: RecordedOp }> =>
  ops.flatMap((operation, index) => (commits(operation) ? { op: index + 1, operation } : []))

const show = ({ contract, path, isNew }: Saved, recording: Recording): string => {
  const inputs = Object.entries(recording.inputs).flatMap(([name, { secret }]) => (secret ? [] : ` --input ${name}=…`))
  const variables = Object.entries(recording.inputs).flatMap(([name, { secret }]) => (secret ? variableFor(name) : []))
  return [
    `✓ ${contract.ref} ${isNew ? "is recorded in" : "is unchanged in"} ${path}`,
    showContract(contract),
    ...commitsOf(recording).flatMap(({ op, operation }) => [
      `  commit  op ${op}: ${showOp(operation)}`,
      `          ${showConfirmation(operation)}`,
    ]),
    ...recording.requests.background.map((key) => `  ignores ${key}, which was seen to change nothing`),
    `Run it: browserflow run browser:${recording.name}${inputs.join("")}`,
    ...(variables.length > 0 ? [`It reads its secrets from ${variables.join(", ")}.`] : []),
  ].join("\n")
}

export const record = define({
  name: "record",
  argument: "NAME",
  summary: "Do a task once, by hand or from a list of ops, and save it as a Tool",
  flags: {
    url: { value: "URL", help: "Do the task by hand, in a window that opens here" },
    ops: { value: "FILE", help: "Or have these ops done, from JSON or YAML" },
    task: { value: "TEXT", help: "What it does, in a sentence" },
    input: { value: "NAME[=EXAMPLE]", repeats: true, help: "An input, and the value to record with" },
    secret: { value: "NAME[=SOURCE]", repeats: true, help: "A secret input, from env:VAR, file:PATH or cmd:COMMAND" },
    login: { value: "NAME", help: "Start logged in, by this Recording or this login made by hand" },
    "tool-version": { value: "V", help: "Its version (default: the next one that fits)" },
    offline: { help: "Open no browser, and write the ops as given" },
    "dry-run": { help: "Perform nothing from the first op marked commit: true on" },
    locale: { value: "LOCALE", help: "The browser's locale (default: en-US)" },
    timezone: { value: "ZONE", help: "Its time zone (default: UTC)" },
    viewport: { value: "WxH", help: "Its viewport (default: 1280x720)" },
    proxy: LIVE_FLAGS.proxy,
    ...BROWSER_FLAGS,
  },
  example: "browserflow record search-price --url https://shop.example/ --input query=keyboard",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { ops: file, url, task, locale, timezone, "tool-version": version } = flags
      if ((file === undefined) === (url === undefined)) {
        return yield* usage(
          `record ${file === undefined ? "needs" : "takes either"} --url URL or --ops FILE.`,
          'With --url you do the task in a window. "browserflow demo" leaves an ops file to start from.',
        )
      }
      const context = yield* Context.open(flags)
      const login = flags.login === undefined ? undefined : yield* findLogin(context, flags.login, name)
      const prepared = yield* attempt(() => {
        const inputs = parsePairs("--input", flags.input)
        const secrets = Object.keys(parseSecrets(flags)).filter((secret) => secret !== LOGIN_KEY)
        const page = { locale, timezone, viewport: parseViewport(flags.viewport) }
        const source =
          file === undefined
            ? firstOp(url ?? "", flags)
            : readSourceFile(context.pathOf(file), file, { code: "ops.invalid", textKeys: TEXT_KEYS })
        return prepare({ name, task, inputs, secrets, page, dryRun: flags["dry-run"] }, source, login)
      })
      yield* attempt(() => checkSavable(context.workspace, name, version))

      const { warnings, around } = authoring(context)
      const world = yield* worldFor(context, { ...flags, headed: flags.headed || url !== undefined, isAuthoring: true })

      const recording = yield* around(
        url === undefined ? fromOps(prepared, world, flags.offline) : byHand(prepared, world, context.workspace),
      )
      const saved = yield* saveRecording(context.workspace, recording, version).pipe(
        Effect.mapError((failure) => (url === undefined ? failure : keepOps(failure, recording, context.workspace))),
      )
      const { ref, provenance } = saved.contract
      const marked = commitsOf(recording).map(({ op }) => op)
      return {
        document: succeeded({ ref, digest: provenance.source_digest, path: saved.path, commits: marked, warnings }),
        text: show(saved, recording),
      }
    }).pipe(Effect.scoped),
})
