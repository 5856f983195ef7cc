import type { BrowserService, Diagnostic, Json } from "browserflow"
import type { Proof } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { configurationOf, type Position } from "./Known.js"
import { type Played, placeOf, play } from "./Player.js"
import type { RecordedOp, Recording } from "./Recording.js"
import type { Values } from "./Substitution.js"

/** How recording and repair differ from a Run. */
export interface Hooks {
  /** Stands around each op, and may play it or another in its stead. An op that is skipped gives null. */
  readonly around: (
    operation: RecordedOp,
    position: Position,
    play: (operation: RecordedOp) => Effect.Effect<Played, Diagnostic>,
  ) => Effect.Effect<Played | "skip" | "stop", Diagnostic>
  /** What an op's result is held to. */
  readonly proofOf: (operation: RecordedOp) => Proof | undefined
}

const AS_RECORDED: Hooks = {
  around: (operation, _, play) => play(operation),
  proofOf: ({ recorded }) => recorded?.proof ?? {},
}

/** Does ops in the current step's context, and keeps what they read for those after them. */
export class Walker {
  readonly values: Values
  private readonly output: Record<string, Json> = {}
  private readonly hooks: Hooks

  constructor(
    private readonly browser: BrowserService,
    input: Values["input"],
    hooks?: Partial<Hooks>,
  ) {
    this.values = { input, output: this.output }
    this.hooks = { ...AS_RECORDED, ...hooks }
  }

  /** Sets up the context as for a Run of this Recording. */
  configure(recording: Recording): Effect.Effect<unknown, Diagnostic> {
    return this.browser.act(configurationOf(recording, this.values.input))
  }

  /** Does one op of a list. Says whether a hook stopped there. */
  visit(operation: RecordedOp, among: Pick<Position, "ops" | "index">): Effect.Effect<boolean, Diagnostic> {
    const { browser, hooks } = this
    const position = { ...among, values: this.values }
    return Effect.gen(this, function* () {
      const result = yield* hooks.around(operation, position, (op) => play(browser, op, position, hooks.proofOf(op)))
      if (result === "stop") return true
      if ("as" in operation) this.output[operation.as] = result === "skip" ? null : (result.value ?? null)
      return false
    }).pipe(Effect.mapError((failure) => failure.within(placeOf(among.ops, among.index))))
  }

  /** Does the ops in turn. Gives the place, from 1, at which a hook stopped. */
  walk(ops: ReadonlyArray<RecordedOp>): Effect.Effect<number | undefined, Diagnostic> {
    return Effect.gen(this, function* () {
      for (const [index, operation] of ops.entries()) if (yield* this.visit(operation, { ops, index })) return index + 1
      return undefined
    })
  }
}
