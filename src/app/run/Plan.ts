import * as Effect from "effect/Effect"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { type JsonObject, mapValues, own } from "../../core/domain/Json.js"
import { type Compiled, compile } from "../../core/flow/Compile.js"
import { parseInput, resolveInputs } from "../../core/flow/Inputs.js"
import { soloFlow } from "../../core/flow/Solo.js"
import * as Catalog from "../../core/tool/Catalog.js"
import { keysOf } from "../../core/tool/Shape.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { loadFlow } from "../Flows.js"
import { isFile } from "../Paths.js"
import type { NamedSecrets } from "../Secrets.js"
import { loadToolbox } from "../Tools.js"

type Texts = Readonly<Record<string, string>>

export interface RunRequest {
  /** The file of a Flow, a Tool's ref or a Recording's name. */
  readonly target: string
  /** As a person types them. */
  readonly input: Texts
  readonly secrets: NamedSecrets
  /** For a Tool: the input whose value is its `once` key. */
  readonly once?: string | undefined
}

/** A Run that has been checked, and has not begun. */
export interface Plan {
  readonly compiled: Compiled
  readonly input: JsonObject
}

interface Runnable {
  readonly inputNames: ReadonlyArray<string>
  /** The Flow of one Tool has those of its optional inputs that there is a text for. */
  readonly compile: (texts: Texts) => Compiled
}

export const openRunnable = ({ target, secrets, once }: RunRequest): Work<Runnable, Workspace> =>
  Effect.gen(function* () {
    if ((yield* isFile(target)) || /[/\\]|\.(ya?ml|json|[cm]?[jt]s)$/i.test(target)) {
      if (once !== undefined)
        return yield* usage(
          "--once goes with a Tool, and not with a Flow.",
          "Give the Flow's step a key: once: ${{ input.NAME }}",
        )
      const compiled = yield* loadFlow(target)
      return { inputNames: Object.keys(compiled.spec.inputs ?? {}), compile: () => compiled }
    }
    const { catalog } = yield* loadToolbox
    // A bare name is most likely a Recording's.
    const tool = yield* attempt(() => Catalog.find(catalog, /^[\w-]+(@|$)/.test(target) ? `browser:${target}` : target))
    return {
      inputNames: keysOf(tool.contract.input),
      compile: (texts) => compile(soloFlow(tool, texts, Object.keys(secrets), once), catalog),
    }
  })

export const typedInput = ({ spec }: Compiled, given: Texts): JsonObject =>
  mapValues(given, (text, name) => {
    const declared = own(spec.inputs, name)
    return declared ? parseInput(name, declared, text) : text
  })

export const planRun = (request: RunRequest): Work<Plan, Workspace> =>
  Effect.flatMap(openRunnable(request), (runnable) =>
    attempt(() => {
      const compiled = runnable.compile(request.input)
      return { compiled, input: resolveInputs(compiled.spec, typedInput(compiled, request.input)) }
    }),
  )
