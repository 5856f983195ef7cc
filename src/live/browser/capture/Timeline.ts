import { originOf } from "../../../domain/Address.js"
import type { Observer } from "../Observer.js"
import type { Gesture, Sighting } from "../page/capture/Protocol.js"
import { type Deed, doubtOf, isText, type Step, type TextStep } from "./Step.js"
import { tidy } from "./Tidy.js"

export interface Place {
  readonly document?: string
  readonly origin?: string
}

/** All that the person has done, in order. */
export class Timeline {
  /** By the document in each. */
  readonly frames = new Map<string, { readonly on: Sighting; readonly document: string }>()
  /** With those that were undone or corrected, since a password among them is still one. */
  readonly typed: Array<TextStep> = []
  readonly promptedPasswords: Array<string> = []
  private steps: Array<Step> = []
  private readonly byId = new Map<string, Step>()

  constructor(private readonly observer: Observer) {}

  add(deed: Deed, { document, origin = deed.op === "navigate" ? originOf(deed.url) : undefined }: Place = {}): Step {
    // A request that comes while a value is being read is still the last action's.
    const numbers = deed.op === "extract" ? [] : [++this.observer.action]
    const step: Step = { deed, numbers, at: Date.now(), document, origin }
    this.steps.push(step)
    if (isText(step)) this.typed.push(step)
    return step
  }

  has(id: string): boolean {
    return this.byId.has(id)
  }

  note(id: string, gesture: Gesture | undefined, place: Place): void {
    const known = this.byId.get(id)
    if (gesture && known) known.deed = gesture
    else if (gesture) this.byId.set(id, this.add(gesture, place))
    else if (known) {
      this.steps = this.steps.filter((step) => step !== known)
      const { latest } = this
      if (latest) latest.numbers = [...latest.numbers, ...known.numbers]
    }
  }

  /** The step that what happens now is put down to. */
  get latest(): Step | undefined {
    return this.steps.findLast(({ deed }) => deed.op !== "extract")
  }

  /** That, but for a step which only went into a field or out of one. */
  get cause(): Step | undefined {
    return this.steps.findLast((step) => step.deed.op !== "extract" && (doubtOf(step) ?? "idle") === "idle")
  }

  get tidied(): ReadonlyArray<Step> {
    return tidy(this.steps, this.observer.commits)
  }

  /** Takes back the last op. The first one opens the page, and stays. */
  undo(): void {
    const { length } = this.tidied
    while (length > 1 && this.tidied.length >= length) this.steps.pop()
    this.observer.action++
  }
}
