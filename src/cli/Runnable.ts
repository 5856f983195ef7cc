import * as Effect from "effect/Effect"
import { attempt, type Diagnostic } from "../core/domain/Diagnostic.js"
import { type Compiled, compile } from "../core/flow/Compile.js"
import { soloFlow } from "../core/flow/Solo.js"
import * as Catalog from "../core/tool/Catalog.js"
import { keysOf } from "../core/tool/Shape.js"
import type { Context } from "./Context.js"

/** What `run` was asked to run. */
export interface Runnable {
  readonly inputNames: ReadonlyArray<string>
  /** The Flow of one Tool has those of its optional inputs that there is a text for. */
  readonly compile: (texts: Readonly<Record<string, string>>) => Compiled
}

export const openRunnable = (
  context: Context,
  name: string,
  secrets: ReadonlyArray<string>,
): Effect.Effect<Runnable, Diagnostic> =>
  Effect.gen(function* () {
    const { catalog } = yield* context.toolbox
    if (context.isFile(name) || /[/\\]|\.(ya?ml|json|[cm]?[jt]s)$/i.test(name)) {
      const draft = yield* context.readFlow(name)
      const compiled = yield* attempt(() => compile(draft, catalog))
      return { inputNames: Object.keys(compiled.spec.inputs ?? {}), compile: () => compiled }
    }
    // A bare name is most likely a Recording's.
    const tool = yield* attempt(() => Catalog.find(catalog, /^[\w-]+(@|$)/.test(name) ? `browser:${name}` : name))
    return {
      inputNames: keysOf(tool.contract.input),
      compile: (texts) => compile(soloFlow(tool, texts, secrets), catalog),
    }
  })
