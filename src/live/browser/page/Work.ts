import type { Mishap, WorkKind } from "./Protocol.js"

/* What the page has set going and not finished. `Timers.ts` and `Requests.ts` keep this up to date. */

/** The native timer, taken before the page or we replace it. */
export const later = setTimeout.bind(globalThis)

export const now: () => number = performance.now.bind(performance)

export interface Work {
  readonly kind: WorkKind
  readonly method?: string
  readonly url?: string
  readonly since: number
  /** When to stop believing in it: a hidden frame's timers may never fire, and a navigation may be called off. */
  readonly until?: number
}

export const pending = new Set<Work>()

/** By what went wrong, so that a later success can take it back. */
export const mishaps = new Map<string, Mishap>()

export const mishapId = (): string => `${performance.timeOrigin} ${now()} ${mishaps.size}`

export const hold = (kind: Work["kind"], ms: number): Work => {
  const work = { kind, since: now(), until: now() + ms }
  pending.add(work)
  return work
}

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

export const isJob = ({ bornAt, polls }: Loop): boolean => polls && bornAt !== undefined && now() - bornAt < JOB_MS

/** A timer that has come round twice is a heartbeat, a clock or a poll, and not what an op set going. */
export const isBackground = (loop: Loop | undefined): boolean => loop !== undefined && loop.rounds >= 2 && !isJob(loop)

const loops = new Map<string, Loop>()

export const loopAt = (place: string): Loop => {
  const loop = loops.get(place) ?? {
    rounds: 0,
    alive: 0,
    polls: false,
    cancels: 0,
    bornAt: actedAt > 0 ? now() : undefined,
  }
  loops.set(place, loop)
  return loop
}

let running: Loop | undefined
const nextTask = new MessageChannel()
nextTask.port1.onmessage = () => {
  running = undefined
}

/** The loop whose code runs now. It stays so through the promises that this code resolves, until the next task. */
export const currentLoop = (): Loop | undefined => running

export const enter = (loop: Loop | undefined): void => {
  if (loop && !running) nextTask.port2.postMessage(0)
  running = loop
  if (isBackground(loop)) stirredAt = now()
}

let stirredAt = Number.NEGATIVE_INFINITY

/** Whether background work is running so often that it may be an animation. */
export const isStirring = (): boolean => now() - stirredAt < 200

let actedAt = Number.NEGATIVE_INFINITY

const ACTION_MS = 100
const WATCHDOG_CANCELS = 5

/** A timer that an action calls off is waiting for the typing to stop. One that the page keeps calling off is a watchdog. */
export const noteCancel = (loop: Loop): void => {
  const isAction = now() - actedAt < ACTION_MS
  loop.cancels = isAction ? 0 : loop.cancels + 1
  if (isAction) loop.rounds = 0
  else if (loop.cancels >= WATCHDOG_CANCELS) loop.rounds = Math.max(2, loop.rounds)
}

/** An action starts the count anew, but for the loops that go on through it. */
export const noteAction = (): void => {
  running = undefined
  actedAt = now()
  for (const [place, loop] of loops) {
    if (loop.alive === 0 && loop.bornAt !== undefined) loops.delete(place)
    else if (loop.alive === 0 || loop.rounds < 2) loop.rounds = 0
  }
}

/** Replaces a function with one that looks the same to the page. */
export const intercept = <Owner extends object, Key extends keyof Owner>(
  owner: Owner,
  key: Key,
  around: (call: (args?: ReadonlyArray<unknown>) => unknown, args: ReadonlyArray<unknown>, self: Owner) => unknown,
): void => {
  const original = owner[key]
  if (typeof original !== "function") return
  owner[key] = new Proxy(original, {
    apply: (target, self, args) => around((given = args) => Reflect.apply(target, self, given), args, self),
  })
}
