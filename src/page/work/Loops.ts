import { now } from "./Intercept.js"

/** The timers that are set at one place in the page's code. */
export interface Loop {
  /** How often one of them fired that was set after the one before had fired. */
  rounds: number
  /** Its timers that have yet to fire, and the requests that they started. */
  alive: number
  /** When an action first set it going. Undefined for one that the page started by itself. */
  readonly bornAt: number | undefined
  polls: boolean
  cancels: number
}

/** How long a poll that an action started is taken for a job that will end. */
const JOB_MS = 5000
const WATCHDOG_CANCELS = 5

export const isJob = ({ bornAt, polls }: Loop): boolean => polls && bornAt !== undefined && now() - bornAt < JOB_MS

/** A timer that has come round twice is a heartbeat, a clock or a poll, and not what an op set going. */
export const isBackground = (loop: Loop | undefined): boolean => loop !== undefined && loop.rounds >= 2 && !isJob(loop)

const loops = new Map<string, Loop>()

export const loopAt = (place: string, hasActed: boolean): Loop => {
  const loop = loops.get(place) ?? {
    rounds: 0,
    alive: 0,
    polls: false,
    cancels: 0,
    bornAt: hasActed ? now() : undefined,
  }
  loops.set(place, loop)
  return loop
}

/** Whether the page keeps asking its server, or keeps at something that an action began. */
export const isAnyJobAlive = (): boolean =>
  [...loops.values()].some(
    ({ alive, rounds, polls, bornAt }) => alive > 0 && rounds > 0 && (polls || bornAt !== undefined),
  )

/** A timer that an action calls off is waiting for the typing to stop. One that the page keeps calling off is a watchdog. */
export const noteCancel = (loop: Loop, isByAction: boolean): void => {
  loop.cancels = isByAction ? 0 : loop.cancels + 1
  if (isByAction) loop.rounds = 0
  else if (loop.cancels >= WATCHDOG_CANCELS) loop.rounds = Math.max(2, loop.rounds)
}

/** An action starts the count anew, but for the loops that go on through it. */
export const restartLoops = (): void => {
  for (const [place, loop] of loops) {
    if (loop.alive === 0 && loop.bornAt !== undefined) loops.delete(place)
    else if (loop.alive === 0 || loop.rounds < 2) loop.rounds = 0
  }
}
