import {
  currentLoop,
  enter,
  hold,
  intercept,
  isBackground,
  isJob,
  type Loop,
  loopAt,
  noteCancel,
  pending,
  type Work,
} from "./Work.js"

const MAX_AWAITED_DELAY_MS = 1000
const LATENESS_MS = 1000
const FRAME_MS = 100

type Setter = "setTimeout" | "setInterval" | "requestAnimationFrame"

interface Timer {
  readonly loop: Loop
  readonly work: Work | undefined
}

/** An interval is background work, unless an action set it: then its first tick may be a debounce, and the others a job's poll. */
const isAwaited = (setter: Setter, loop: Loop): boolean =>
  setter === "setInterval" ? loop.bornAt !== undefined && (loop.rounds === 0 || isJob(loop)) : !isBackground(loop)

const watch = (
  setters: ReadonlyArray<Setter>,
  clearers: ReadonlyArray<"clearTimeout" | "clearInterval" | "cancelAnimationFrame">,
): void => {
  const timers = new Map<unknown, Timer>()
  const end = (id: unknown): Loop | undefined => {
    const timer = timers.get(id)
    timers.delete(id)
    if (timer) timer.loop.alive--
    if (timer?.work) pending.delete(timer.work)
    return timer?.loop
  }
  for (const setter of setters) {
    intercept(window, setter, (call, [handler, ...rest]) => {
      if (typeof handler !== "function") return call()
      const delay = Number(rest[0]) || 0
      const loop = loopAt(`${new Error().stack}`)
      let round = loop.rounds
      const arm = (): void => {
        const lifetime = setter === "requestAnimationFrame" ? FRAME_MS : delay + LATENESS_MS
        round = loop.rounds
        loop.alive++
        timers.set(id, {
          loop,
          work: delay <= MAX_AWAITED_DELAY_MS && isAwaited(setter, loop) ? hold("timer", lifetime) : undefined,
        })
      }
      const id = call([
        function (this: unknown, ...args: ReadonlyArray<unknown>): unknown {
          if (loop.rounds === round) loop.rounds++
          enter(loop)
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
      if (loop?.alive === 0 && loop !== currentLoop()) noteCancel(loop)
      return call()
    })
  }
}

export const watchTimers = (): void => {
  watch(["setTimeout", "setInterval"], ["clearTimeout", "clearInterval"])
  watch(["requestAnimationFrame"], ["cancelAnimationFrame"])
}
