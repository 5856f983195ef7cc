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
/** A process grows with each page that it has shown. */
const MOST_STEPS = 25

interface Spare {
  readonly traces: Traces
  readonly kind: string
  readonly expiry: NodeJS.Timeout
}

const spares = new WeakMap<LoginState, Set<Spare>>()
const stepsServed = new WeakMap<Traces, number>()

/** What cannot be changed in a context. One that has had no commits may have connections open, which a commit must not use. */
const kindOf = ({ page, known }: Configuration): string => keyOf([page, known?.hasCommits !== false])

const discard = ({ page }: Traces): void => void page.context().close().catch(ignoreGone)

/** Says whether the context was kept. If not, the caller must close it. */
export const handOver = async (session: Session, traces: Traces, state: LoginState): Promise<boolean> => {
  const { configuration, gate } = session
  const served = (stepsServed.get(traces) ?? 0) + 1
  stepsServed.set(traces, served)
  if (served >= MOST_STEPS || configuration.observe || gate.hasLastingEffects) return false
  if (!(await ifInTime(LIMIT_MS, traces.park()))) return false
  const waiting = spares.get(state) ?? new Set()
  const expiry = setTimeout(() => waiting.delete(spare) && discard(traces), IDLE_MS).unref()
  const spare: Spare = { traces, kind: kindOf(configuration), expiry }
  spares.set(state, waiting.add(spare))
  return true
}

/** Of a context that holds this login and nothing else, if a step has left one. */
export const takeOver = async (state: LoginState, configuration: Configuration): Promise<Traces | undefined> => {
  const waiting = spares.get(state) ?? new Set()
  const spare = [...waiting].find(({ kind }) => kind === kindOf(configuration))
  if (!spare) return undefined
  waiting.delete(spare)
  clearTimeout(spare.expiry)
  if (await ifInTime(LIMIT_MS, spare.traces.wipe(state))) return spare.traces
  discard(spare.traces)
  return undefined
}
