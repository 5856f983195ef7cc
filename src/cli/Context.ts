import { existsSync, statSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { Work } from "../core/domain/Diagnostic.js"
import { attempt, Diagnostic } from "../core/domain/Diagnostic.js"
import { problemAt } from "../core/domain/Source.js"
import { quote } from "../core/domain/Text.js"
import type { Toolbox } from "../core/engine/Replay.js"
import { draftOf, isFlow } from "../core/flow/Builder.js"
import type { Draft } from "../core/flow/Compile.js"
import { BATCHES } from "../core/journal/Batch.js"
import { isRunId } from "../core/journal/RunId.js"
import type { Journal, Store } from "../core/journal/Store.js"
import { MIB, readBytes, showPath } from "../host/Files.js"
import { promised } from "../host/Promises.js"
import { readJournal } from "../host/store/JournalFile.js"
import * as LiveStore from "../host/store/LiveStore.js"
import { toolboxOf } from "../host/workspace/Toolbox.js"
import * as Workspace from "../host/workspace/Workspace.js"
import { importDefault, loadPacks } from "./UserCode.js"

/** A workspace, as the commands use it. */
export class Context {
  private constructor(
    readonly workspace: string,
    readonly store: Store,
  ) {}

  /** The store lasts as long as the process. */
  static open(flags: { readonly workspace: string | undefined; readonly store?: string | undefined }): Work<Context> {
    return Effect.gen(function* () {
      const workspace = yield* Workspace.make(flags.workspace)
      const store = Effect.provideService(LiveStore.make(flags.store), Workspace.Workspace, workspace)
      return new Context(workspace.folder, yield* Scope.extend(store, yield* Scope.make()))
    })
  }

  /** A path on the command line starts from the current directory or, where nothing is there, from the workspace. */
  pathOf(file: string): string {
    return existsSync(file) ? resolve(file) : resolve(this.workspace, file)
  }

  isFile(file: string): boolean {
    return existsSync(this.pathOf(file)) && !statSync(this.pathOf(file)).isDirectory()
  }

  get toolbox(): Work<Toolbox> {
    return promised(async () => toolboxOf(await loadPacks(this.workspace), this.workspace))
  }

  /** A Flow in YAML, JSON or TypeScript, or a FlowSpec. */
  readFlow(file: string): Work<Draft> {
    const path = this.pathOf(file)
    const code = "flow.invalid"
    if (!/\.[cm]?[jt]s$/i.test(file))
      return attempt(() => ({ source: Workspace.readSourceFile(path, file, { code }), tools: [] }))
    return promised(async () => {
      readBytes({ path, file, maxBytes: 2 * MIB })
      const flow = await importDefault(path, file, code)
      if (!isFlow(flow))
        throw problemAt({ file }, { code, message: "its default export must be a Flow, made with Flow.make." })
      const { source, tools } = draftOf(flow)
      const locate: typeof source.locate = (place) => {
        const position = source.locate(place)
        return { ...position, file: position.file ? showPath(process.cwd(), position.file) : file }
      }
      return { source: { ...source, locate }, tools }
    })
  }

  /** An id, a unique prefix of one, or `last`. */
  findRun(name: string): Work<string> {
    return Effect.gen(this, function* () {
      const ids = yield* this.store.ids
      const found =
        name === "last" ? ids.slice(0, 1) : ids.filter((id) => name !== "" && id.startsWith(name.toUpperCase()))
      const [id] = found
      if (id !== undefined && found.length === 1) return id
      const isBatch = isRunId(name) && (yield* BATCHES.read(this.store, name)) !== undefined
      const message =
        found.length > 1
          ? `${found.length} Runs start with ${quote(name)}: ${found.slice(0, 4).join(", ")}${found.length > 4 ? ", …" : ""}.`
          : name === "last"
            ? `there is no Run in ${this.store.location} yet.`
            : isBatch
              ? `${name} is a batch, and each of its rows is a Run with an id of its own.`
              : `there is no Run and no Journal ${quote(name, 200)}.`
      return yield* new Diagnostic({
        code: found.length > 1 ? "run.ambiguous" : "run.unknown",
        message,
        hint: '"browserflow runs" lists the Runs.',
      })
    })
  }

  /** That, or the path of a Journal file. */
  readRun(name: string): Work<Journal> {
    if (name === "last" || !this.isFile(name)) return Effect.flatMap(this.findRun(name), this.store.read)
    return attempt(() => ({ location: name, entries: readJournal(this.pathOf(name), name) }))
  }
}
