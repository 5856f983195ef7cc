import type { Setting } from "./Signs.js"
import { fits, patternOf, sentencesOf, type Vocabulary } from "./Wording.js"

/* A Run agrees to a dialog only where it asks what it asked while recording. "Delete it?" is not "Delete all 40?". */

const vocabularyOf = ({ values, locale }: Setting): Vocabulary => ({ values, locale, before: new Set() })

const sentencesIn = (question: string, { scrub }: Setting): ReadonlyArray<string> =>
  scrub(question).split("\n").flatMap(sentencesOf)

const wordingOf = (sentence: string, setting: Setting): string | undefined =>
  patternOf(sentence, vocabularyOf(setting), Number.POSITIVE_INFINITY)

export const learnQuestions = (
  questions: ReadonlyArray<string>,
  setting: Setting,
): ReadonlyArray<string> | undefined => {
  const patterns = questions
    .flatMap((question) => sentencesIn(question, setting))
    .flatMap((sentence) => wordingOf(sentence, setting) ?? [])
  return patterns.length > 0 ? [...new Set(patterns)] : undefined
}

export const isKnownQuestion = (question: string, asks: ReadonlyArray<string>, setting: Setting): boolean =>
  sentencesIn(question, setting).every(
    (sentence) =>
      wordingOf(sentence, setting) === undefined ||
      asks.some((pattern) => fits(pattern, sentence, vocabularyOf(setting))),
  )
