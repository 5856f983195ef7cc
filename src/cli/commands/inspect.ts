import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { attempt, usage } from "../../core/domain/Diagnostic.js"
import { writeWhole } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { parseCount } from "../Arguments.js"
import { define, succeeded } from "../Command.js"
import { Context } from "../Context.js"

const MAX_PORT = 65_535

const parsePort = (text: string): number => {
  const port = parseCount("--port", text)
  if (port > MAX_PORT) throw usage(`--port takes a number up to ${MAX_PORT}, not ${port}.`)
  return port
}

export const inspect = define({
  name: "inspect",
  argument: "[RUN]",
  summary: "See what Runs did, and why each locator was chosen, in a browser",
  flags: {
    out: { value: "FILE.html", help: "Write RUN as one page that loads nothing, and serve none" },
    port: { value: "N", help: "The port on 127.0.0.1 (default: 4681, or else a free one)" },
  },
  example: "browserflow inspect last",
  run: (flags, name) =>
    Effect.gen(function* () {
      const { out, port } = flags
      if (out !== undefined && name === "")
        return yield* usage(
          "--out writes one Run, and none is named.",
          `Name one: browserflow inspect last --out ${out}`,
        )
      if (out !== undefined && port !== undefined) return yield* usage("--out starts no server, so it takes no --port.")
      // A slip of the hand must not put a page in place of a Journal or a Flow.
      if (out !== undefined && !/\.html?$/i.test(out))
        return yield* usage("--out takes a file whose name ends in .html.")
      const context = yield* Context.open(flags)
      const inspector = yield* promised(() => import("../../ui/index.js"))

      const isFile = name !== "" && name !== "last" && context.isFile(name)
      const file = isFile ? yield* inspector.readDespiteDamage(context.readRun(name)) : undefined
      // With nothing to show, say why.
      if (file?.entries.length === 0) yield* context.readRun(name)
      const runId = file ? inspector.FILE_RUN : name && (yield* context.findRun(name))
      const source = { workspace: context.workspace, store: context.store, file }

      if (out !== undefined) {
        const page = yield* inspector.exportRun(source, runId)
        yield* attempt(() => writeWhole(resolve(out), page, out))
        return { document: succeeded({ path: out }), text: out, note: "Open it in a browser. It loads nothing." }
      }
      const address = yield* inspector.serve(
        source,
        port === undefined ? undefined : yield* attempt(() => parsePort(port)),
      )
      const url = runId ? `${address}#/runs/${runId}` : address
      return {
        document: succeeded({ url }),
        text: url,
        note: "The inspector is at that address until Ctrl-C.",
        staysUp: true,
      }
    }),
})
