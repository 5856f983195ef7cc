import { commonSigns, placeholdersIn, type Recording } from "../../../../packages-std/browser/authoring.js"
import { usage } from "../../../core/domain/Diagnostic.js"
import { variableFor } from "../../../core/domain/Secret.js"
import { timezoneId } from "../../../core/domain/Timezone.js"
import { comment, key, literal, object } from "../Code.js"
import { bodyOf } from "../ScriptOps.js"
import actions from "./helpers/actions.mjs" with { type: "text" }
import locators from "./helpers/locators.mjs" with { type: "text" }
import main from "./helpers/main.mjs" with { type: "text" }
import reads from "./helpers/reads.mjs" with { type: "text" }
import values from "./helpers/values.mjs" with { type: "text" }
import waits from "./helpers/waits.mjs" with { type: "text" }

const DEFAULT_TIMEOUT = 10_000
const LINE_LENGTH = 110

const signsTable = (): string => {
  const show = (meaning: ReturnType<typeof commonSigns>[string]): string =>
    typeof meaning === "string"
      ? literal(meaning)
      : JSON.stringify(meaning)
          .replace(/"(\w+)":/g, " $1: ")
          .replace(/"}/, '" }')
  const lines = [" "]
  for (const [sign, meaning] of Object.entries(commonSigns())) {
    const entry = ` ${key(sign)}: ${show(meaning)},`
    if (`${lines.at(-1)}${entry}`.length > LINE_LENGTH) lines.push(" ")
    lines.push(`${lines.pop()}${entry}`)
  }
  return `/** A sign means one currency, or one in each region. */\nconst SIGNS = {\n${lines.join("\n")}\n}`
}

/** Each declaration of the files in `helpers/`, with its comment, by its name. */
const allHelpers = (): ReadonlyMap<string, string> =>
  new Map(
    [locators, actions, reads, values, signsTable(), waits, main]
      .flatMap((file) =>
        file
          .trim()
          .replace(/^export |^ *\/\/ biome-.*\n/gm, "")
          .split(/\n\n(?=\S)/),
      )
      .flatMap((source) => {
        const name = /^(?:async function|function|const) (\w+)/m.exec(source)?.[1]
        return name === undefined ? [] : [[name, source] as const]
      }),
  )

/** Those that some code calls, directly or through others. */
const helpersFor = (code: string): ReadonlyArray<string> => {
  const all = allHelpers()
  const needed = new Set<string>()
  const visit = (source: string): void => {
    const bare = source.replace(/^ *(\/\/|\/?\*).*/gm, "").replace(/"[\w ]*"/g, "")
    for (const [name] of bare.matchAll(/(?<![\w.])\w+\b(?!:)|(?<=\.\.\.)\w+/g)) {
      const helper = all.get(name)
      if (helper === undefined || needed.has(name)) continue
      needed.add(name)
      visit(helper)
    }
  }
  visit(code)
  return [...all].flatMap(([name, source]) => (needed.has(name) ? source : []))
}

/** A script logs in each time, in the page that it goes on with. */
const loginOps = ({ login }: Recording): Recording["ops"] => {
  if (!login) return []
  if (!("recording" in login)) throw usage(`a script cannot use the login "${login.name}", which was made by hand.`)
  const { ops } = login.recording
  const used = placeholdersIn(JSON.stringify(ops)).map((placeholder) => placeholder.split(".", 2).join("."))
  return ops.filter((operation) =>
    "as" in operation ? used.includes(`output.${operation.as}`) : operation.op !== "failIf",
  )
}

/** A Playwright script that does what a Recording does, and prints the same output. */
export const scriptOf = (recording: Recording, ref: string): string => {
  const { name, task, inputs, page, requests } = recording
  const ops = [...loginOps(recording), ...recording.ops]
  const secrets = Object.keys(inputs).filter((input) => inputs[input]?.secret)
  const plain = Object.keys(inputs).filter((input) => !secrets.includes(input))
  const list = (texts: ReadonlyArray<string>): string => `[${texts.map(literal).join(", ")}]`
  const statuses = new Set(ops.flatMap(({ allowStatus = [] }) => allowStatus))
  const variables = Object.fromEntries(secrets.map((secret) => [secret, literal(variableFor(secret))]))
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
  const body = bodyOf(ops).join("\n").replace(/^/gm, "  ")
  const settings = [
    `const INPUTS = ${list(plain)}`,
    `const SECRETS = ${object(variables) ?? "{}"}`,
    `const PAGE = ${object({ locale: literal(page.locale), timezoneId: literal(timezoneId(page.timezone)), viewport: object(page.viewport) })}`,
    `const TIMEOUT = ${ops.reduce((most, { timeout = 0 }) => Math.max(most, timeout), DEFAULT_TIMEOUT)}`,
    `const ALLOWED_STATUSES = [${[...statuses].join(", ")}]`,
    "/** Requests to wait for although another site answers them, those that never end, and those that may fail. */",
    `const REQUESTS = ${object({ awaited: list(requests.awaited), background: list(requests.background), failing: list([...(requests.failing ?? []), ...(requests.aside ?? []), ...requests.background]) })}`,
  ]
  const sections = [
    head.map(comment).join("\n"),
    settings.join("\n"),
    `async function run(page, input) {\n  const output = {}\n${body}\n  return output\n}`,
    ...helpersFor(`${body}\nmain()`),
    "main()",
  ]
  return `${sections.join("\n\n")}\n`
}
