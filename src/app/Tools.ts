import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { attempt, type DiagnosticData, type Work } from "../core/domain/Diagnostic.js"
import { isList, isRecord } from "../core/domain/Json.js"
import { problemAt } from "../core/domain/Source.js"
import type { Toolbox } from "../core/engine/Replay.js"
import { entriesOf } from "../core/tool/Catalog.js"
import type { Contract } from "../core/tool/Contract.js"
import type { Pack } from "../core/tool/Pack.js"
import { parseRef } from "../core/tool/Ref.js"
import { promised } from "../host/Promises.js"
import { toolboxOf } from "../host/workspace/Toolbox.js"
import { Workspace } from "../host/workspace/Workspace.js"

export { showConventions, showShape } from "../core/tool/Shape.js"
export type { Contract }

export const CONFIG_FILE = "browserflow.config.ts"

const isPack = (value: unknown): value is Pack =>
  isRecord(value) &&
  typeof value.name === "string" &&
  isList(value.tools) &&
  value.tools.every((tool) => isRecord(tool) && isRecord(tool.implementation))

/** The custom Packs of the workspace. */
export const loadPacks: Work<ReadonlyArray<Pack>, Workspace> = Effect.gen(function* () {
  const path = join((yield* Workspace).folder, CONFIG_FILE)
  if (!existsSync(path)) return []
  const code = "config.invalid"
  const config = yield* promised(async () => (await import("./UserCode.js")).importDefault(path, CONFIG_FILE, code))
  if (isRecord(config) && isList(config.packs) && config.packs.every(isPack)) return config.packs
  const message = "its default export must be { packs: […] }, each made with Pack.make."
  return yield* problemAt({ file: CONFIG_FILE }, { code, message })
})

export const loadToolbox: Work<Toolbox, Workspace> = Effect.flatMap(
  Effect.all([loadPacks, Workspace]),
  ([packs, { folder }]) => attempt(() => toolboxOf(packs, folder)),
)

export interface Listing {
  readonly tools: ReadonlyArray<Contract & { readonly version: string | undefined; readonly digest: string }>
  /** One for each Tool that does not load, which hides no other. */
  readonly warnings: ReadonlyArray<DiagnosticData>
}

export const listTools: Work<Listing, Workspace> = Effect.gen(function* () {
  const { catalog } = yield* loadToolbox
  const entries = (yield* attempt(() => entriesOf(catalog))).toSorted((a, b) =>
    a.ref.localeCompare(b.ref, "en", { numeric: true }),
  )
  const [failures, contracts] = yield* Effect.partition(entries, ({ load }) => attempt(() => load().contract))
  return {
    tools: contracts.map((contract) => ({
      ...contract,
      version: parseRef(contract.ref).range,
      digest: contract.provenance.source_digest,
    })),
    warnings: failures.map((failure) => failure.toJSON()),
  }
})
