import { parse } from "node:path"
import * as Effect from "effect/Effect"
import { importRecorder } from "../../authoring/exchange/Import.js"
import { attempt, type DiagnosticData, type Work } from "../../core/domain/Diagnostic.js"
import { readSourceFile, type Workspace } from "../../host/workspace/Workspace.js"
import { checkOutPath, pathOf } from "../Paths.js"
import { type OpsFile, unusual, writeOps } from "./OpsFile.js"

const toName = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 60)
    .replace(/^[\d-]+|-$|^index$/g, "")

/** Turns the JSON of Chrome DevTools' Recorder into an ops file. */
export const importOps = (
  file: string,
  out?: string,
): Work<OpsFile & { readonly warnings: ReadonlyArray<DiagnosticData> }, Workspace> =>
  Effect.gen(function* () {
    const path = yield* pathOf(file)
    yield* checkOutPath(out, path)
    const { title, ops, secrets, viewport, warnings } = yield* attempt(() =>
      importRecorder(readSourceFile(path, file, { code: "import.invalid" })),
    )
    const name = toName(title) || toName(parse(file).name) || "imported"
    const content = yield* writeOps(ops, out)
    const page = unusual({ viewport })
    return { content, ops: ops.length, name, task: title, examples: {}, secrets, page, mode: "live", warnings }
  })
