import { type ListFacts, type Proof, quote, uncounted } from "browserflow/pack"

/* A list ends on proof of its end: the end that recording saw, a disabled Next, or a total that the page states. */

/** A list as far as it has been read. */
export interface Progress {
  readonly rows: number
  readonly pages: number
  /** Of the first page, and of the last that had rows. */
  readonly first: ListFacts
  readonly last: ListFacts
  /** A row has come on two pages, and no key says whether it is one row or two. */
  readonly hasTwins: boolean
}

export type Ending = NonNullable<Proof["end"]> | "missing" | "empty" | "scrolled"

const FIGURE = String.raw`\d{1,3}(?:[.,'’\s]\d{3})+(?!\d)|\d+`
const OF = String.raw`(?:out of|of|/|von|sur|de|di|van|av|af|z)\s*(${FIGURE})`
const PAGE = new RegExp(String.raw`(?:page|seite|p[áa]gina|strona|sida|side)\s*(${FIGURE})\s*${OF}`, "iu")
const RANGE = new RegExp(
  String.raw`(?:\d\s*(?:[-–—]|to|bis|à|al?|tot)|^(?:showing|displaying))\s*(${FIGURE})\s*(?:\p{L}+\s+)?${OF}`,
  "iu",
)
/** With fewer rows, some figure near the list is too likely to be their number by chance. */
const FEWEST_FOR_TOTAL = 3

const toNumber = (figure = ""): number => Number(figure.replace(/\D/g, ""))

interface Statement {
  readonly text: string
  readonly isReached: boolean
}

const positionIn = ({ captions }: ListFacts): RegExpExecArray | undefined =>
  captions.flatMap((text) => [PAGE.exec(text) ?? RANGE.exec(text)]).find((match) => match !== null)

/**
 * "Page 2 of 3" or "21–40 of 57". A caption that the page forgets to renew is outweighed by what has been read. One
 * that has not moved and does not fit what has been read may be another list's, so it proves no end.
 */
const statedPosition = ({ first, last, rows, pages }: Progress): Statement | undefined => {
  const position = positionIn(last)
  if (!position) return undefined
  const { input: text, 1: at, 2: total } = position
  const read = PAGE.test(text) ? pages : rows
  const isReached = Math.max(toNumber(at), read) >= toNumber(total)
  const isOwn = read === toNumber(total) || positionIn(first)?.input !== text
  return isReached && !isOwn ? undefined : { text, isReached }
}

/** The captions that give a count, each with the word beside it: "57 results" is `# result`. */
const countsIn = ({
  captions,
}: Pick<ListFacts, "captions">): ReadonlyArray<{ text: string; words: string; count: number }> =>
  captions.flatMap((text) => {
    const [, , ofAll] = PAGE.test(text) ? [] : (RANGE.exec(text) ?? [])
    if (ofAll !== undefined) return { text, words: "of #", count: toNumber(ofAll) }
    const [before = "", figure, after = "", ...more] = text.split(new RegExp(`(${FIGURE})`))
    const [next] = /^\s*\p{L}+/u.exec(after) ?? []
    const [, previous] = /(\p{L}+)[\s:(]*$/u.exec(before) ?? []
    const word = uncounted((next ?? previous ?? "").trim().toLowerCase())
    if (figure === undefined || more.length > 0 || word === "") return []
    return { text, words: next ? `# ${word}` : `${word} #`, count: toNumber(figure) }
  })

/** While recording: the words around the figure that is the number of rows, if there is one. */
export const totalOf = ({ first, last, rows }: Progress): string | undefined =>
  rows < FEWEST_FOR_TOTAL
    ? undefined
    : countsIn(first).find(
        ({ words, count }) =>
          count === rows && countsIn(last).some((each) => each.words === words && each.count === rows),
      )?.words

/** Where only one page has been seen: the words around the one figure that could be the number of rows. */
export const totalAmong = (captions: ReadonlyArray<string>, least: number, most: number): string | undefined => {
  const fitting = countsIn({ captions }).filter(
    ({ count }) => count >= Math.max(least, FEWEST_FOR_TOTAL) && count <= most,
  )
  return new Set(fitting.map(({ count }) => count)).size === 1 ? fitting[0]?.words : undefined
}

const UNPROVEN = {
  missing: "Next has gone, and that is not how the list ended while it was recorded",
  repeat: "Next brought no new rows",
  blank: "Next led to a page without rows",
}

/** Why a list that has come to an ending may not be whole. `proof` is absent while recording, which takes any ending. */
export const doubtAbout = (ending: Ending, progress: Progress, proof: Proof | undefined): string | undefined => {
  const { rows, pages, first, last, hasTwins } = progress
  // Of tabs such as "25 Open" and "1 Closed", another may be the one that is chosen now.
  const tabs = countsIn({ captions: last.tabs ?? [] })
  const isOtherTab =
    tabs.some(({ words }) => words === proof?.total) &&
    tabs.some(({ words, count }) => words !== proof?.total && count === rows)
  const totals = isOtherTab
    ? []
    : [first, last].flatMap((facts) => countsIn(facts).find(({ words }) => words === proof?.total) ?? [])
  const [earliest] = totals
  if (earliest && hasTwins && rows > earliest.count)
    return `some rows came twice, since the page says ${quote(earliest.text)}`
  const statements: ReadonlyArray<Statement> = [
    statedPosition(progress) ?? [],
    // The list may grow or shrink while it is read.
    earliest ? { text: earliest.text, isReached: totals.some(({ count }) => rows >= count) } : [],
    last.size === undefined ? [] : { text: `${last.size} rows`, isReached: rows >= last.size },
  ].flat()
  const unreached = statements.find(({ isReached }) => !isReached)
  if (unreached) return `the page says ${quote(unreached.text)}`
  if (!proof || statements.length > 0 || ending === proof.end) return undefined
  // A list of one page often has no pager at all.
  if (ending === "missing") return pages === 1 || proof.end === undefined ? undefined : UNPROVEN.missing
  return ending === "repeat" || ending === "blank" ? UNPROVEN[ending] : undefined
}
