import { resolve } from "node:path"
import { stringify } from "yaml"
import type { Operation } from "../../packages-std/browser/authoring.js"
import { DEFAULT_PAGE_SETTINGS, type PageSettings } from "../core/capability/Browser.js"
import { toJson } from "../core/domain/Json.js"
import { variableFor } from "../core/domain/Secret.js"
import { indented, writeWhole } from "../host/Files.js"
import { type Result, succeeded } from "./Command.js"
import { shellWord } from "./Shell.js"

/* What `import` and `export` have in common. */

const option = (flag: string, value: string | undefined): string | undefined =>
  value ? `--${flag}${value.startsWith("-") ? "=" : " "}${shellWord(value)}` : undefined

export const exampleVariable = (name: string): string => variableFor(name).replace("BROWSERFLOW_SECRET", "EXAMPLE")

export interface RecordCommand {
  readonly name: string
  readonly file: string
  readonly task: string
  readonly inputs: Readonly<Record<string, string | undefined>>
  readonly secrets: ReadonlyArray<string>
  readonly page: { readonly [K in keyof PageSettings]?: PageSettings[K] | undefined }
  readonly login?: string | undefined
  readonly mode: "live" | "offline" | "dry-run"
  readonly workspace: string | undefined
}

export const recordCommand = ({
  name,
  file,
  task,
  inputs,
  secrets,
  page,
  login,
  mode,
  workspace,
}: RecordCommand): string => {
  const sizeOf = ({ viewport }: RecordCommand["page"]): string | undefined =>
    viewport && `${viewport.width}x${viewport.height}`
  const unusual = (value: string | undefined, usual: string | undefined): string | undefined =>
    value === usual ? undefined : value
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
    ...Object.entries(inputs).map(input),
    ...secrets.map((secret) => option("secret", secret)),
    option("login", login),
    option("locale", unusual(page.locale, DEFAULT_PAGE_SETTINGS.locale)),
    option("timezone", unusual(page.timezone, DEFAULT_PAGE_SETTINGS.timezone)),
    option("viewport", unusual(sizeOf(page), sizeOf(DEFAULT_PAGE_SETTINGS))),
    mode !== "live" && `--${mode}`,
    option("workspace", workspace),
  ]
    .filter(Boolean)
    .join(" ")
}

export const secretsNote = (secrets: ReadonlyArray<string>): ReadonlyArray<string> =>
  secrets.length === 0 ? [] : [`First set ${secrets.map(variableFor).join(" and ")}.`]

/** YAML where the file's name asks for it. Otherwise JSON, which is right under either name. */
export const opsText = (ops: ReadonlyArray<Operation>, out: string | undefined): string =>
  /\.ya?ml$/i.test(out ?? "") ? stringify(toJson(ops), { lineWidth: 0 }) : indented(ops)

export interface Delivery {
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
export const deliver = ({ out, content, summary, notes, command, fields }: Delivery): Result => {
  const advice = [...notes, `  ${command}`].join("\n")
  if (out === undefined)
    return { document: succeeded({ content, command, ...fields }), text: content.trimEnd(), note: advice }
  writeWhole(resolve(out), content, out)
  return { document: succeeded({ path: out, command, ...fields }), text: `✓ ${out}: ${summary}\n${advice}` }
}
