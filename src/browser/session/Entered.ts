import type { Frame } from "playwright-core"
import type { Text } from "../../core/domain/Secret.js"

/** What the user has given to the site. */
export class Entered {
  /** The inputs, and the texts that have been entered. No secret is among them. */
  readonly texts: Set<string>
  /** The frames whose controls are read again before a commit. */
  readonly frames = new Set<Frame>()
  private hasAny = false

  constructor(inputs: ReadonlyArray<string>) {
    this.texts = new Set(inputs)
  }

  note(value: Text): void {
    this.hasAny = true
    if (typeof value === "string") this.texts.add(value)
  }

  get isEmpty(): boolean {
    return !this.hasAny
  }
}
