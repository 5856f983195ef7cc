import * as Effect from "effect/Effect"
import type { GoingOn, Person } from "../../app/record/ByHand.js"
import { type RecordRequest, record } from "../../app/record/Record.js"
import { type Recorded, summaryOf } from "../../app/record/Recorded.js"
import type { Trial } from "../../app/record/Trial.js"
import { attempt, usage } from "../../core/domain/Diagnostic.js"
import { isList, type JsonObject } from "../../core/domain/Json.js"
import { variableFor } from "../../core/domain/Secret.js"
import { plural, quote } from "../../core/domain/Text.js"
import { define, succeeded, type Values } from "../Command.js"
import {
  argument,
  file,
  firstGiven,
  LIVE,
  names,
  OUTBOUND,
  read,
  secrets,
  TABLE,
  text,
  toggle,
  USER_AGENT,
} from "../Options.js"
import { worldOf } from "../Running.js"
import { finishSignal } from "../Signals.js"
import { canAsk, confirm, say, warn } from "../Terminal.js"
import { showContract } from "./tools.js"

const readViewport = (size: string): { width: number; height: number } => {
  const [, width, height] = /^(\d+) ?[x×] ?(\d+)$/i.exec(size) ?? []
  if (!width) throw usage(`--viewport takes WIDTHxHEIGHT, such as 1280x720, not ${quote(size)}.`)
  return { width: Number(width), height: Number(height) }
}

const OPTIONS = {
  url: text("url", "URL", "Do the task by hand, in a window that opens here"),
  ops: file("ops", "Or have these ops done, from JSON or YAML"),
  goesOn: toggle("continue", "Or play the Recording of this name in a window, and go on by hand"),
  at: text("at", "OP", "With --continue: go on before this op, and keep the later ones"),
  allowsCommits: toggle("allow-commits", "With --continue: do its commits again without asking"),
  task: text("task", "TEXT", "What it does, in a sentence"),
  inputs: names("input", "NAME[=EXAMPLE]", "An input, and the value to record with"),
  rows: file("rows", "With --ops: several examples, one in each row of a CSV, TSV, xlsx or JSON Lines file"),
  ...TABLE,
  secret: secrets("NAME[=SOURCE]", "A secret input, from env:VAR, file:PATH or cmd:COMMAND"),
  login: text("login", "NAME", "Start logged in, by this Recording or this login made by hand"),
  version: text("tool-version", "V", "Its version (default: the next one that fits)"),
  offline: toggle("offline", "Open no browser, and write the ops as given"),
  dryRun: toggle("dry-run", "Perform nothing from the first op marked commit: true on"),
  noTrial: toggle("no-trial", "Do not try what was done by hand in a fresh context"),
  locale: text("locale", "LOCALE", "The browser's locale (default: en-US)"),
  timezone: text("timezone", "ZONE", "Its time zone (default: UTC)"),
  viewport: read("viewport", "WxH", "Its viewport (default: 1280x720)", readViewport),
  userAgent: USER_AGENT,
  ...OUTBOUND,
  headed: LIVE.headed,
}

const sayRead = (output: JsonObject): void => {
  for (const [name, value] of Object.entries(output)) {
    const isRows = isList(value) && value.length > 0
    say(
      `Read ${name}: ${isRows ? `${plural(value.length, "row")}, the first ${quote(value[0], 160)}` : quote(value, 160)}`,
    )
  }
}

const PERSON: Person = {
  finish: finishSignal,
  onTrial: () => say("It is saved. Trying it in a fresh context, up to its first commit. Ctrl-C skips that."),
  onOpen: () => say("Do the task in the browser. Finish, closing the window and Ctrl-C all save it."),
  onDone: (done) =>
    say(done.map(({ number, words }) => `${number.replace(/^\d+/, (op) => op.padStart(3))}  ${words}`).join("\n")),
}

const goingOn = (given: Values<typeof OPTIONS>): GoingOn => {
  const { at = "end", allowsCommits, login, locale, timezone, viewport, userAgent } = given
  const fixed = firstGiven({ login, locale, timezone, viewport, "user-agent": userAgent })
  if (fixed) throw usage(`--${fixed} does not go with --continue: the ops that are kept were recorded without it.`)
  const ask: GoingOn["mayCommit"] = (op, words) => confirm(`Op ${op}, ${words}, is a commit. Do it again, for real?`)
  return {
    ...PERSON,
    at,
    mayCommit: allowsCommits ? () => Effect.succeed(true) : canAsk() ? ask : undefined,
    onPlay: (ops, runId) => say(`Playing ${plural(ops, "op")}${runId ? `, with the inputs of Run ${runId}` : ""}.`),
    onOpen: () => say("Go on in the browser. Finish, closing the window and Ctrl-C all save it."),
  }
}

const wayOf = (given: Values<typeof OPTIONS>): RecordRequest["way"] => {
  const { url, ops, goesOn, at, allowsCommits, offline, dryRun, encoding, column, sheet, hiddenRows } = given
  const rows = given.rows === undefined ? undefined : { file: given.rows, encoding, column, sheet, hiddenRows }
  const forRows = !rows && firstGiven({ encoding, column, sheet, "hidden-rows": hiddenRows })
  if (forRows) throw usage(`--${forRows} goes with --rows.`)
  const forGoingOn = !goesOn && firstGiven({ at, "allow-commits": allowsCommits })
  if (forGoingOn) throw usage(`--${forGoingOn} goes with --continue.`)
  const { length } = [url, ops, goesOn || undefined].filter((way) => way !== undefined)
  if (length !== 1)
    throw usage(
      `record ${length === 0 ? "needs" : "takes only one of"} --url URL, --ops FILE or --continue.`,
      'With --url you do the task in a window. "browserflow demo" leaves an ops file to start from.',
    )
  if (ops !== undefined) return { file: ops, offline, dryRun, rows, onRead: sayRead }
  const forOps = firstGiven({ offline, "dry-run": dryRun, rows })
  if (forOps) throw usage(`--${forOps} goes only with --ops: what you do in the window is really done.`)
  return { ...(url === undefined ? goingOn(given) : { ...PERSON, url }), skipsTrial: given.noTrial }
}

const showTrial = (trial: Trial): string => {
  if (trial.status === "skipped") return `none: ${trial.reason}`
  if (trial.status === "failed") return "failed: a Run would stop, as the warning says"
  return trial.upTo ? `passed up to op ${trial.upTo}, which was not done` : "passed"
}

const showRecorded = (name: string, recorded: Recorded): string => {
  const { contract, path, isNew, inputs, commits, untried, ignored, trial } = recorded
  const needed = Object.entries(inputs).filter(([, input]) => !input.secret && input.default === undefined)
  const plain = needed.map(([key]) => ` --input ${key}=…`)
  const variables = Object.entries(inputs).flatMap(([key, { secret }]) => (secret ? variableFor(key) : []))
  return [
    `✓ ${contract.ref} ${isNew ? "is recorded in" : "is unchanged in"} ${path}`,
    showContract(contract),
    ...commits.map(
      ({ op, words, confirmation }) => `  commit  op ${op}: ${words}\n${confirmation.replace(/^/gm, " ".repeat(10))}`,
    ),
    ...untried.map(({ op, words }) => `  untried op ${op}: ${words}`),
    ...(untried.length > 0
      ? [
          "          They run as written, and a commit after them must end as it did now, unless it has expect.",
          "          For evidence, record with --rows and an example that comes to them.",
        ]
      : []),
    ...ignored.map((key) => `  ignores ${key}, which was seen to change nothing`),
    ...(trial ? [`  trial   ${showTrial(trial)}`] : []),
    `Run it: browserflow run browser:${name}${plain.join("")}`,
    ...(variables.length > 0 ? [`It reads its secrets from ${variables.join(", ")}.`] : []),
  ].join("\n")
}

export const recordCommand = define({
  name: "record",
  argument: argument("NAME", "The Tool will be browser:NAME"),
  summary: "Do a task once, by hand or from a list of ops, and save it as a Tool",
  options: OPTIONS,
  example: "browserflow record search-price --url https://shop.example/ --input query=keyboard",
  run: (given, name) =>
    Effect.gen(function* () {
      const { task, inputs, login, version, locale, timezone, viewport, userAgent } = given
      const way = yield* attempt(() => wayOf(given))
      const page = { locale, timezone, viewport, userAgent }
      const recorded = yield* record({
        name,
        task,
        inputs,
        page,
        login,
        version,
        way,
        world: worldOf(given),
        onWarning: warn,
      })
      return { document: succeeded(summaryOf(recorded)), text: showRecorded(name, recorded) }
    }),
})
