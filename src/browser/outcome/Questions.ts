import type { Setting } from "./Signs.js"
import { fits, patternOf, sentencesOf, type Vocabulary } from "./Wording.js"

/* A Run agrees to a dialog only where it asks what it asked while recording. "Delete it?" is not "Delete all 40?". */

/** A confirm or a prompt. */
export interface Question {
  readonly text: string
  /** The inputs, and what had been entered by then. */
  readonly values: ReadonlyArray<string>
}

const vocabularyOf = ({ values, locale }: Setting): Vocabulary => ({ values, locale, before: new Set() })

const sentencesIn = (question: string, { scrub }: Setting): ReadonlyArray<string> =>
  scrub(question).split("\n").flatMap(sentencesOf)

const wordingOf = (sentence: string, setting: Setting): string | undefined =>
  patternOf(sentence, vocabularyOf(setting), Number.POSITIVE_INFINITY)

/**
 * A Run has no blank for what a later op enters, so each question is kept as it read then. It is also kept as it reads at
 * the end, since what a person has typed may be heard of only after the dialog.
 */
export const learnQuestions = (
  questions: ReadonlyArray<Question>,
  setting: Setting,
): ReadonlyArray<string> | undefined => {
  const patterns = questions.flatMap(({ text, values }) =>
    sentencesIn(text, setting).flatMap((sentence) =>
      [setting, { ...setting, values }].flatMap((each) => wordingOf(sentence, each) ?? []),
    ),
  )
  return patterns.length > 0 ? [...new Set(patterns)] : undefined
}

export const isKnownQuestion = (question: string, asks: ReadonlyArray<string>, setting: Setting): boolean =>
  sentencesIn(question, setting).every(
    (sentence) =>
      wordingOf(sentence, setting) === undefined ||
      asks.some((pattern) => fits(pattern, sentence, vocabularyOf(setting))),
  )
