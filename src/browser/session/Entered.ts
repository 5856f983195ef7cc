import type { Frame } from "playwright-core"
import type { Text } from "../../core/domain/Secret.js"

/** What the user has given to the site. */
export class Entered {
  /** The inputs, and the texts that have been entered. No secret is among them. */
  readonly texts: Set<string>
  /** The frames whose controls are read again before a commit. */
  readonly frames = new Set<Frame>()
  readonly framesWithSecrets = new WeakSet<Frame>()
  private hasAny = false
  private round: { readonly name: string; readonly textsBefore: ReadonlyArray<string> } | undefined

  constructor(inputs: ReadonlyArray<string>) {
    this.texts = new Set(inputs)
  }

  note(value: Text): void {
    this.hasAny = true
    if (typeof value === "string") this.texts.add(value)
  }

  /** The texts of a loop's row or item, and what its round enters, count only during that round. */
  turnTo(name: string | undefined, own: ReadonlyArray<string> = []): void {
    if (name !== this.round?.name) {
      const textsBefore = this.round?.textsBefore ?? [...this.texts]
      this.round = name === undefined ? undefined : { name, textsBefore }
      this.texts.clear()
      for (const text of textsBefore) this.texts.add(text)
    }
    if (this.round) for (const text of own) this.texts.add(text)
  }

  get textsOfRound(): ReadonlyArray<string> | undefined {
    return this.round && [...this.texts]
  }

  get isEmpty(): boolean {
    return !this.hasAny
  }
}
