import * as Effect from "effect/Effect"
import { attempt, type Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { toJson } from "../../core/domain/Json.js"
import { fromValue } from "../../core/domain/Source.js"
import { type Compiled, compile } from "../../core/flow/Compile.js"
import { verbatim } from "../../core/flow/Expression.js"
import type { FlowSpec } from "../../core/flow/FlowSpec.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { loadToolbox } from "../Tools.js"
import { type FlowSource, writtenIn } from "./Sources.js"

/**
 * What runs in place of a watch that does not compile: the same Flow, with steps that only fail. Its `onFailure` and its
 * `memory` then tell of that as of any failure. `former` is how it last compiled, for a file that is past reading.
 */
export const standInFor = (
  source: FlowSource,
  fault: Diagnostic,
  former: FlowSpec | undefined,
): Effect.Effect<Compiled | undefined, never, Workspace> => {
  const fail = verbatim(`the watch cannot be run: ${fault.message}`)
  const failing = ({ schedule, inputs, memory, steps, onFailure }: FlowSpec): Work<Compiled | undefined, Workspace> =>
    Effect.flatMap(loadToolbox, ({ catalog }) => {
      const failed = steps.map(({ id }) => ({ id, fail }))
      const flow = toJson({ name: source.watch, schedule, inputs, memory, steps: failed, onFailure })
      return attempt(() => onFailure && compile({ source: fromValue(flow), tools: [] }, catalog))
    })
  return Effect.flatMap(writtenIn(source), failing).pipe(
    Effect.orElse(() => (former ? failing(former) : Effect.succeed(undefined))),
    Effect.catchAllCause(() => Effect.succeed(undefined)),
  )
}
