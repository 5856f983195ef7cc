import { hasTrait } from "../../core/capability/Traits.js"
import type { Target } from "../../core/domain/Target.js"
import { words } from "../../core/domain/Text.js"
import { COMBINATOR, splitSelector } from "../query/Css.js"
import { contains, lineOf, parentOf } from "../query/Dom.js"
import { query } from "../query/Query.js"
import type { Scan } from "../query/Scan.js"
import { isRow, peersOf, rowOf } from "./Places.js"
import type { Question, Rewrite } from "./Protocol.js"
import { inCode, inWords, selectorsOf } from "./Ways.js"

const MOST = 4
/** Trying a name is a pass over the whole page. This many elements may be passed over, for all names together. */
const WORD_BUDGET = 1_000_000

/** All that a target says but the way to its element: which row, which of several, what it holds. */
const meaningOf = ({ hasText, has, within, nth, hidden }: Target): Target => ({ hasText, has, within, nth, hidden })

const wordsOf = ({ name, text, label, placeholder }: Target): string => name ?? text ?? label ?? placeholder ?? ""

/** The row of a list's `do` that a target is in. */
const rowAround = ({ within }: Target): Target | undefined => (!within || within.cells ? within : rowAround(within))

/** Changes how a target that runs as written finds its element, and keeps what its author meant. */
export class Rewriter {
  private readonly known = new Map<string, ReadonlyArray<Element>>()

  private readonly triedWords = new Set<string>()

  constructor(
    private readonly scan: Scan,
    private readonly question: Question,
    private readonly old: Target,
  ) {}

  private all(target: Target): ReadonlyArray<Element> {
    const key = JSON.stringify(target)
    const found = this.known.get(key) ?? query(this.scan, target)
    this.known.set(key, found)
    return found
  }

  private rowSelectorsOf(element: Element): ReadonlyArray<string> {
    const row = rowOf(this.scan, element) ?? parentOf(element)
    return row ? this.selectorsOfRow(row).slice(0, 2) : []
  }

  /** A bare `li` or `tr` needs the name of its list. */
  private selectorsOfRow(row: Element): ReadonlyArray<string> {
    const own = selectorsOf(this.scan, row)
    const [list] = lineOf(row)
      .slice(1, 4)
      .flatMap((box) => inCode(this.scan, box).flatMap(({ css }) => css ?? []))
    const tag = row.localName === "tr" && row.parentElement?.localName === "tbody" ? "tbody tr" : own.at(-1)
    return [...new Set([...own.filter((css) => /[.[]/.test(css)), `${list ?? ""} ${tag}`.trim()])]
  }

  /** The start of the old selector stays for as long as the page has what it names. */
  private selectors(element: Element): ReadonlyArray<Rewrite> {
    const { scan, old, question } = this
    const own = question.use === "rows" ? this.selectorsOfRow(element) : selectorsOf(scan, element)
    const under = (start: string, movedFrom?: Target): ReadonlyArray<Rewrite> =>
      own.map((css) => ({ target: { css: `${start} ${css}`.trim() }, movedFrom }))
    const parts = old.css === undefined || old.css.includes(",") ? [] : splitSelector(old.css.trim(), COMBINATOR)
    const start = parts.slice(0, -2).join("")
    if (question.each) return under("")
    if (start && this.all({ css: start }).length > 0) return under(start)
    const movedFrom = start ? { css: start } : undefined
    if (question.use === "rows" || question.use === "turn") return under("", movedFrom)
    return [...(start ? [] : under("")), ...this.rowSelectorsOf(element).flatMap((row) => under(row, movedFrom))]
  }

  /** On a very large page, the names that share a word with the old one get a second allowance. */
  private affords(way: Target): boolean {
    const key = JSON.stringify(way)
    const isNear = words(wordsOf(this.old)).some((word) => words(wordsOf(way)).includes(word))
    if (this.triedWords.size * this.scan.inside().length < WORD_BUDGET * (isNear ? 2 : 1)) this.triedWords.add(key)
    return this.triedWords.has(key)
  }

  private ways(element: Element): ReadonlyArray<Rewrite> {
    const { scan, old, question } = this
    const isWorded = wordsOf(old) !== ""
    const testId = old.testId === undefined ? [] : inCode(scan, element).filter((way) => way.testId)
    // The first result has other words tomorrow. So words stand in only for words, or for the name of one control.
    const mayUseWords = isWorded || (old.nth === undefined && hasTrait(question.use, "isNamed"))
    const worded = mayUseWords
      ? inWords(scan, element, question.reads !== undefined).filter((way) => this.affords(way))
      : []
    const plain = [old, ...(isWorded ? worded : []), ...testId].map((target) => ({ target }))
    return [...plain, ...this.selectors(element), ...(isWorded ? [] : worded).map((target) => ({ target }))]
  }

  /** The old `within`, or what stands for it now. "The row with this text" can only be the element's own row. */
  private scopes(element: Element): ReadonlyArray<Rewrite | undefined> {
    const { within } = this.old
    if (!within || this.question.each || this.all(within).length > 0) return [undefined]
    const isPicked = (within.hasText ?? within.has) !== undefined
    const row = rowOf(this.scan, element)
    const box = isPicked || within.nth !== undefined ? row : parentOf(row ?? element)
    return (box ? this.selectorsOfRow(box) : []).map((css) => ({
      target: { css, ...meaningOf(within) },
      movedFrom: isPicked ? undefined : within,
    }))
  }

  /** Whether an element is the first of these, and all are of its kind. */
  private areAlike(matches: ReadonlyArray<Element>, element: Element): boolean {
    const kindOf = (one: Element): string =>
      [one, parentOf(one)].map((box) => `${box?.localName}.${box?.classList[0]}`).join()
    return matches[0] === element && matches.every((match) => kindOf(match) === kindOf(element))
  }

  private finds(target: Target, element: Element): boolean {
    const { each, use, all } = this.question
    if (each && all) return this.all(each).some((row) => this.areAlike(query(this.scan, target, row), element))
    if (each) {
      return this.all(each).every((row) => {
        const [match, other] = query(this.scan, target, row)
        return match && !other && (match === element || !contains(row, element))
      })
    }
    const matches = this.all(target)
    return matches[0] === element && (matches.length === 1 || hasTrait(use, "takesMany"))
  }

  /** What finds an element in the row that a list is at must find its like in another, or it is made of this row's own texts. */
  private holdsInOtherRows(target: Target): boolean {
    const { cells, nth: _, ...rows } = rowAround(target) ?? {}
    if (!cells) return true
    // With no row to compare with, words may stand only where the author had words.
    if (this.all(rows).length < 2) return wordsOf(target) === "" || wordsOf(this.old) !== ""
    const inAny = (inner: Target): Target =>
      inner.cells ? rows : { ...inner, within: inner.within && inAny(inner.within) }
    return this.all(inAny({ ...target, nth: undefined })).length > this.all({ ...target, nth: undefined }).length
  }

  /** Whether "the third" is still in the third row, and how many rows the target has too many or too few. */
  private turnOf({ nth, ...target }: Target, element: Element): { isOut: boolean; surplus: number } {
    const { scan, question } = this
    if (question.each || (nth === undefined && question.use !== "rows")) return { isOut: false, surplus: 0 }
    const row = question.use === "rows" ? element : (rowOf(scan, element) ?? element)
    const rows = isRow(scan, row) ? peersOf(scan, row) : [row]
    const isOut = nth !== undefined && !target.hasText && !target.has && !target.within?.has && rows.at(nth) !== row
    return { isOut, surplus: Math.abs(this.all(target).length - rows.length) }
  }

  rewritesFor(element: Element): ReadonlyArray<Rewrite> {
    const ways = this.ways(element)
    return this.scopes(element)
      .flatMap((scope) =>
        ways.map((way) => ({
          target: { ...way.target, ...meaningOf(this.old), ...(scope && { within: scope.target }) },
          movedFrom: way.movedFrom ?? scope?.movedFrom,
        })),
      )
      .filter(({ target }) => this.finds(target, element) && this.holdsInOtherRows(target))
      .map((rewrite) => ({ rewrite, ...this.turnOf(rewrite.target, element) }))
      .sort((a, b) => a.surplus - b.surplus)
      .slice(0, MOST)
      .map(({ rewrite, isOut }) => ({ ...rewrite, isOutOfTurn: isOut }))
  }
}
