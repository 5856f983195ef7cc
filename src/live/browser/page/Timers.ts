import { enter, hold, intercept, isActing, isBackground, type Loop, loopAt, pending, type Work } from "./Work.js"

const MAX_AWAITED_DELAY_MS = 1000
const LATENESS_MS = 1000

interface Timer {
  readonly loop: Loop
  readonly work: Work | undefined
}

const watch = (
  set: "setTimeout" | "requestAnimationFrame",
  clears: ReadonlyArray<"clearTimeout" | "clearInterval" | "cancelAnimationFrame">,
): void => {
  const timers = new Map<unknown, Timer>()
  const end = (id: unknown): Timer | undefined => {
    const timer = timers.get(id)
    timers.delete(id)
    if (timer) timer.loop.alive--
    if (timer?.work) pending.delete(timer.work)
    return timer
  }
  intercept(window, set, (call, [handler, ...rest]) => {
    if (typeof handler !== "function") return call()
    const delay = Number(rest[0]) || 0
    const loop = loopAt(`${new Error().stack}`)
    const round = loop.rounds
    const id = call([
      function (this: unknown, ...args: ReadonlyArray<unknown>): unknown {
        end(id)
        if (loop.rounds === round) loop.rounds++
        enter(loop)
        return Reflect.apply(handler, this, args)
      },
      ...rest,
    ])
    const isAwaited = delay <= MAX_AWAITED_DELAY_MS && !isBackground(loop)
    loop.alive++
    timers.set(id, {
      loop,
      work: isAwaited ? hold("timer", set === "setTimeout" ? delay + LATENESS_MS : 100) : undefined,
    })
    return id
  })
  for (const clear of clears) {
    intercept(window, clear, (call, [id]) => {
      const loop = end(id)?.loop
      // A timer that is called off and set again is waiting for the typing to stop. That is no heartbeat.
      if (loop && loop.alive === 0 && isActing()) loop.rounds = 0
      return call()
    })
  }
}

export const watchTimers = (): void => {
  watch("setTimeout", ["clearTimeout", "clearInterval"])
  watch("requestAnimationFrame", ["cancelAnimationFrame"])
  // Nothing waits for an interval. It is followed only to know the requests that it starts.
  intercept(window, "setInterval", (call, [handler, ...rest]) => {
    if (typeof handler !== "function") return call()
    const loop: Loop = { rounds: 0, alive: 1 }
    return call([
      function (this: unknown, ...args: ReadonlyArray<unknown>): unknown {
        loop.rounds++
        enter(loop)
        return Reflect.apply(handler, this, args)
      },
      ...rest,
    ])
  })
}
