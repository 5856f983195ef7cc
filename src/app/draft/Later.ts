import * as Effect from "effect/Effect"
import {
  boundNameOf,
  commits,
  type Operation,
  outputsOf,
  type RecordedOp,
  showOp,
  substitute,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import { Kept } from "../../authoring/capture/Kept.js"
import type { Draft } from "../../authoring/draft/Draft.js"
import { find } from "../../browser/actions/Find.js"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { quote } from "../../core/domain/Text.js"

/** The page has settled, so an element that is not there after this long is not coming. */
const LOOK_MS = 1000

/** Whether a Run would fail to find an op's element on the Draft's page. */
export const isLost = (draft: Draft, operation: RecordedOp): Work<boolean> =>
  Effect.gen(function* () {
    const { points, target } = traitsOf(operation)
    if (!points || !target || operation.optional || operation.when !== undefined) return false
    const located = operation.recorded?.target?.finder
    const finder = located
      ? { ...located, named: boundNameOf(operation), isCommit: commits(operation) }
      : yield* attempt(() => substitute(target, draft.values))
    const search = draft.reach(
      async (call) => void (await find(call, finder, (frame) => call.ask(frame, "aim", finder, operation.op, "part"))),
      { timeout: LOOK_MS },
    )
    return yield* Effect.match(search, {
      onSuccess: () => false,
      onFailure: (fault) => hasCode(fault, ...LOCATOR_CODES),
    })
  })

/** The ops of a Recording that come after an agent's new ones. */
export class Later {
  constructor(
    private readonly before: ReadonlyArray<RecordedOp>,
    private readonly given: ReadonlyArray<RecordedOp>,
    /** The first of them did not find its element when the Draft was opened. */
    readonly isFirstLost: boolean,
  ) {}

  /** One that reads under the name of a new op gives way to that. */
  after(ops: ReadonlyArray<Operation>): ReadonlyArray<RecordedOp> {
    const read = ops.flatMap((operation) => Object.keys(outputsOf(operation)))
    return this.given.filter((operation) => !Object.keys(outputsOf(operation)).some((name) => read.includes(name)))
  }

  /** Those to save, and in words those that are left out. `drop` has their numbers as the Draft lists them. */
  settle(
    draft: Draft,
    drop: ReadonlyArray<string | number>,
  ): Work<{ readonly ops: ReadonlyArray<RecordedOp>; readonly leftOut: ReadonlyArray<string> }> {
    return Effect.gen(this, function* () {
      const { ops } = draft
      const listed = this.after(ops)
      const dropped = drop.map((number) => listed[Number(number) - ops.length - 1])
      if (dropped.includes(undefined))
        return yield* usage(
          `drop takes the numbers of later ops, and ${quote(drop[dropped.indexOf(undefined)])} is none.`,
          "Undo an op that has been done.",
        )
      const left = listed.filter((operation) => !dropped.includes(operation))
      const [first] = this.given
      if (first && this.isFirstLost && left[0] === first && (yield* isLost(draft, first))) {
        // A guess may not lose an op, so only one of its own kind takes its place.
        if (!ops.some((each) => each.op === first.op && !this.before.includes(each)))
          return yield* usage(
            `op ${ops.length + 1}, ${showOp(first)}, still does not find its element. Nothing was saved.`,
            `Do the ${first.op} that takes its place, or the ops that bring its element up. Or save with drop: [${ops.length + 1}].`,
          )
        left.shift()
      }
      const kept = new Kept({ before: this.before, after: this.given })
      const played = this.before.filter((operation) => ops.includes(operation))
      const gone = this.given.filter((operation) => !left.includes(operation))
      for (const operation of [...this.before.slice(played.length), ...gone]) kept.delete(operation)
      return { ops: kept.around(ops.length - played.length).after, leftOut: gone.map(showOp) }
    })
  }
}
