import { clip, collapse, plural } from "../../core/domain/Text.js"
import type { Line } from "../../page/draft/Protocol.js"

/* A page as text for an agent: all that fits, the part that holds a text, or what has changed. */

/** A page at one moment, without its secrets. */
export interface View {
  readonly url: string
  readonly title: string
  readonly lines: ReadonlyArray<Line>
}

/** Of an outline as it stands in JSON. With the rest of its reply, that makes 12,000 at most. */
export const MAX_OUTLINE = 10_500
const MAX_NAME = 120
/** A text that was searched for is wanted more whole. */
const MAX_FOUND_NAME = 1000
const MOST_GONE = 10
/** More cannot fit. */
const MOST_LINES = 1000
const RECORD = /^(row|listitem|item|article)$/

type Cut = (text: string) => string

const short: Cut = (text) => clip(text, MAX_NAME)

/** Each text is a JSON string, so no page can add a line of its own. */
const showLine = ({ role, name, value, states, ref }: Line, cut = short): string =>
  [
    role,
    name && JSON.stringify(cut(name)),
    value && `value=${JSON.stringify(cut(value))}`,
    ...states,
    ref && `[ref=e${ref}]`,
  ]
    .filter(Boolean)
    .join(" ")

const parentsOf = (lines: ReadonlyArray<Line>): ReadonlyArray<number | undefined> => {
  const open: Array<number> = []
  return lines.map(({ depth }, index) => {
    open[depth] = index
    return open[depth - 1]
  })
}

interface Choice {
  /** The indexes of the lines to show, the most wanted first. */
  readonly wanted: ReadonlyArray<number>
  /** Says where lines are left out between two others. */
  readonly showsGaps?: boolean
  readonly cut?: Cut
  /** What follows the lines, given how many of the wanted ones did not fit. */
  readonly footer: (missing: number) => ReadonlyArray<string>
}

/** As many of the wanted lines as fit, in the page's order, each under the boxes that it is in. */
const show = ({ url, title, lines }: View, { wanted, showsGaps, cut, footer }: Choice): string => {
  const parents = parentsOf(lines)
  const withFirst = (count: number): string => {
    const kept = new Set<number>()
    for (const first of wanted.slice(0, count))
      for (let at: number | undefined = first; at !== undefined && !kept.has(at); at = parents[at]) kept.add(at)
    const body = [...kept, lines.length]
      .sort((a, b) => a - b)
      .flatMap((at, place, all) => {
        const from = (all[place - 1] ?? -1) + 1
        const [line, skipped] = [lines[at], lines[from]]
        const gap = showsGaps && at > from && skipped ? [`${" ".repeat(skipped.depth)}… ${at - from} more`] : []
        return [...gap, ...(line ? [`${" ".repeat(line.depth)}${showLine(line, cut)}`] : [])]
      })
    const head = `page ${JSON.stringify(short(title))} at ${JSON.stringify(clip(url, 300))}`
    return [head, ...body, ...footer(wanted.filter((at) => !kept.has(at)).length)].join("\n")
  }
  let [fits, tooMany] = [0, Math.min(wanted.length, MOST_LINES) + 1]
  for (let count = tooMany - 1; tooMany - fits > 1; count = (fits + tooMany) >> 1) {
    if (JSON.stringify(withFirst(count)).length <= MAX_OUTLINE) fits = count
    else tooMany = count
  }
  return withFirst(fits)
}

const byRank = (lines: ReadonlyArray<Line>, indexes: Iterable<number>): ReadonlyArray<number> =>
  [...indexes].sort((a, b) => (lines[a]?.rank ?? 0) - (lines[b]?.rank ?? 0))

const leftOut = (missing: number): ReadonlyArray<string> =>
  missing === 0
    ? []
    : [`Left out: ${plural(missing, "line")}. Look with find: a text to search for, or a ref to read on from.`]

export const wholeOf = (view: View): string =>
  show(view, { wanted: byRank(view.lines, view.lines.keys()), showsGaps: true, footer: leftOut })

/** The lines that hold a text, each with its neighbours or its whole row. For a ref, the page from there on. */
export const foundIn = (view: View, find: string): string => {
  const { lines } = view
  const start = lines.findIndex(({ ref }) => `e${ref}` === find.trim())
  const whole: Cut = (text) => clip(text, MAX_FOUND_NAME)
  if (start >= 0) return show(view, { wanted: [...lines.keys()].slice(start), cut: whole, footer: leftOut })

  const sought = collapse(find).toLowerCase()
  const parents = parentsOf(lines)
  const hits = [...lines.entries()].flatMap(([at, { role, name, value = "" }]) =>
    `${role} "${name}" ${value}`.toLowerCase().includes(sought) ? at : [],
  )
  const beside = (at: number): ReadonlyArray<number> => {
    const parent = parents[at]
    const isInRecord = parent !== undefined && RECORD.test(lines[parent]?.role ?? "")
    const near = [...Array(isInRecord ? 41 : 3).keys()].map((step) => at + step - (isInRecord ? 20 : 1))
    return near.filter((other) => lines[other] && (parents[other] === parent || parents[other] === at))
  }
  const ranked = byRank(lines, hits).slice(0, MOST_LINES)
  const around: Cut = (text) => {
    const at = text.toLowerCase().indexOf(sought)
    if (at < 0) return short(text)
    return at < MAX_FOUND_NAME / 2 ? whole(text) : `…${whole(text.slice(at - MAX_NAME).toWellFormed())}`
  }
  return show(view, {
    wanted: [...new Set([...ranked, ...ranked.flatMap(beside)])],
    cut: around,
    footer: (missing) => [
      `${plural(hits.length, "line")} of ${lines.length} ${hits.length === 1 ? "has" : "have"} ${JSON.stringify(short(find))}.`,
      ...(missing > 0 ? ["Some are left out, so search for a longer text."] : []),
    ],
  })
}

/** What is new or other than before, and what has gone. A page with little left of the old one is given whole. */
export const changesTo = (before: View | undefined, view: View): string => {
  const exact = (line: Line): string => showLine(line, (text) => text)
  const old = new Set(before?.lines.map(exact))
  const changed = [...view.lines.entries()].flatMap(([at, line]) => (old.has(exact(line)) ? [] : at))
  const refs = new Set(view.lines.map(({ ref }) => ref))
  const gone = before?.lines.filter(({ ref }) => ref && !refs.has(ref)) ?? []
  if (!before?.lines.some(({ ref }) => ref && refs.has(ref))) return wholeOf(view)
  return show(view, {
    wanted: byRank(view.lines, changed),
    footer: (missing) => [
      ...leftOut(missing),
      ...gone.slice(0, MOST_GONE).map((line) => `gone: ${showLine(line)}`),
      ...(gone.length > MOST_GONE ? [`gone: ${gone.length - MOST_GONE} more`] : []),
      changed.length + gone.length > 0 ? "All else is as before." : "Nothing has changed.",
    ],
  })
}
