import {
  allOps,
  blocksOf,
  type Field,
  outputsOfAll,
  type RecordedOp,
  type Recording,
  specOf,
} from "../../../../packages-std/browser/authoring.js"
import { usage } from "../../../core/domain/Diagnostic.js"
import { mapValues, toJson } from "../../../core/domain/Json.js"
import { variableFor } from "../../../core/domain/Secret.js"
import { timezoneId } from "../../../core/domain/Timezone.js"
import { bodyOf } from "./Blocks.js"
import { array, block, comment, json, literal, member, object } from "./Code.js"
import { libraryFor } from "./Library.js"
import { outputsUsedBy } from "./Statements.js"

const DEFAULT_TIMEOUT = 10_000

const CONVERSIONS: Readonly<Record<NonNullable<Field["type"]>, string>> = {
  text: "toText",
  raw: "toText",
  number: "toNumber",
  money: "toMoney",
  date: "toDate",
  url: "toUrl",
}

/** A script logs in each time, in the page that it goes on with. */
const loginOps = ({ login }: Recording): ReadonlyArray<RecordedOp> => {
  if (!login) return []
  if (!("recording" in login)) throw usage(`a script cannot use the login "${login.name}", which was made by hand.`)
  const { ops } = login.recording
  const used = outputsUsedBy(ops)
  const isNeeded = (op: RecordedOp): boolean => ("as" in op && op.as ? used.includes(op.as) : op.op !== "failIf")
  return ops.filter((op) => blocksOf(op).length > 0 || isNeeded(op))
}

const typesOf = (ops: ReadonlyArray<RecordedOp>): string | undefined => {
  const fields = ops.flatMap((op) => (op.op !== "extract" ? [] : op.each ? Object.values(op.fields ?? {}) : op))
  return object(Object.fromEntries(fields.map(({ type = "text" }) => [type, CONVERSIONS[type]])))
}

/** A Playwright script that does what a Recording does, and prints the same output. */
export const scriptOf = (recording: Recording, ref: string): string => {
  const { name, task, inputs, page, requests, login } = recording
  const ofLogin = loginOps(recording)
  const ops = allOps([...ofLogin, ...recording.ops])
  const secrets = Object.keys(inputs).filter((input) => inputs[input]?.secret)
  const plain = Object.entries(mapValues(inputs, specOf)).filter(([, { secret }]) => !secret)
  const synopsis = [
    ...secrets.map((secret) => `${variableFor(secret)}=…`),
    `node ${name}.mjs`,
    ...plain.map(([input, { type, default: value }]) => {
      const option = `--${input} ${type === "string" ? "TEXT" : type.toUpperCase()}`
      return value === undefined ? option : `[${option}]`
    }),
  ]
  const head = [
    ...(task ? [...task.split("\n"), ""] : []),
    `Exported from ${ref}. It needs the package playwright or playwright-core, and prints JSON.`,
    `Usage: ${synopsis.join(" ")}`,
  ]
  const known = login && "recording" in login ? [login.recording.requests, requests] : [requests]
  const keys = (...kinds: ReadonlyArray<keyof typeof requests>): string =>
    array([...new Set(known.flatMap((each) => kinds.flatMap((kind) => each[kind] ?? [])))].map(literal))
  const types = typesOf(ops)
  const settings = [
    `const INPUTS = ${json(toJson(Object.fromEntries(plain)))}`,
    `const SECRETS = ${object(Object.fromEntries(secrets.map((secret) => [secret, literal(variableFor(secret))]))) ?? "{}"}`,
    `const PAGE = ${object({ locale: literal(page.locale), timezoneId: literal(timezoneId(page.timezone)), viewport: object(page.viewport), userAgent: page.userAgent && literal(page.userAgent) })}`,
    `const TIMEOUT = ${ops.reduce((most, { timeout = 0 }) => Math.max(most, timeout), DEFAULT_TIMEOUT)}`,
    "/** The requests that values come from, those that are not waited for, and those that the page can do without. */",
    `const REQUESTS = ${object({ awaited: keys("awaited"), background: keys("background"), mayFail: keys("aside", "failing") })}`,
    ...(types ? [`const TYPES = ${types}`] : []),
  ].join("\n")
  const body = [
    "const output = {}",
    ...bodyOf(ofLogin, inputs, true),
    ...Object.keys(outputsOfAll(ofLogin)).map((name) => `delete ${member("output", name)}`),
    ...bodyOf(recording.ops, inputs, false),
    "return output",
  ]
  const run = `async function run(page, input) ${block(...body)}`
  const start = run.includes("inColumn(") ? "main(columnInPage)" : "main()"
  const { helpers, bundled } = libraryFor([run, types, start].join("\n"))
  const generated = ["// Built from browserflow's own modules, and not meant to be edited.", ...bundled]
  const sections = [head.map(comment).join("\n"), run, settings, ...helpers, start]
  return `${[...sections, ...(bundled.length > 0 ? [generated.join("\n")] : [])].join("\n\n")}\n`
}
