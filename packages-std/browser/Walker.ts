import type { BrowserService, Diagnostic, Json } from "browserflow"
import { attempt, type JsonObject, type Proof } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import type { Values } from "./Expressions.js"
import { configurationOf, type Position } from "./Known.js"
import { checkSameCase, keyOfLoop, Loop, type Round } from "./Loop.js"
import { traitsOf } from "./Operation.js"
import { outputsOf, outputsOfAll } from "./Outputs.js"
import { type Played, play } from "./Player.js"
import { commits, hasCommits, type RecordedOp, type Recording } from "./Recording.js"
import { isTrue } from "./Substitution.js"
import { Trail } from "./Trail.js"
import { type Block, blocksOf, numberOf, placeOf } from "./Tree.js"

/** How recording and repair differ from a Run. */
export interface Hooks {
  /** Stands around each op whose `when` holds, and may play it or another in its stead. One that is skipped gives null. */
  readonly around: (
    operation: RecordedOp,
    position: Position,
    play: (operation: RecordedOp) => Effect.Effect<Played, Diagnostic>,
  ) => Effect.Effect<Played | "skip" | "stop", Diagnostic>
  /** What an op's result is held to. */
  readonly proofOf: (operation: RecordedOp) => Proof | undefined
  /** Whether the loop with this number is to do another round. */
  readonly goesOn: (number: string) => boolean
}

const AS_RECORDED: Hooks = {
  around: (operation, _, play) => play(operation),
  proofOf: ({ recorded }) => recorded?.proof ?? {},
  goesOn: () => true,
}

/** What the ops of one block have in common. */
interface Frame {
  /** The number of the op that they are in. */
  readonly parent: string
  readonly values: Values & { readonly output: Record<string, Json> }
  readonly round?: Pick<Round, "key" | "name">
  /** It grows with each decision. A round's own end with it. */
  readonly way: Array<string>
  /** A commit after them may build on what they do. */
  readonly isBuiltOn: boolean
  /** They may build on a commit before them, as an order's lines do on the order. */
  readonly followsCommit: boolean
}

const commitsOutsideLoops = (operation: RecordedOp): boolean =>
  commits(operation) ||
  (!traitsOf(operation).repeats && blocksOf(operation).some(({ ops }) => ops.some(commitsOutsideLoops)))

const mayLeadElsewhere = (operation: RecordedOp): boolean =>
  operation.op === "navigate" || traitsOf(operation).inForm === "submits"

/** Does ops in the current step's context, and keeps what they read for those after them. */
export class Walker {
  readonly values: Frame["values"]
  private hooks: Hooks
  private readonly trail = new Trail()
  private readonly way: Frame["way"] = []
  private total = 0
  /** The number of the op at which a hook stopped. */
  private stoppedAt: string | undefined

  constructor(
    private readonly browser: BrowserService,
    input: Values["input"],
    hooks?: Partial<Hooks>,
  ) {
    this.values = { input, output: {} }
    this.hooks = { ...AS_RECORDED, ...hooks }
  }

  /** Sets up the context as for a Run of this Recording. */
  configure(recording: Recording): Effect.Effect<unknown, Diagnostic> {
    return this.browser.act(configurationOf(recording, this.values.input))
  }

  /** Does the ops in turn. Gives the number of the op at which a hook stopped. */
  walk(ops: ReadonlyArray<RecordedOp>): Effect.Effect<string | undefined, Diagnostic> {
    return this.goOn(ops, 0, this.hooks)
  }

  /** As `walk`, where the ops before the index `from` have been done already. */
  goOn(
    ops: ReadonlyArray<RecordedOp>,
    from: number,
    hooks: Partial<Hooks>,
  ): Effect.Effect<string | undefined, Diagnostic> {
    return Effect.suspend(() => {
      this.total = ops.length
      this.stoppedAt = undefined
      this.hooks = { ...AS_RECORDED, ...hooks }
      const frame = { parent: "", values: this.values, way: this.way, isBuiltOn: false, followsCommit: false }
      return Effect.map(this.walkBlock({ ops, path: [], offset: 0 }, frame, from), () => this.stoppedAt)
    })
  }

  private walkBlock({ ops, offset }: Block<RecordedOp>, frame: Frame, from = 0): Effect.Effect<void, Diagnostic> {
    const { parent, values, round } = frame
    return Effect.gen(this, function* () {
      for (const [index, operation] of ops.entries()) {
        if (this.stoppedAt !== undefined) return
        if (index < from) continue
        const number = numberOf(parent, offset + index)
        const place = placeOf(operation, number, this.total, round?.name)
        const visit = this.visit(operation, { ops, index, values, number, place, way: frame.way.join(", ") }, frame)
        yield* Effect.mapError(visit, (failure) => failure.within(place))
      }
    })
  }

  private visit(operation: RecordedOp, position: Position, frame: Frame): Effect.Effect<void, Diagnostic> {
    const { browser, hooks, trail } = this
    const { output } = frame.values
    const { ops, index, number } = position
    const inner = (): Frame => ({
      ...frame,
      parent: number,
      isBuiltOn: frame.isBuiltOn || ops.slice(index + 1).some(commitsOutsideLoops),
      followsCommit: frame.followsCommit || ops.slice(0, index).some(commitsOutsideLoops),
    })
    const perform = (op: RecordedOp): Effect.Effect<Played, Diagnostic> =>
      play(op, position, {
        browser,
        trail,
        proof: hooks.proofOf(op),
        enter: (at) => {
          frame.way.push(`${number} ${op.cases?.[at]?.name}`)
          const walk = Effect.forEach(blocksOf(op).slice(at, at + 1), (block) => this.walkBlock(block, inner()))
          return Effect.andThen(checkSameCase(op, at, number, frame.round), walk)
        },
        loop: () => this.loopOf(op, inner(), frame.parent === "" && index === ops.length - 1),
      })
    return Effect.gen(this, function* () {
      for (const name of Object.keys(outputsOf(operation))) output[name] = null
      if (!(yield* attempt(() => isTrue(operation.when ?? true, frame.values)))) return
      const result = yield* hooks.around(operation, position, perform)
      if (operation.when !== undefined && mayLeadElsewhere(operation)) frame.way.push(number)
      if (result === "stop") this.stoppedAt = number
      else if (result !== "skip" && "as" in operation && operation.as) output[operation.as] = result.value ?? null
    })
  }

  private loopOf(operation: RecordedOp, frame: Frame, isLast: boolean): Loop {
    const { parent, round: outer, isBuiltOn, followsCommit } = frame
    const ops = operation.do ?? []
    const key = keyOfLoop(parent, outer)
    const blank = Record.map(outputsOfAll(ops), () => null)
    const fullName = (name: string): string => (outer ? `${outer.name}, ${name}` : name)
    const play = ({ key: own, name, ...variables }: Round): Effect.Effect<JsonObject, Diagnostic> => {
      const values = { ...frame.values, ...variables, output: { ...frame.values.output } }
      const round = { key: `${key} ${own}`, name: fullName(name) }
      return Effect.map(
        this.walkBlock({ ops, path: [], offset: 0 }, { ...frame, values, round, way: [...frame.way] }),
        () => Record.map(blank, (_, as) => values.output[as] ?? null),
      )
    }
    const goesOn = (): boolean => this.stoppedAt === undefined && this.hooks.goesOn(parent)
    const mayCommit = hasCommits(ops)
    // A list's rows are the site's own, whatever came before.
    const standsAlone = mayCommit && !isBuiltOn && !(followsCommit && traitsOf(operation).repeats === "item")
    return new Loop({ key, hasCommits: mayCommit, standsAlone, isLast, blank, play, fullName, goesOn })
  }
}
