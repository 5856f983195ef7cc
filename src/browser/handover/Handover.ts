import { keyOf } from "../../core/journal/State.js"
import { ifInTime, ignoreGone } from "../Failures.js"
import type { LoginState } from "../logins/LoginState.js"
import type { Configuration, Session } from "../Session.js"
import type { Traces } from "./Traces.js"

/*
 * A new context means a new process, which loads and compiles all of a site's scripts again. So a step leaves its context
 * to the next one with the same login, wiped. Where there is any doubt about the wiping, it is closed instead.
 */

const LIMIT_MS = 3000
const IDLE_MS = 10_000
const MOST_IDLE = 4
/** A process grows with each page that it has shown. */
const MOST_STEPS = 25

interface Spare {
  readonly session: Session
  readonly traces: Traces
  readonly state: LoginState
}

/** Oldest first, each with the timer that closes it. */
const spares = new Map<Spare, NodeJS.Timeout>()

/** What cannot be changed in a context. One that has had no commits may have connections open, which a commit must not use. */
const kindOf = ({ page, known }: Configuration): string => keyOf([page, known?.hasCommits !== false])

const withdraw = (spare: Spare): void => {
  clearTimeout(spares.get(spare))
  spares.delete(spare)
}

const discard = (spare: Spare): void => {
  withdraw(spare)
  spare.session.context.close().catch(ignoreGone)
}

/** Says whether the context was kept. If not, the caller must close it. */
export const handOver = async (spare: Spare): Promise<boolean> => {
  const { session, traces } = spare
  if (traces.steps >= MOST_STEPS || session.configuration.observe || session.gate.hasLastingEffects) return false
  if (!session.writes.end() || !(await ifInTime(LIMIT_MS, traces.park()))) return false
  spares.set(spare, setTimeout(discard, IDLE_MS, spare).unref())
  for (const old of [...spares.keys()].slice(0, -MOST_IDLE)) discard(old)
  return true
}

/** Of a context that holds this login and nothing else, if a step has left one. */
export const takeOver = async (state: LoginState, configuration: Configuration): Promise<Traces | undefined> => {
  const spare = [...spares.keys()].find(
    (each) => each.state === state && kindOf(each.session.configuration) === kindOf(configuration),
  )
  if (!spare) return undefined
  withdraw(spare)
  const clear = async (): Promise<boolean> => {
    // Nothing tells what one has loaded, and attaching to one that has just ended crashes Chromium.
    if (spare.session.hasSharedWorkers) spare.traces.cache.spoil()
    if (!(await spare.traces.wipe(state))) return false
    await spare.session.leave()
    return true
  }
  if (await ifInTime(LIMIT_MS, clear())) return spare.traces
  discard(spare)
  return undefined
}
