import type { Field, RecordedOp, Recording } from "../../../../packages-std/browser/authoring.js"
import { usage } from "../../../core/domain/Diagnostic.js"
import { variableFor } from "../../../core/domain/Secret.js"
import { timezoneId } from "../../../core/domain/Timezone.js"
import { array, block, comment, literal, object } from "./Code.js"
import { libraryFor } from "./Library.js"
import { bodyOf, outputsUsedBy } from "./Statements.js"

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
  return ops.filter((op) => ("as" in op && op.as ? used.includes(op.as) : op.op !== "failIf"))
}

const typesOf = (ops: ReadonlyArray<RecordedOp>): string | undefined => {
  const fields = ops.flatMap((op) => (op.op !== "extract" ? [] : op.each ? Object.values(op.fields ?? {}) : op))
  return object(Object.fromEntries(fields.map(({ type = "text" }) => [type, CONVERSIONS[type]])))
}

/** A Playwright script that does what a Recording does, and prints the same output. */
export const scriptOf = (recording: Recording, ref: string): string => {
  const { name, task, inputs, page, requests, login } = recording
  const ops = [...loginOps(recording), ...recording.ops]
  const secrets = Object.keys(inputs).filter((input) => inputs[input]?.secret)
  const plain = Object.keys(inputs).filter((input) => !secrets.includes(input))
  const synopsis = [
    ...secrets.map((secret) => `${variableFor(secret)}=…`),
    `node ${name}.mjs`,
    ...plain.map((input) => `--${input} TEXT`),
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
    `const INPUTS = ${array(plain.map(literal))}`,
    `const SECRETS = ${object(Object.fromEntries(secrets.map((secret) => [secret, literal(variableFor(secret))]))) ?? "{}"}`,
    `const PAGE = ${object({ locale: literal(page.locale), timezoneId: literal(timezoneId(page.timezone)), viewport: object(page.viewport), userAgent: page.userAgent && literal(page.userAgent) })}`,
    `const TIMEOUT = ${ops.reduce((most, { timeout = 0 }) => Math.max(most, timeout), DEFAULT_TIMEOUT)}`,
    "/** The requests that values come from, those that are not waited for, and those that the page can do without. */",
    `const REQUESTS = ${object({ awaited: keys("awaited"), background: keys("background"), mayFail: keys("aside", "failing") })}`,
    ...(types ? [`const TYPES = ${types}`] : []),
  ].join("\n")
  const run = `async function run(page, input) ${block("const output = {}", ...bodyOf(ops), "return output")}`
  const start = run.includes("inColumn(") ? "main(columnInPage)" : "main()"
  const { helpers, bundled } = libraryFor([run, types, start].join("\n"))
  const generated = ["// Built from browserflow's own modules, and not meant to be edited.", ...bundled]
  const sections = [head.map(comment).join("\n"), run, settings, ...helpers, start]
  return `${[...sections, ...(bundled.length > 0 ? [generated.join("\n")] : [])].join("\n\n")}\n`
}
