import { currentCause, enter, extend, latest } from "./Cause.js"
import { clockOf, doubt, isKnownClock, noteEndless } from "./Clocks.js"
import { intercept, now } from "./Intercept.js"
import { isBackground, isJob, type Loop, loopAt, noteCancel } from "./Loops.js"
import { hold } from "./Pending.js"

/** A timer up to this long is part of what set it. A longer one is waited for where there is a reason. */
const SHORT_MS = 1000
const LATENESS_MS = 1000
const FRAME_MS = 100
/** A timer that is called off this soon after an action is called off by it. */
const ACTION_MS = 100
/** Nothing that a person is meant to see is taken away sooner. */
const GLANCE_MS = 200

type Setter = "setTimeout" | "setInterval" | "requestAnimationFrame"

interface Timer {
  readonly loop: Loop
  readonly end: (() => void) | undefined
}

/** An interval is background work, unless an action set it: then its first tick may be a debounce, and the others a job's poll. */
const isAwaited = (setter: Setter, loop: Loop): boolean =>
  setter === "setInterval" ? loop.bornAt !== undefined && (loop.rounds === 0 || isJob(loop)) : !isBackground(loop)

const watch = (
  setters: ReadonlyArray<Setter>,
  clearers: ReadonlyArray<"clearTimeout" | "clearInterval" | "cancelAnimationFrame">,
  glance: () => void,
): void => {
  const timers = new Map<unknown, Timer>()
  const end = (id: unknown): Loop | undefined => {
    const timer = timers.get(id)
    timers.delete(id)
    if (timer) timer.loop.alive--
    timer?.end?.()
    return timer?.loop
  }
  for (const setter of setters) {
    intercept(window, setter, (call, [handler, ...rest]) => {
      if (typeof handler !== "function") return call()
      const delay = Number(rest[0]) || 0
      const stack = `${new Error().stack}`
      const loop = loopAt(stack, latest.action > 0)
      const parent = currentCause()
      const mayBeClock = setter === "setTimeout" && delay <= SHORT_MS && parent.actedAt === undefined
      const clock = mayBeClock ? clockOf(handler, stack, delay, parent.clock) : undefined
      if (clock !== parent.clock) doubt(parent.clock)
      if (isBackground(loop)) noteEndless(clock)
      let round = loop.rounds
      let isShort = false
      const arm = (): void => {
        const lifetime = setter === "requestAnimationFrame" ? FRAME_MS : delay + LATENESS_MS
        round = loop.rounds
        loop.alive++
        isShort = delay <= SHORT_MS && isAwaited(setter, loop)
        const isLater = !isShort && (setter === "setInterval" ? round === 0 : !isBackground(loop))
        const isHeld = (isShort || isLater) && !(mayBeClock && isKnownClock(stack, delay))
        timers.set(id, { loop, end: isHeld ? hold(isShort ? "timer" : "later", lifetime, delay) : undefined })
      }
      const id = call([
        function (this: unknown, ...args: ReadonlyArray<unknown>): unknown {
          if (loop.rounds === round) loop.rounds++
          if (delay >= GLANCE_MS) glance()
          enter({
            ...extend(parent, isShort && round < 2 ? undefined : { by: "timer" }),
            loop,
            clock,
            onEffect: parent.onEffect,
          })
          try {
            return Reflect.apply(handler, this, args)
          } finally {
            if (end(id) && setter === "setInterval") arm()
          }
        },
        ...rest,
      ])
      arm()
      return id
    })
  }
  for (const clearer of clearers) {
    intercept(window, clearer, (call, [id]) => {
      const loop = end(id)
      if (loop?.alive === 0 && loop !== currentCause().loop) noteCancel(loop, now() - latest.action < ACTION_MS)
      return call()
    })
  }
}

/** `glance` is called just before a timer that might take a message away. */
export const watchTimers = (glance: () => void): void => {
  watch(["setTimeout", "setInterval"], ["clearTimeout", "clearInterval"], glance)
  watch(["requestAnimationFrame"], ["cancelAnimationFrame"], glance)
}
