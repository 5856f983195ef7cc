import * as Effect from "effect/Effect"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import { checkProxy, type Report } from "../../core/engine/Execution.js"
import { pastFlow, replay } from "../../core/engine/Replay.js"
import type { Entry } from "../../core/journal/Entry.js"
import { History } from "../../core/journal/History.js"
import { readFlow } from "../Flows.js"
import type { Home } from "../Home.js"
import { findJournal } from "../runs/Runs.js"
import { loadToolbox } from "../Tools.js"
import type { Plan } from "./Plan.js"

export interface PastRun {
  /** Its id, a prefix of that, `last`, or the path of its Journal. */
  readonly name: string
  /** The file of a Flow to take in place of its own. */
  readonly flow?: string | undefined
}

const open = ({ name, flow }: PastRun) =>
  Effect.all([findJournal(name), loadToolbox, flow === undefined ? Effect.succeed(undefined) : readFlow(flow)])

/** From its Journal alone. */
export const replayRun = (past: PastRun, observe: (entry: Entry) => void): Work<Report, Home> =>
  Effect.flatMap(open(past), ([journal, toolbox, edited]) => replay(journal, { ...toolbox, edited, observe }))

/** A new Run with the same inputs. */
export const planRerun = (past: PastRun, hasProxy: boolean): Work<Plan, Home> =>
  Effect.gen(function* () {
    const [{ entries, location }, toolbox, edited] = yield* open(past)
    const history = new History(entries)
    const { compiled, input } = yield* attempt(() => pastFlow(history, location, toolbox, edited))
    yield* checkProxy("that Run", history.usedProxy, hasProxy)
    return { compiled, input }
  })
