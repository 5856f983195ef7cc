import { originOf } from "../../domain/Address.js"
import { type Confirmation, HERE } from "../../domain/Proof.js"
import type { Shown } from "../../page/Protocol.js"
import type { Answer } from "./Answers.js"
import { type Context, isSameKey, pageRouteOf } from "./Keys.js"
import { fits, patternOf, saysDone, saysFailed, sentencesOf, type Vocabulary } from "./Wording.js"

/* The least that tells a commit's success from its failure: what showed, and where the page landed. */

const MOST_SIGNS = 5
/** Among more new texts than this, a plain one with a word such as "added" is more likely part of the page than its news. */
const FEW_TEXTS = 12
const MAX_TEXT_LENGTH = 600

export interface Setting extends Context {
  readonly locale: string
}

const vocabularyOf = ({ before }: Answer, { values, locale }: Setting): Vocabulary => ({ values, before, locale })

const isWorded = ({ as, text }: Shown): boolean => as !== "data" && text.length <= MAX_TEXT_LENGTH

/** What is new and stays. */
const newsOf = ({ standing, before }: Answer): ReadonlyArray<Shown> =>
  standing.filter((shown) => isWorded(shown) && !before.has(shown.text))

/** The new texts that speak of a failure. In a whole new page, only its messages and headings can. */
export const complaintsIn = (answer: Answer, { values }: Pick<Setting, "values">): ReadonlyArray<Shown> => {
  const all = answer.appeared.filter(isWorded)
  return all.filter(({ as, text }) => (as !== "text" || all.length <= FEW_TEXTS) && saysFailed(text, values))
}

/** The site's own words about what happened, for a message. */
export const wordsOf = (answer: Answer, setting: Setting): ReadonlyArray<string> => {
  const all = answer.appeared.filter(isWorded)
  const telling = all.filter((shown) => shown.as === "message" || complaintsIn(answer, setting).includes(shown))
  return (telling.length > 0 ? telling : all).slice(0, 3).map(({ text }) => text)
}

const landingOf = ({ from, landed }: Answer, setting: Setting): string | undefined => {
  if (landed === undefined) return undefined
  // By the end of a recording, the active page may be another site's.
  const there = { ...setting, origin: originOf(landed) }
  const [before, after] = [from === undefined ? "" : pageRouteOf(from, there), pageRouteOf(landed, there)]
  if (before === after) return HERE
  // What it shares with the form's address, such as the name of a project, is not what tells.
  const parts = before.split("/")
  return after
    .split("/")
    .map((part, index, all) =>
      index > 0 && index < all.length - 1 && part !== "" && part === parts[index] ? "*" : part,
    )
    .join("/")
}

interface Candidate extends Shown {
  readonly pattern: string
}

export interface Lesson {
  /** What the ops have read, which will be something else tomorrow. */
  readonly outputs: ReadonlyArray<string>
  /** The op only enters a value, so what the page then offers is data. */
  readonly isEntry: boolean
}

const candidatesIn = (texts: ReadonlyArray<Shown>, answer: Answer, setting: Setting): ReadonlyArray<Candidate> =>
  texts.flatMap((shown) =>
    sentencesOf(shown.text).flatMap((sentence) => {
      const pattern = patternOf(setting.scrub(sentence), vocabularyOf(answer, setting))
      return pattern === undefined ? [] : { ...shown, pattern }
    }),
  )

/** The last text to say that the thing was done: a message before a heading, and that before any other. */
export const plainSign = (answer: Answer, setting: Setting): string | undefined => {
  const all = answer.appeared.filter(isWorded)
  const done = candidatesIn(all, answer, setting).filter(
    ({ pattern, text }) => saysDone(pattern) && !saysFailed(text, setting.values),
  )
  const ranks = all.length <= FEW_TEXTS ? ["message", "heading", "text"] : ["message", "heading"]
  const [best] = ranks.flatMap((rank) => {
    const own = done.filter(({ as }) => as === rank)
    // Of a text's several sentences, the first is the least likely to vary.
    const last = rank === "message" ? own.at(-1) : own[0]
    return own.find(({ text }) => text === last?.text) ?? []
  })
  return best?.pattern
}

export const learnSigns = (
  answer: Answer,
  setting: Setting,
  { outputs, isEntry }: Lesson,
): Omit<Confirmation, "writes"> => {
  const isNoisy = answer.invalid.length > 0 || complaintsIn(answer, setting).length > 0 || undefined
  const plain = plainSign(answer, setting)
  if (plain !== undefined) return { shows: [plain], isNoisy }
  const withOutputs = { ...setting, values: [...setting.values, ...outputs] }
  const lasting = new Set(candidatesIn(newsOf(answer), answer, withOutputs).map(({ pattern }) => pattern))
  const all = isEntry ? [] : candidatesIn(newsOf(answer), answer, setting).filter(({ pattern }) => lasting.has(pattern))
  const messages = all.filter(({ as }) => as === "message")
  const ranked =
    messages.length > 0
      ? messages
      : [...all.filter(({ as }) => as === "heading"), ...all.filter(({ as }) => as === "text")]
  const shows = [...new Set(ranked.map(({ pattern }) => pattern))].slice(0, MOST_SIGNS)
  return { shows, at: landingOf(answer, setting), isNoisy }
}

export interface Comparison {
  /** The text that says in words that it was done has come. Nothing else on the page then counts. */
  readonly isSaid: boolean
  /** How the answer differs from the recorded one. */
  readonly difference?: string | undefined
}

export const compareSigns = ({ shows, at, isNoisy }: Confirmation, answer: Answer, setting: Setting): Comparison => {
  const vocabulary = vocabularyOf(answer, setting)
  const isIn = (texts: ReadonlyArray<Shown>, pattern: string): boolean =>
    texts.some(
      ({ text }) =>
        text.length <= MAX_TEXT_LENGTH &&
        sentencesOf(text).some((sentence) => fits(pattern, setting.scrub(sentence), vocabulary)) &&
        (isNoisy || !saysFailed(text, setting.values)),
    )
  const fresh = shows.filter((pattern) => isIn(answer.appeared, pattern))
  // The message of the commit before this one may still be there.
  const missing = shows.filter((pattern) => !fresh.includes(pattern) && !isIn(answer.standing, pattern))
  const landed = landingOf(answer, setting)
  const isSaid = at === undefined && fresh.length > 0
  if (shows.length > 0 && missing.length >= shows.length / 2)
    return { isSaid, difference: `${missing.map((pattern) => `"${pattern}"`).join(" and ")} did not show` }
  const isThere =
    at === undefined ||
    landed === undefined ||
    at === landed ||
    (at !== HERE && isSameKey(at, pageRouteOf(answer.landed ?? "", setting)))
  if (!isThere)
    return {
      isSaid,
      difference: `the page ${landed === HERE ? "stayed at" : "went to"} ${answer.landed?.replace(/[?#].*/, "")}, and did not ${at === HERE ? "stay" : `go to ${at}`}`,
    }
  const hasNewMessage = fresh.length === 0 && answer.isSameDocument && newsOf(answer).some(({ as }) => as === "message")
  return { isSaid, difference: hasNewMessage ? "the page showed a message that it did not show then" : undefined }
}
