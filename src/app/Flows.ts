import { dirname, isAbsolute, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { attempt, type Diagnostic, type Work } from "../core/domain/Diagnostic.js"
import { canonical, digestOf } from "../core/domain/Digest.js"
import { problemAt } from "../core/domain/Source.js"
import { draftOf, isFlow } from "../core/flow/Builder.js"
import { type Compiled, compile, type Draft } from "../core/flow/Compile.js"
import { filesUsedBy, MAX_FLOWS } from "../core/flow/UsedFlows.js"
import { Store } from "../core/journal/Store.js"
import { MIB, readBytes, realPath, showPath } from "../host/Files.js"
import { promised } from "../host/Promises.js"
import { readSourceFile, type Workspace } from "../host/workspace/Workspace.js"
import type { Home } from "./Home.js"
import { checkOutPath, pathOf, writeOut } from "./Paths.js"
import { type Contract, loadToolbox } from "./Tools.js"

const code = "flow.invalid"

const importFlow = async (path: string, file: string): Promise<Draft> => {
  readBytes({ path, file, maxBytes: 2 * MIB })
  const flow = await (await import("./UserCode.js")).importDefault(path, file, code, { isFresh: true })
  if (!isFlow(flow))
    throw problemAt({ file }, { code, message: "its default export must be a Flow, made with Flow.make." })
  const { source, ...held } = draftOf(flow)
  const locate: typeof source.locate = (at) => {
    const position = source.locate(at)
    return { ...position, file: position.file ? showPath(process.cwd(), position.file) : file }
  }
  return { source: { ...source, locate }, ...held }
}

/** By real path. A file that cannot be read keeps its fault, which the compiler reports at the step that uses it. */
type Files = Map<string, Either.Either<Draft, Diagnostic>>

/** Gets the path of each file just before it is read. */
type OnRead = (path: string) => void

/** Reads a file into `files`, and then those that it uses, which are named from its own folder. */
const readInto = (files: Files, path: string, file: string, onRead?: OnRead): Effect.Effect<void> =>
  Effect.gen(function* () {
    const real = realPath(path)
    if (files.has(real) || files.size > MAX_FLOWS) return
    onRead?.(path)
    const pathOfUsed = (use: string): string => resolve(dirname(real), use)
    const flows: Draft["flows"] = (use) => {
      const used = files.get(realPath(pathOfUsed(use)))
      return used && Either.getOrThrowWith(used, (fault) => fault)
    }
    const read = yield* Effect.either(
      /\.[cm]?[jt]s$/i.test(file)
        ? promised(() => importFlow(path, file))
        : attempt((): Draft => ({ source: readSourceFile(path, file, { code }), tools: [], flows })),
    )
    files.set(real, read)
    for (const use of Either.isRight(read) ? filesUsedBy(read.right) : [])
      yield* readInto(files, pathOfUsed(use), isAbsolute(use) ? use : join(dirname(file), use), onRead)
  })

interface Reading {
  /** Where the file is, if it is not to be looked for. */
  readonly path?: string
  readonly onRead?: OnRead
}

/** A Flow in YAML, JSON or TypeScript, or a FlowSpec. */
export const readFlow = (file: string, { path: given, onRead }: Reading = {}): Work<Draft, Workspace> =>
  Effect.gen(function* () {
    const path = given ?? (yield* pathOf(file))
    const files: Files = new Map()
    yield* readInto(files, path, file, onRead)
    return yield* files.get(realPath(path)) ?? Effect.dieMessage("the first file is always read")
  })

export const loadFlow = (file: string, reading?: Reading): Work<Compiled, Workspace> =>
  Effect.flatMap(Effect.all([loadToolbox, readFlow(file, reading)]), ([{ catalog }, draft]) =>
    attempt(() => compile(draft, catalog)),
  )

export interface StoredFlow {
  readonly flow: string
  readonly digest: string
  readonly path: string
  readonly steps: number
  readonly pinned: ReadonlyArray<Contract>
}

/** Checks a Flow and stores its FlowSpec, which `out` gets too. */
export const compileFlow = (file: string, out?: string): Work<StoredFlow, Home> =>
  Effect.gen(function* () {
    yield* checkOutPath(out, yield* pathOf(file))
    const { spec, tools } = yield* loadFlow(file)
    const path = yield* (yield* Store).saveSpec(spec)
    yield* writeOut(out, canonical(spec))
    const pinned = [...tools.values()].map(({ contract }) => contract)
    return { flow: spec.name, digest: digestOf(spec), path, steps: spec.steps.length, pinned }
  })
