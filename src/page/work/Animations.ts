import { enter } from "./Cause.js"

/* An animation ends by the clock, but the page hears of that only with its next frame. On a busy machine that is much later. */

const unannounced = new Set<Animation>()

const note = (animations: ReadonlyArray<Animation>): void => {
  for (const animation of animations) {
    if (unannounced.has(animation) || animation.playState === "finished") continue
    unannounced.add(animation)
    for (const type of ["finish", "cancel"])
      animation.addEventListener(type, () => unannounced.delete(animation), { once: true })
  }
}

const willEnd = ({ playState, effect }: Animation): boolean =>
  playState === "finished" || (playState === "running" && Number.isFinite(effect?.getComputedTiming().endTime))

/** Whether the page has yet to hear of an animation's end. */
export const isAnimating = (): boolean => {
  note(document.getAnimations())
  return [...unannounced].some(willEnd)
}

export const watchAnimations = (): void => {
  for (const type of ["animationstart", "transitionrun"])
    addEventListener(type, ({ target }) => target instanceof Element && note(target.getAnimations()), true)
  for (const type of ["animationend", "transitionend"])
    addEventListener(type, () => enter({ links: [{ by: "animation" }] }), true)
}
