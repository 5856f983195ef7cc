import { join, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { mapValues, own } from "../../core/domain/Json.js"
import type { InputSpec } from "../../core/flow/FlowSpec.js"
import type { Shape } from "../../core/tool/Shape.js"
import { realPath } from "../../host/Files.js"
import { WATCHES } from "../../host/workspace/WatchFiles.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { isFile, pathOf } from "../Paths.js"
import { planRun } from "../run/Plan.js"
import type { Subject } from "./Request.js"

/** A Tool or a Flow, as a watch needs to know it. */
export interface Watched {
  readonly name: string
  /** What a step in a watch's file names it by. */
  readonly use: string
  /** Each but the secrets has the value that was given as its default. */
  readonly inputs: Readonly<Record<string, InputSpec>>
  readonly output: Shape
  readonly canCommit: boolean
}

export const openSubject = ({ target, input = {}, secrets = [] }: Subject): Work<Watched, Workspace> =>
  Effect.gen(function* () {
    const named = Object.fromEntries(secrets.map((name) => [name, undefined]))
    const { compiled, input: values } = yield* planRun({ target, input, secrets: named })
    const { spec, tools, output } = compiled
    const folder = realPath(join((yield* Workspace).folder, WATCHES))
    const use = (yield* isFile(target))
      ? relative(folder, realPath(yield* pathOf(target))).replaceAll(sep, "/")
      : // Any later version with the same contract, such as a repaired one.
        (spec.steps[0]?.use ?? "").replace(/@(\d+)\.\d+\.\d+$/, "@^$1")
    return {
      name: spec.name,
      use,
      inputs: mapValues(spec.inputs ?? {}, (declared, name) => ({ ...declared, default: own(values, name) })),
      output,
      canCommit: [...tools.values()].some((tool) => !tool.readsOnly),
    }
  })
