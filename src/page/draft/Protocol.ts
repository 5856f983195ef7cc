import type { Reading } from "../../core/capability/Browser.js"
import type { Target } from "../../core/domain/Target.js"

/** The key of the outliner on `window`, for `Symbol.for`. */
export const OUTLINER = "browserflow.draft"

/** One thing on a page. Its texts are whole, since a secret must be scrubbed before they are cut. */
export interface Line {
  /** An option of a `<select>` has none. */
  readonly ref?: number | undefined
  readonly depth: number
  readonly role: string
  readonly name: string
  /** What a field holds. */
  readonly value?: string | undefined
  /** Such as `checked` or `disabled`. */
  readonly states: ReadonlyArray<string>
  /** The lower, the sooner it is shown where not all can be. */
  readonly rank: number
}

export interface Outlined {
  readonly lines: ReadonlyArray<Line>
  /** The first number that is no ref yet. */
  readonly nextRef: number
}

/** What a ref's target is wanted for. */
export interface Purpose {
  /** An op's name, or else `rows` for a list's `each`, `field`, `turn` or `frame`. */
  readonly use: string
  readonly reads?: Reading | undefined
  /** The rows of the list that the target belongs to, as a field or in its `do`. */
  readonly each?: Target | undefined
}
