import { escapeRegExp, hasWords } from "../../../core/domain/Text.js"

/* From a part of a text to the pattern that finds its like in another: by the words on both sides of it. */

const WORD = String.raw`[\p{L}\p{M}\p{N}]+`
const NO_WORD = String.raw`[^\p{L}\p{M}\p{N}]*`
const ENCLOSES = /[\p{Ps}\p{Pe}\p{Pi}\p{Pf}"]/u

/** The ways to say what stands on one side, best first. `word` is the nearest one, and `gap` what parts it from the part. */
const anchors = (
  word: string,
  gap: string,
  isLasting: boolean,
  join: (word: string, gap: string) => string,
): ReadonlyArray<string> => {
  const byWord = isLasting ? [join(escapeRegExp(word), escapeRegExp(gap))] : []
  const byGap = gap.trim() === "" ? [] : [escapeRegExp(gap)]
  return ENCLOSES.test(gap) ? [...byGap, ...byWord] : [...byWord, ...byGap]
}

const outline = (text: string): string => text.split(/\S+/).join(String.raw`\S+`)

/** Where the part stands as whole words, or else where it stands at all. */
const indexIn = (text: string, part: string): number => {
  const index = text.search(new RegExp(`(?<![\\p{L}\\p{N}])${escapeRegExp(part)}(?![\\p{L}\\p{N}])`, "u"))
  return index < 0 ? text.indexOf(part) : index
}

/**
 * Undefined where the text does not have the part. `others` are the texts of the other rows, as many of which as
 * possible it should fit, and `values` are what was entered, which the next Run's text will not have.
 */
export const patternFor = (
  text: string,
  part: string,
  others: ReadonlyArray<string>,
  values: ReadonlyArray<string>,
): string | undefined => {
  const index = indexIn(text, part)
  if (index < 0) return undefined
  const [before, after] = [text.slice(0, index), text.slice(index + part.length)]
  const isLasting = (word: string): boolean => !/\p{N}/u.test(word) && !values.some((value) => hasWords(value, word))
  const [, left, leftGap = ""] = new RegExp(`(?<![\\p{L}\\p{M}\\p{N}])(${WORD})(${NO_WORD})$`, "u").exec(before) ?? []
  const [, rightGap = "", right] = new RegExp(`^(${NO_WORD})(${WORD})`, "u").exec(after) ?? []
  const starts = left
    ? [...anchors(left, leftGap, isLasting(left), (word, gap) => word + gap), `^${outline(before)}`]
    : [`^${escapeRegExp(before)}`]
  // "3 items" may be "1 item" tomorrow.
  const ends = right
    ? [
        ...anchors(right, rightGap, isLasting(right), (word, gap) => gap + word.replace(/(?<=...)s$/, "")),
        `${outline(after)}$`,
      ]
    : [`${escapeRegExp(after)}$`]
  const patterns = starts
    .flatMap((start) => ends.map((end) => `${start}(.+?)${end}`))
    .filter((pattern) => new RegExp(pattern).exec(text)?.[1] === part)
  const fits = patterns.map((pattern) => others.filter((other) => new RegExp(pattern).test(other)).length)
  return patterns[fits.indexOf(Math.max(...fits))]
}
