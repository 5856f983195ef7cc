import type { Ledger } from "../../browser/outcome/Ledger.js"
import { originOf } from "../../core/domain/Address.js"
import type { Gesture, Sighting } from "../../page/capture/Protocol.js"
import { type Deed, isText, type Place, type Step, type TextStep } from "./Step.js"
import { tidy } from "./Tidy.js"

const isAside = ({ deed }: Step): boolean =>
  "doubt" in deed && deed.doubt !== undefined && (deed.doubt !== "idle" || (deed.op === "press" && !deed.isHeeded))

const enteredBy = ({ deed }: Step): ReadonlyArray<string> =>
  deed.op === "text"
    ? [deed.value]
    : deed.op === "select"
      ? deed.options.flatMap(({ label, value }) => [label, value])
      : []

/** All that the person has done, in order. */
export class Timeline {
  /** By the document in each. */
  readonly frames = new Map<string, { readonly on: Sighting; readonly document: string }>()
  /** With those that were undone or corrected, since a password among them is still one. */
  readonly typed: Array<TextStep> = []
  readonly promptedPasswords: Array<string> = []
  private steps: Array<Step> = []
  private readonly byId = new Map<string, Step>()

  private readonly inputs: ReadonlyArray<string>

  constructor(private readonly ledger: Ledger) {
    this.inputs = [...ledger.entered]
  }

  add(deed: Deed, place: Place): Step {
    const origin = deed.op === "navigate" ? originOf(deed.url) : place.origin
    // A request that comes while a value is being read is still the last action's.
    const numbers = deed.op === "extract" ? [] : [++this.ledger.action]
    const step: Step = { ...place, deed, numbers, at: Date.now(), origin }
    this.steps.push(step)
    if (isText(step)) this.typed.push(step)
    return step
  }

  note(id: string, gesture: Gesture | undefined, place: () => Place): void {
    const known = this.byId.get(id)
    if (gesture && known) known.deed = gesture
    else if (gesture) this.byId.set(id, this.add(gesture, place()))
    else if (known) {
      this.steps = this.steps.filter((step) => step !== known)
      const { latest } = this
      if (latest) latest.numbers = [...latest.numbers, ...known.numbers]
    }
    // Anew each time, since a text is reported again with every key.
    this.ledger.entered.clear()
    for (const text of [...this.inputs, ...this.steps.flatMap(enteredBy)]) this.ledger.entered.add(text)
  }

  /** The step that what happens now is put down to. */
  get latest(): Step | undefined {
    return this.steps.findLast(({ deed }) => deed.op !== "extract")
  }

  /** That, but for a step which only went into a field or out of one, or a key that the page took no notice of. */
  get cause(): Step | undefined {
    return this.steps.findLast((step) => !/^(extract|close)$/.test(step.deed.op) && !isAside(step))
  }

  get tidied(): ReadonlyArray<Step> {
    return tidy(this.steps, this.ledger.commits)
  }

  /** Takes back the last op. The first one opens the page, and stays. */
  undo(): void {
    const { length } = this.tidied
    while (length > 1 && this.tidied.length >= length) this.steps.pop()
    this.ledger.action++
  }
}
