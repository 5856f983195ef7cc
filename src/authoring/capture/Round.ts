import { type Field, plainTexts } from "../../../packages-std/browser/authoring.js"
import { decodePercent } from "../../core/domain/Address.js"
import type { JsonObject } from "../../core/domain/Json.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse, hasWords } from "../../core/domain/Text.js"
import type { Cells, InRow, Sighting } from "../../page/capture/Protocol.js"
import { enteredBy, isOneOf, type Move, type Whereabouts } from "./Move.js"

/* What a person shows on one row of a list, for a Run to do in each. */

/** A list as it was when it was read. */
export interface RowList {
  readonly name: string
  readonly each: Target
  readonly fields: Readonly<Record<string, Field>>
  readonly next: Target | undefined
  readonly where: Whereabouts
  readonly readAt: number
  readonly rows: ReadonlyArray<Cells>
  /** What a Run makes of a row's cells. */
  readonly valuesOf: (cells: Cells) => JsonObject
  /** The key that the person has chosen. */
  key?: string
}

export type IsCommit = (move: Move) => boolean

export const KEY_NAME = /(^|[a-z_-])(Id|No|Nr|Code|Key|Number|Ref|Sku)$|^(id|no|nr|code|key|number|ref|sku)/

/** The fields whose values are all different, the likeliest to stay so first. */
export const keysOf = ({ fields, rows, valuesOf }: RowList): ReadonlyArray<string> => {
  const columnOf = (name: string): ReadonlyArray<string> =>
    rows.map((cells) =>
      fields[name]?.pattern ? plainTexts(valuesOf(cells)[name] ?? "").join() : collapse(cells[name] ?? ""),
    )
  const rank = (name: string): number => {
    const { type } = fields[name] ?? {}
    if (KEY_NAME.test(name)) return 0
    if (type === "money" || type === "date" || type === "number") return 3
    return type === "url" || columnOf(name).every((text) => /^\S*[\d@]\S*$/.test(text)) ? 1 : 2
  }
  return Object.keys(fields)
    .filter((name) => !fields[name]?.all && new Set(columnOf(name).filter(Boolean)).size === rows.length)
    .sort((a, b) => rank(a) - rank(b))
}

const sightingsOf = ({ intent }: Move): ReadonlyArray<Sighting> => [
  ...("on" in intent && intent.on ? [intent.on, ...(intent.on.hovers ?? [])] : []),
  ...(intent.op === "drag" ? [intent.to] : []),
]

const rowsTouchedBy = (move: Move): ReadonlyArray<InRow> =>
  [...sightingsOf(move), ...(move.intent.op === "extract" ? [move.intent] : [])].flatMap(({ inRow }) => inRow ?? [])

/** An address's page, and the parameters that it has. A part after `#` counts where an application keeps its route there. */
const partsOf = (address = ""): readonly [string, ReadonlyArray<string>] => {
  if (!URL.canParse(address)) return [address, []]
  const { origin, pathname, searchParams, hash } = new URL(address)
  return [`${origin}${pathname}${/^#!?\/[^?]+/.exec(hash) ?? ""}`, [...searchParams.keys()]]
}

/** Back, a breadcrumb or the address bar. A link with a parameter that the list's address lacks may well do something. */
export const leadsToList = ({ intent }: Move, { where }: RowList): boolean => {
  const address = intent.op === "navigate" ? intent.url : intent.op === "click" ? intent.on?.link : undefined
  const [[page, parameters], [ownPage, own]] = [partsOf(address), partsOf(where.pageUrl)]
  return page === ownPage && parameters.every((name) => own.includes(name))
}

export class Round {
  /** Without the way to the row's page of the list and the way back, both of which a Run finds by itself. */
  readonly moves: ReadonlyArray<Move>
  /** Undefined while nothing that was done depends on a row. */
  readonly cells: Cells | undefined
  readonly keys: ReadonlyArray<string>
  readonly commits: boolean
  /** The first move in the row. */
  readonly entry: Move | undefined
  private readonly row: InRow | undefined

  constructor(
    readonly list: RowList,
    all: ReadonlyArray<Move>,
    private readonly isCommit: IsCommit,
  ) {
    this.keys = keysOf(list)
    this.entry = all.find((move) => rowsTouchedBy(move).length > 0)
    this.row = this.entry && rowsTouchedBy(this.entry)[0]
    this.cells = this.row?.cells ?? this.rowNamedIn(all)
    this.commits = all.some(isCommit)
    const turns = ({ intent }: Move): boolean =>
      intent.op === "click" &&
      list.next !== undefined &&
      JSON.stringify(intent.on?.targets[0]) === JSON.stringify(list.next)
    const isWayBack = (move: Move, index: number): boolean => {
      const { intent, file } = move
      if (move === this.entry || file !== undefined || isCommit(move)) return false
      const isBack = intent.op === "navigate" && all.slice(0, index).some(({ pageUrl }) => pageUrl === intent.url)
      return isOneOf(move, "close") || leadsToList(move, list) || isBack
    }
    const start = all.findIndex((move) => !turns(move))
    const end = all.findLastIndex((move, index) => !isWayBack(move, index))
    this.moves = this.cells ? all.slice(start, end + 1) : all
  }

  /** The row whose field was typed, or stood in an address, where the person has not touched one. */
  private rowNamedIn(moves: ReadonlyArray<Move>): Cells | undefined {
    const texts = moves.flatMap((move) =>
      move.intent.op === "navigate" ? decodePercent(move.intent.url).split(/[/?&=#]/) : enteredBy(move),
    )
    const isNamed = (cell: string): boolean =>
      texts.some((text) => text === cell || (cell.length > 2 && hasWords(text, cell)))
    return this.list.rows.find((cells) => this.keys.some((key) => isNamed(collapse(cells[key] ?? ""))))
  }

  private readsAs({ cells }: InRow, other: Cells): boolean {
    return this.keys.some((key) => cells[key] === other[key])
  }

  /** A commit may have changed its other fields. */
  isOwn(row: InRow | undefined): boolean {
    const { cells } = this
    if (!row || !cells) return false
    return (
      row.element === this.row?.element ||
      this.readsAs(row, cells) ||
      JSON.stringify(row.cells) === JSON.stringify(cells)
    )
  }

  /** Whether the other moves would still be done for each row. */
  holdsWithout({ intent }: Move): boolean {
    const others = this.moves.filter((move) => move.intent !== intent)
    return !this.cells || others.length === 0 || new Round(this.list, others, this.isCommit).cells !== undefined
  }

  get hasOtherRow(): boolean {
    const isOther = (row: InRow): boolean =>
      !this.isOwn(row) &&
      this.list.rows.some((cells) => this.readsAs(row, cells) || JSON.stringify(row.cells) === JSON.stringify(cells))
    return this.moves.some(
      (move) => partsOf(move.pageUrl)[0] === partsOf(this.entry?.pageUrl)[0] && rowsTouchedBy(move).some(isOther),
    )
  }

  get key(): string | undefined {
    return this.commits ? (this.list.key ?? this.keys[0]) : undefined
  }

  get values(): JsonObject {
    return this.cells ? this.list.valuesOf(this.cells) : {}
  }

  /** The blanks in the site's answers: what a Run knows of its row, and what the row's addresses may be made of. */
  get blanks(): ReadonlyArray<string> {
    return [...plainTexts(this.values), ...this.ownTexts.filter((text) => /^[\p{Ll}\d_.-]+$/u.test(text))]
  }

  /** What the row has and no other does, whether it is read or not. */
  get ownTexts(): ReadonlyArray<string> {
    return [...(this.row?.texts ?? []), ...this.keys.flatMap((key) => collapse(this.cells?.[key] ?? "") || [])]
  }
}

/** Gives each move between an `enterRow` and a `leaveRow` its round, and the `enterRow` too. */
export const withRounds = (moves: ReadonlyArray<Move>, isCommit: IsCommit): ReadonlyArray<Move> => {
  const kept: Array<Move> = []
  for (let index = 0; index < moves.length; index++) {
    const move = moves[index]
    if (!move) break
    const { intent } = move
    if (intent.op === "enterRow") {
      const end = moves.findIndex((later, at) => at > index && isOneOf(later, "leaveRow"))
      const inner = moves.slice(index + 1, end < 0 ? undefined : end)
      const round = new Round(intent.list, inner, isCommit)
      kept.push(...[move, ...round.moves].map((each) => ({ ...each, round })))
      index += inner.length
    } else if (intent.op === "leaveRow") {
      // One that follows no round is what Cancel has left.
      if (kept.at(-1)?.round) kept.push(move)
      const next = moves[index + 1]
      if (intent.isAway && next && !isCommit(next) && leadsToList(next, intent.list)) index++
    } else kept.push(move)
  }
  return kept
}
