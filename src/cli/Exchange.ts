import type { OpsFile } from "../app/exchange/OpsFile.js"
import { variableFor } from "../core/domain/Secret.js"
import { shellWord } from "../core/domain/Shell.js"
import { type Result, succeeded } from "./Command.js"

/* What `import` and `export` have in common. */

const option = (flag: string, value: string | undefined): string | undefined =>
  value ? `--${flag}${value.startsWith("-") ? "=" : " "}${shellWord(value)}` : undefined

export const exampleVariable = (name: string): string => variableFor(name).replace("BROWSERFLOW_SECRET", "EXAMPLE")

/** The command that records an ops file. */
export const howToRecord = (
  { name, task, examples, secrets, page, login, mode }: OpsFile,
  file: string,
  workspace: string | undefined,
): string => {
  const input = ([key, example]: readonly [string, string | undefined]): string | undefined => {
    if (mode === "offline") return option("input", key)
    // Without an example, `record` would save a version with no evidence. This way the shell stops first.
    return example === undefined
      ? `--input ${key}="\${${exampleVariable(key)}?}"`
      : option("input", `${key}=${example}`)
  }
  return [
    `browserflow record ${name}`,
    option("ops", file),
    option("task", task),
    ...Object.entries(examples).map(input),
    ...secrets.map((secret) => option("secret", secret)),
    option("login", login),
    option("locale", page.locale),
    option("timezone", page.timezone),
    option("viewport", page.viewport && `${page.viewport.width}x${page.viewport.height}`),
    option("user-agent", page.userAgent),
    mode !== "live" && `--${mode}`,
    option("workspace", workspace),
  ]
    .filter(Boolean)
    .join(" ")
}

export const secretsNote = (secrets: ReadonlyArray<string>): ReadonlyArray<string> =>
  secrets.length === 0 ? [] : [`First set ${secrets.map(variableFor).join(" and ")}.`]

interface Delivery {
  readonly out: string | undefined
  readonly content: string
  /** What the file is, after a tick. */
  readonly summary: string
  /** What to know before the command. */
  readonly notes: ReadonlyArray<string>
  readonly command: string
  readonly fields: object
}

/** Without --out, standard output is the file and nothing else. */
export const delivered = ({ out, content, summary, notes, command, fields }: Delivery): Result => {
  const advice = [...notes, `  ${command}`].join("\n")
  return out === undefined
    ? { document: succeeded({ content, command, ...fields }), text: content.trimEnd(), note: advice }
    : { document: succeeded({ path: out, command, ...fields }), text: `✓ ${out}: ${summary}\n${advice}` }
}
