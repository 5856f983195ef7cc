import { parse } from "node:path"
import * as Effect from "effect/Effect"
import { plural } from "../../core/domain/Text.js"
import { promised } from "../../host/Promises.js"
import { readSourceFile } from "../../host/workspace/Workspace.js"
import { define } from "../Command.js"
import { Context } from "../Context.js"
import { checkOutPath } from "../OutPath.js"
import { say, showDiagnostic } from "../Terminal.js"

const toName = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 60)
    .replace(/^[\d-]+|-$|^index$/g, "")

export const importCommand = define({
  name: "import",
  argument: "FILE",
  summary: "Turn the JSON of Chrome DevTools' Recorder into an ops file",
  flags: { out: { value: "FILE", help: "Where to write the ops, in JSON or YAML (default: standard output)" } },
  example: "browserflow import checkout.json --out ops/checkout.yaml",
  run: ({ out, workspace }, file) =>
    Effect.flatMap(Context.open({ workspace }), (context) =>
      promised(async () => {
        const { deliver, opsText, recordCommand, secretsNote } = await import("../Exchange.js")
        const { importRecorder } = await import("../../authoring/exchange/Import.js")
        const path = context.pathOf(file)
        checkOutPath(out, context.workspace, path)
        const source = readSourceFile(path, file, { code: "import.invalid" })
        const { title, ops, secrets, viewport, warnings } = importRecorder(source)
        for (const warning of warnings) say(showDiagnostic("!", warning))
        const name = toName(title) || toName(parse(file).name) || "imported"
        const saved = out ?? `${name}.ops.json`
        const page = { viewport }
        return deliver({
          out,
          content: opsText(ops, out),
          summary: plural(ops.length, "op"),
          notes: [
            ...secretsNote(secrets),
            `${out === undefined ? `Save the ops as ${saved}, look` : "Look"} them over, and record them. That really does them, once:`,
          ],
          command: recordCommand({
            name,
            file: saved,
            task: title,
            inputs: {},
            secrets,
            page,
            mode: "live",
            workspace,
          }),
          fields: { secrets, warnings },
        })
      }),
    ),
})
