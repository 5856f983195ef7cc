/* Keeps what an open page costs in bounds, however many Runs there are. */

/** How long one answer goes on reading Journals. It then says that it is partial, and the page asks again at once. */
const PATIENCE_MS = 250

/** Tells whether there is time to read one more Journal. */
export type Patience = () => boolean

/** Its time runs from the first Journal, so every answer gets further than the last. */
export const patience = (): Patience => {
  let deadline: number | undefined
  return () => {
    deadline ??= performance.now() + PATIENCE_MS
    return performance.now() < deadline
  }
}

/** Work that is asked for again and again rests three times as long as it took, but no longer than `most` ms. */
export class Rest {
  private until = 0

  constructor(private readonly most: number) {}

  get isOver(): boolean {
    return performance.now() >= this.until
  }

  after(began: number): void {
    const now = performance.now()
    this.until = now + Math.min(this.most, 3 * (now - began))
  }
}
