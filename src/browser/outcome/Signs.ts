import { HERE, originOf } from "../../core/domain/Address.js"
import type { Confirmation } from "../../core/domain/Proof.js"
import { hasWords, words } from "../../core/domain/Text.js"
import type { Shown } from "../../page/Protocol.js"
import type { Answer } from "./Answers.js"
import { type Context, isSameKey, pageRouteOf } from "./Keys.js"
import {
  fits,
  onlyThanks,
  patternOf,
  saysDone,
  saysFailed,
  sentencesOf,
  type Vocabulary,
  withoutValues,
} from "./Wording.js"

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

const stands = ({ standing }: Answer, { text }: Shown): boolean => standing.some((other) => other.text === text)

const preferring = <A>(items: ReadonlyArray<A>, isBetter: (item: A) => boolean): ReadonlyArray<A> =>
  items.some(isBetter) ? items.filter(isBetter) : items

/** What is new and stays. */
const newsOf = ({ standing, before }: Answer): ReadonlyArray<Shown> =>
  standing.filter((shown) => isWorded(shown) && !before.has(shown.text))

/** The sentences of a text that speak of a failure, but for those that came with a success while recording. */
const failuresIn = (
  text: string,
  answer: Answer,
  setting: Setting,
  noise: ReadonlyArray<string> = [],
): ReadonlyArray<string> =>
  (saysFailed(text, setting.values) ? sentencesOf(setting.scrub(text)) : []).filter(
    (sentence) =>
      saysFailed(sentence, setting.values) &&
      !noise.some((pattern) => fits(pattern, sentence, vocabularyOf(answer, setting))),
  )

/** The new texts that speak of a failure. In a whole new page, only its messages and headings can. */
export const complaintsIn = (answer: Answer, setting: Setting, noise?: ReadonlyArray<string>): ReadonlyArray<Shown> => {
  const all = answer.appeared.filter(isWorded)
  return all.filter(
    ({ as, text }) => (as !== "text" || all.length <= FEW_TEXTS) && failuresIn(text, answer, setting, noise).length > 0,
  )
}

const learnNoise = (answer: Answer, setting: Setting): Pick<Confirmation, "noise" | "marksInvalid"> => {
  const patterns = complaintsIn(answer, setting)
    .flatMap(({ text }) => failuresIn(text, answer, setting))
    .flatMap((sentence) => patternOf(sentence, vocabularyOf(answer, setting), Number.POSITIVE_INFINITY) ?? [])
  return {
    noise: patterns.length > 0 ? [...new Set(patterns)].sort() : undefined,
    marksInvalid: answer.invalid.length > 0 || undefined,
  }
}

/** The site's own words about what happened, for a message. */
export const wordsOf = (answer: Answer, setting: Setting): ReadonlyArray<string> => {
  const all = answer.appeared.filter(isWorded)
  const complaints = complaintsIn(answer, setting)
  const telling = preferring(all, (shown) => shown.as === "message" || complaints.includes(shown))
  return telling.slice(0, 3).map(({ text }) => text)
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

/** The text that says best that the thing was done: a message before a heading, and that before any other. */
export const plainSign = (answer: Answer, setting: Setting): Candidate | undefined => {
  const all = answer.appeared.filter(isWorded)
  const ranks = all.length <= FEW_TEXTS ? ["message", "heading", "text"] : ["message", "heading"]
  const done = candidatesIn(all, answer, setting).filter(
    ({ as, pattern, text }) => ranks.includes(as) && saysDone(pattern) && !saysFailed(text, setting.values),
  )
  // A site also thanks those whom it puts on a waiting list.
  const telling = preferring(done, ({ pattern }) => !onlyThanks(pattern))
  const [best] = ranks.flatMap((rank) => {
    const own = preferring(
      telling.filter(({ as }) => as === rank),
      (shown) => stands(answer, shown),
    )
    // Of a text's several sentences, the first is the least likely to vary.
    const last = rank === "message" ? own.at(-1) : own[0]
    return own.find(({ text }) => text === last?.text) ?? []
  })
  return best
}

const namesEntry = (answer: Answer, { values }: Setting): boolean =>
  newsOf(answer).some(
    ({ as, text }) => as === "heading" && values.some((value) => value.length > 2 && hasWords(text, value)),
  )

const removesEntry = ({ before, standing }: Answer, { values }: Setting): boolean =>
  values.some((value) =>
    [...before].some((text) => hasWords(text, value) && !standing.some((shown) => shown.text === text)),
  )

export const learnSigns = (
  answer: Answer,
  setting: Setting,
  { outputs, isEntry }: Lesson,
): Omit<Confirmation, "writes"> => {
  const noise = learnNoise(answer, setting)
  const plain = plainSign(answer, setting)
  if (plain) return { shows: [plain.pattern], ...noise, stays: stands(answer, plain) || undefined }
  const at = landingOf(answer, setting)
  const isQuiet = !answer.appeared.some(({ as }) => as === "message") || undefined
  const closes = (at === HERE && !isEntry && answer.hasClosed) || undefined
  // All else on a record's own page, and the end of its address, is that record's data.
  if (isQuiet && at !== HERE && namesEntry(answer, setting))
    return { shows: [], at: at?.replace(/(?<=[^/]\/)[^/]+(?=\/?$)/, "*"), ...noise, isQuiet, namesEntry: true }
  const withOutputs = { ...setting, values: [...setting.values, ...outputs] }
  const lasting = new Set(candidatesIn(newsOf(answer), answer, withOutputs).map(({ pattern }) => pattern))
  const all = isEntry ? [] : candidatesIn(newsOf(answer), answer, setting).filter(({ pattern }) => lasting.has(pattern))
  const ranked = preferring(all, ({ as }) => as === "message").toSorted(
    (a, b) => Number(b.as === "heading") - Number(a.as === "heading"),
  )
  const shows = [...new Set(ranked.map(({ pattern }) => pattern))].slice(0, MOST_SIGNS)
  const removes = (shows.length === 0 && at === HERE && !isEntry && removesEntry(answer, setting)) || undefined
  return { shows, at, ...noise, isQuiet, closes, removes }
}

interface Comparison {
  /** The text that says in words that it was done has come. Nothing else on the page then counts. */
  readonly isSaid: boolean
  /** How the answer differs from the recorded one. */
  readonly difference?: string | undefined
}

/** A page may say "Saved" before it knows, and put something else there once it does. */
export const isTakenBack = (answer: Answer, sign: Shown, setting: Setting, stays: boolean | undefined): boolean =>
  !stands(answer, sign) &&
  answer.appeared
    .slice(answer.appeared.findIndex(({ text }) => text === sign.text) + 1)
    .some((later) => isWorded(later) && stands(answer, later) && (stays || saysFailed(later.text, setting.values)))

/** The same, where the page says it as it sends, so that recording has not seen it as an answer. */
const isRolledBack = (answer: Answer, setting: Setting): boolean => {
  const saysSo = (text: string): boolean => saysDone(words(withoutValues(text, setting.values)).join(" "))
  const gone = [...answer.before].filter((text) => !stands(answer, { text, as: "text" }))
  const news = newsOf(answer)
  return answer.isSameDocument && gone.some(saysSo) && news.length > 0 && !news.some(({ text }) => saysSo(text))
}

const compareLanding = (at: string | undefined, answer: Answer, setting: Setting): string | undefined => {
  const landed = landingOf(answer, setting)
  if (at === undefined || landed === undefined || at === landed) return undefined
  if (at !== HERE && landed !== HERE && isSameKey(at, pageRouteOf(answer.landed ?? "", setting))) return undefined
  return `the page ${landed === HERE ? "stayed at" : "went to"} ${answer.landed?.replace(/[?#].*/, "")}, and did not ${at === HERE ? "stay" : `go to ${at}`}`
}

export const compareSigns = (confirmation: Confirmation, answer: Answer, setting: Setting): Comparison => {
  const { shows, at, noise, stays, isQuiet, closes } = confirmation
  const vocabulary = vocabularyOf(answer, setting)
  const lastIn = (texts: ReadonlyArray<Shown>, pattern: string): Shown | undefined =>
    texts.findLast(
      ({ text }) =>
        text.length <= MAX_TEXT_LENGTH &&
        sentencesOf(text).some((sentence) => fits(pattern, setting.scrub(sentence), vocabulary)) &&
        failuresIn(text, answer, setting, noise && [...noise, pattern]).length === 0,
    )
  const differs = (difference: string | undefined): Comparison => ({ isSaid: false, difference })
  const said = at === undefined && shows[0] !== undefined ? lastIn(answer.appeared, shows[0]) : undefined
  if (said)
    return isTakenBack(answer, said, setting, stays)
      ? differs(`"${shows[0]}" showed, and was taken back`)
      : { isSaid: true }
  // The message of the commit before this one may still be there.
  const missing = shows.filter((pattern) => !lastIn([...answer.appeared, ...answer.standing], pattern))
  if (shows.length > 0 && missing.length >= shows.length / 2)
    return differs(`${missing.map((pattern) => `"${pattern}"`).join(" and ")} did not show`)
  if (shows.length === 0 && isRolledBack(answer, setting))
    return differs("the page said that it was done, and took that back")
  if (closes && !answer.hasClosed) return differs("the form is still as it was")
  if (confirmation.removes && !removesEntry(answer, setting)) return differs("what the input names is still there")
  if (confirmation.namesEntry && !namesEntry(answer, setting)) return differs("no heading has what was entered")
  const isOldSign = at === undefined && shows.length > 0
  const hasNewMessage =
    (isQuiet || isOldSign) && newsOf(answer).some(({ as, text }) => as === "message" && /\p{L}/u.test(text))
  return differs(
    compareLanding(at, answer, setting) ??
      (hasNewMessage ? "the page showed a message that it did not show then" : undefined),
  )
}
