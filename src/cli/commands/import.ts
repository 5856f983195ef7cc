import * as Effect from "effect/Effect"
import { importOps } from "../../app/exchange/Import.js"
import { plural } from "../../core/domain/Text.js"
import { define } from "../Command.js"
import { delivered, howToRecord, secretsNote } from "../Exchange.js"
import { argument, file } from "../Options.js"
import { warn } from "../Terminal.js"

export const importCommand = define({
  name: "import",
  argument: argument("FILE", "What the Recorder has exported as JSON"),
  summary: "Turn the JSON of Chrome DevTools' Recorder into an ops file",
  options: { out: file("out", "Where to write the ops, in JSON or YAML (default: standard output)") },
  example: "browserflow import checkout.json --out ops/checkout.yaml",
  run: ({ out, workspace }, source) =>
    Effect.map(importOps(source, out), (imported) => {
      const { name, content, ops, secrets, warnings } = imported
      const saved = out ?? `${name}.ops.json`
      warnings.forEach(warn)
      return delivered({
        out,
        content,
        summary: plural(ops, "op"),
        notes: [
          ...secretsNote(secrets),
          `${out === undefined ? `Save the ops as ${saved}, look` : "Look"} them over, and record them. That really does them, once:`,
        ],
        command: howToRecord(imported, saved, workspace),
        fields: { secrets, warnings },
      })
    }),
})
