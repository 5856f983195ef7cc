import { escapeRegExp, uncounted } from "../../core/domain/Text.js"

/* A text of the site's with blanks for what varies, so that it can be known again in the next Run. */

export const BLANK = "…"
const MARK = "\uf8f2"
const MAX_WORDS = 24

/** Recording prefers a text with one of these. A Run then looks for that text, and not for the word. */
const DONE =
  /^(thanks?|success\w*|saved|placed|created|added|sent|done|confirmed|accepted|approved|updated|changed|deleted|removed|booked|received|completed?|submitted|published|paid|registered|recorded|stored|cancell?ed|renewed|danke?|erfolgreich|gespeichert|erstellt|gesendet|gelöscht|merci|succès|enregistrée?|envoyée?|gracias|éxito|guardad[oa]|enviad[oa]|grazie|salvat[oa]|obrigado|sucesso|bedankt|opgeslagen)$/

/** These only ever stop a Run. */
const FAILED =
  /(?<![\p{L}\p{N}])(errors?|fail(s|ed|ure)?|declined|rejected|refused|denied|invalid|unable|unfortunately|sorry|expired|not (be |been )?(\p{L}+ed|sent|paid|work|valid|possible|available|enough|found)|(could|can|did|was|were)( ?not|n['’]t|['’]t)|out of stock|sold out|went wrong|try again|already (exists?|taken|in use)|is required|fehler|fehlgeschlagen|ungültig|abgelehnt|leider|erreur|échec|échoué|invalide|refusée?|errore|inválid[oa]|rechazad[oa]|mislukt|fout)(?![\p{L}\p{N}])/iu

const NOTHING_DONE = /^(\p{L}+ed )?0 \p{L}/u

const THANKS = /^(thanks?|danke?|merci|gracias|grazie|obrigado|bedankt)$/

/** A code of capitals alone, as an airline's is, shows by its dash or by what it is called. */
const CODE = /(?<=(?:[Rr]ef\w*|[Cc]ode|[Nn]umber|[Nn]o\.|ID|#)(?: is)?:? ?)[A-Z]{4,}\b|\b[A-Z]{2,}(?:-[A-Z]{2,})+\b/g

const NEGATION = /^(no|not|never|nicht|keine?|pas|non|niet|geen|nie|não|не)$/

const calendarWords = new Map<string, ReadonlySet<string>>()

const calendarOf = (locale: string): ReadonlySet<string> => {
  const known = calendarWords.get(locale)
  if (known) return known
  const formats: ReadonlyArray<Intl.DateTimeFormatOptions> = [
    { month: "long", day: "numeric", weekday: "long", hour: "numeric" },
    { month: "short", day: "numeric", weekday: "short" },
  ]
  const names = (options: Intl.DateTimeFormatOptions): ReadonlyArray<string> => {
    const format = new Intl.DateTimeFormat(locale, options)
    return [...Array(13).keys()].flatMap((step) =>
      format
        .formatToParts(new Date(2001, 0, 1 + 29 * step, 2 * step))
        .flatMap(({ type, value }) => (/month|weekday|dayPeriod/.test(type) ? value : [])),
    )
  }
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" })
  const times = [relative.format(0, "second"), ...[-1, 0, 1].map((days) => relative.format(days, "day"))]
  const all = new Set([...formats.flatMap(names), ...times].map((name) => name.toLowerCase().replace(/\.$/, "")))
  calendarWords.set(locale, all)
  return all
}

export interface Vocabulary {
  /** Inputs, and what was entered. */
  readonly values: ReadonlyArray<string>
  /** The texts that the page showed before. A name among them is data that it has carried over. */
  readonly before: ReadonlySet<string>
  readonly locale: string
}

interface Token {
  readonly word: string
  readonly varies: boolean
  /** It follows a figure, and so may have another ending for another figure. */
  readonly isCounted: boolean
}

const TOKEN = /\uf8f2|[\p{L}\p{N}\p{M}]+(?:[-'’.,:/@_][\p{L}\p{N}\p{M}]+)*/gu
const QUOTED = /“[^”]*”|"[^"]*"|„[^“”]*[“”]|«[^»]*»|「[^」]*」|‘[^’]*’|(?<!\p{L})'[^']*'(?!\p{L})|\[secret:[^\]]*\]/gu

type Span = readonly [from: number, to: number]

const matchesIn = (text: string, pattern: RegExp): ReadonlyArray<Span> =>
  [...text.matchAll(pattern)].map(({ 0: all, index }) => [index, index + all.length])

const spansOf = (text: string, phrase: string): ReadonlyArray<Span> => {
  if (phrase.trim() === "" || !text.toLowerCase().includes(phrase.toLowerCase())) return []
  // Scripts without spaces have no edges of words.
  const edge = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(text) ? "[a-z\\d]" : "[\\p{L}\\p{N}]"
  return matchesIn(text, new RegExp(`(?<!${edge})${escapeRegExp(phrase)}(?!${edge})`, "giu"))
}

const saysOutcome = (word: string): boolean => DONE.test(word) || FAILED.test(word) || NEGATION.test(word)

const tokensOf = (text: string, { values, before, locale }: Vocabulary): ReadonlyArray<Token> => {
  const given = [
    ...values.flatMap((value) => spansOf(text, value)),
    ...matchesIn(text, QUOTED),
    ...matchesIn(text, CODE),
  ]
  const carried = [...before]
    .filter((name) => name !== text && name.length > 3 && text.includes(name))
    .flatMap((name) => spansOf(text, name))
  const isSentenceCase = /(^|\s)\p{Ll}/u.test(text)
  const edges = new Set(given.flat())
  // A value may begin or end inside a run of letters, where a script has no spaces.
  const parts = matchesIn(text, TOKEN).flatMap(([from, to]) => {
    const cuts = [from, ...[...edges].filter((edge) => edge > from && edge < to).sort((a, b) => a - b), to]
    return cuts.slice(1).map((end, at) => ({ start: cuts[at] ?? from, written: text.slice(cuts[at], end) }))
  })
  return parts.flatMap(({ start, written }, index) => {
    const word = written.toLowerCase().replace(/^\P{L}+|\P{L}+$/gu, "")
    const isIn = (spans: ReadonlyArray<Span>): boolean => spans.some(([from, to]) => from <= start && start < to)
    const isName = index > 0 && isSentenceCase && /^\p{Lu}\p{Ll}/u.test(written)
    const isData = /[\d@]|:\/\//.test(written) || calendarOf(locale).has(word) || calendarOf("en").has(word)
    const varies = isIn(given) || isData || ((isName || isIn(carried)) && !saysOutcome(word))
    return word !== "" || varies ? { word, varies, isCounted: /^\d+$/.test(parts[index - 1]?.written ?? "") } : []
  })
}

export const sentencesOf = (text: string): ReadonlyArray<string> => {
  const masked = text.replace(QUOTED, (quoted) => MARK.repeat(quoted.length))
  const ends = matchesIn(masked, /(?<=\p{Ll}{3}|[\d\uf8f2])[.!?]\s+(?=\p{Lu})|[。！]/gu).map(([, to]) => to)
  return [0, ...ends].map((start, index) => text.slice(start, ends[index]).trim()).filter(Boolean)
}

/** Undefined for a sentence that has no words of its own. */
export const patternOf = (sentence: string, vocabulary: Vocabulary, mostWords = MAX_WORDS): string | undefined => {
  const tokens = tokensOf(sentence, vocabulary)
  const parts = tokens
    .map(({ word, varies }) => (varies ? BLANK : word))
    .filter((part, index, all) => part !== BLANK || all[index - 1] !== BLANK)
  const own = parts.filter((part) => part !== BLANK)
  return own.join("").length >= 2 && own.length <= mostWords ? parts.join(" ") : undefined
}

const isWord = (known: string, { word, isCounted }: Token): boolean => {
  const stem = known.slice(0, Math.max(4, Math.min(known.length, word.length) - 2))
  return uncounted(known) === uncounted(word) || (isCounted && word.startsWith(stem) && !saysOutcome(known))
}

/** The words of the pattern must all be there, and a blank takes only what varies. */
export const fits = (pattern: string, sentence: string, vocabulary: Vocabulary): boolean => {
  const parts = pattern.split(" ")
  const last = parts.findLast((part) => part !== BLANK) ?? ""
  if (!sentence.toLowerCase().includes(last.slice(0, 2)) && !/^(is|are|was|were)$/.test(last)) return false
  // The places in the pattern that the tokens so far can have led to.
  const past = (places: ReadonlyArray<number>): ReadonlySet<number> =>
    new Set(places.flatMap((at) => (parts[at] === BLANK ? [at, at + 1] : at)))
  let places = past([0])
  for (const token of tokensOf(sentence, vocabulary)) {
    places = past(
      [...places].flatMap((at) =>
        parts[at] === BLANK ? (token.varies ? at : []) : isWord(parts[at] ?? BLANK, token) ? at + 1 : [],
      ),
    )
    if (places.size === 0) return false
  }
  return places.has(parts.length)
}

/** The user's own words, such as a customer's name, say nothing of how it went. */
export const withoutValues = (text: string, values: ReadonlyArray<string>): string =>
  values
    .flatMap((value) => spansOf(text, value))
    .reduce((rest, [from, to]) => rest.slice(0, from) + " ".repeat(to - from) + rest.slice(to), text)
    .replace(QUOTED, " ")

export const saysFailed = (text: string, values: ReadonlyArray<string>): boolean =>
  NOTHING_DONE.test(text) || FAILED.test(withoutValues(text, values))

export const saysDone = (pattern: string): boolean => {
  const parts = pattern.split(" ")
  return parts.some((word) => DONE.test(word)) && !FAILED.test(pattern) && !parts.some((word) => NEGATION.test(word))
}

export const onlyThanks = (pattern: string): boolean =>
  pattern.split(" ").every((word) => THANKS.test(word) || !DONE.test(word))
