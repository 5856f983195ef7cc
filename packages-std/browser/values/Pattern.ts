import { Diagnostic } from "browserflow"
import { withinTimeLimit } from "browserflow/pack"
import { exec, type Matcher } from "./Cell.js"

const MOST_UNWATCHED_TRIES = 1e7

/** An upper bound on the ways in which a pattern can be tried on a text. A repeated group has none. */
const triesOf = (pattern: string, length: number): number => {
  if (/\)[*+{]/.test(pattern)) return Number.POSITIVE_INFINITY
  const count = (signs: RegExp): number => pattern.match(signs)?.length ?? 0
  return (length + 1) ** (count(/[*+{]/g) + 1) * 2 ** count(/[?|]/g)
}

/**
 * A pattern is a user's code on a site's text, so it gets a time limit. That starts a thread, which is too slow for each
 * cell of a long list, so a match that cannot run away goes without.
 */
export const matchOf: Matcher = (pattern, text) => {
  const match = (): ReturnType<Matcher> => exec(pattern, text)
  if (triesOf(pattern, text.length) <= MOST_UNWATCHED_TRIES) return match()
  return withinTimeLimit(
    match,
    () =>
      new Diagnostic({
        code: "tool.browser.extract_invalid",
        message: `the pattern ${pattern} ran too long, and was stopped.`,
        hint: "Avoid a repeat inside a repeat, such as (a+)+.",
      }),
  )
}
