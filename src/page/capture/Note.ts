import { flushChanges, onChange } from "./Changes.js"
import { after, DOCUMENT, send } from "./Link.js"
import type { Gesture } from "./Protocol.js"

/** How long after a gesture a change of the page counts as the answer to it. */
const ANSWER_MS = 1000

let count = 0

/** A gesture that has been reported, at once. What it turns out to be is reported after it. */
export class Note {
  /** The last one, until the person turns to the toolbar. */
  static latest: Note | undefined
  static onNew: ((note: Note) => void) | undefined
  private readonly id = `${DOCUMENT} ${count++}`
  private awaited = 0
  private isRetracted = false

  constructor(
    public gesture: Gesture,
    readonly element: Element | undefined,
  ) {
    flushChanges()
    Note.latest = this
    this.amend(gesture)
    Note.onNew?.(this)
  }

  amend(gesture: Gesture): void {
    this.gesture = { isHeeded: this.gesture.isHeeded, partOf: this.gesture.partOf, ...gesture }
    if (!this.isRetracted) send({ kind: "gesture", id: this.id, gesture: this.gesture })
  }

  retract(): void {
    this.isRetracted = true
    send({ kind: "gesture", id: this.id, gesture: undefined })
  }

  heed(): void {
    if (!this.gesture.isHeeded) this.amend({ ...this.gesture, isHeeded: true })
  }

  awaitAnswer(ms: number = ANSWER_MS): this {
    this.awaited++
    after(ms, () => this.awaited--)
    return this
  }

  static watch(): void {
    onChange(() => Note.latest?.awaited && Note.latest.heed())
  }
}
