import * as Effect from "effect/Effect"
import { type ExportRequest, exportOps, exportScript } from "../../app/exchange/Export.js"
import type { Home } from "../../app/Home.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import { shellWord } from "../../core/domain/Shell.js"
import { plural } from "../../core/domain/Text.js"
import { define, type Result } from "../Command.js"
import { delivered, exampleVariable, howToRecord, secretsNote } from "../Exchange.js"
import { argument, choice, file, names } from "../Options.js"

const SEVERAL =
  "Only the ops that an example comes to get evidence. To give several, put --rows FILE in place of --input."

const asOps = (request: ExportRequest, workspace: string | undefined): Work<Result, Home> =>
  Effect.map(exportOps(request), (exported) => {
    const { ref, name, content, ops, commits, examples, secrets, mode, decides } = exported
    const { out } = request
    const saved = out ?? `${name}.ops.json`
    const lacking = Object.keys(examples)
      .filter((key) => examples[key] === undefined)
      .map((key) => `No Run has an example of "${key}": set ${exampleVariable(key)}, or write one in its place.`)
    const risk =
      mode === "dry-run"
        ? `. With --dry-run, nothing is done from op ${decides ? commits.join(" or ") : commits[0]} on`
        : mode === "live" && commits.length > 0
          ? `. That really commits, at op ${commits.join(", ")}`
          : ""
    return delivered({
      out,
      content,
      summary: `${plural(ops, "op")} of ${ref}`,
      notes: [
        ...(mode === "offline" ? [] : [...lacking, ...(decides ? [SEVERAL] : []), ...secretsNote(secrets)]),
        `${out ? "Record" : `Save the ops as ${saved}, and record`} them again${risk}:`,
      ],
      command: howToRecord(exported, saved, workspace),
      fields: { ref, format: "ops", warnings: [] },
    })
  })

const asScript = (request: ExportRequest): Work<Result, Home> =>
  Effect.map(exportScript(request), ({ ref, name, content, examples, secrets }) => {
    const { out } = request
    const saved = out ?? `${name}.mjs`
    const given = Object.entries(examples).map(([key, example]) => shellWord(`--${key}=${example ?? "TEXT"}`))
    return delivered({
      out,
      content,
      summary: `a Playwright script of ${ref}`,
      notes: [
        ...secretsNote(secrets),
        `${out ? "Run" : `Save it as ${saved}, and run`} it where Playwright is installed:`,
      ],
      command: ["node", shellWord(saved), ...given].join(" "),
      fields: { ref, format: "playwright", warnings: [] },
    })
  })

export const exportCommand = define({
  name: "export",
  argument: argument("NAME", "The Recording, with a version or without"),
  summary: "Write a Recording as an ops file, or as a Playwright script",
  options: {
    format: choice("format", ["ops", "playwright"], "What to write (default: ops, unless --out is a script's name)"),
    out: file("out", "Where to write it (default: standard output)"),
    examples: names("input", "NAME=EXAMPLE", "For the printed command (default: as in its last Run)"),
  },
  example: "browserflow export search-price@1.0.0 --format playwright --out search-price.mjs",
  run: ({ out, examples, workspace, format = /\.[cm]?[jt]s$/i.test(out ?? "") ? "playwright" : "ops" }, name) =>
    (format === "ops" ? asOps : asScript)({ name, examples, out }, workspace),
})
