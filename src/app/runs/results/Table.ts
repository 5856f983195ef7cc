import { isSame } from "../../../core/domain/Changes.js"
import { isList, isObject, type Json } from "../../../core/domain/Json.js"
import { showSkipped } from "../../../core/engine/Repeat.js"
import { type Shape, UNKNOWN } from "../../../core/tool/Shape.js"
import { type Keys, nameOf, type Spread, tablesIn, valueAt, whole, withElement } from "../../rows/Spread.js"
import { withoutSecrets } from "../Gist.js"
import { type Cells, type Column, Columns, isOneCell } from "./Columns.js"
import { compare, keysFor, type Sides } from "./Compare.js"
import type { Outcome } from "./Outcomes.js"
import type { Comparison, Mark } from "./Views.js"

export interface TableLine {
  readonly id: number
  readonly outcome: Outcome
  /** Of the list that is spread. */
  readonly element?: Json | undefined
  readonly cells: Cells
  readonly mark?: Mark | undefined
  /** Of a line that has changed. */
  readonly before?: Cells | undefined
}

export interface Table {
  readonly columns: ReadonlyArray<Column>
  /** With those that were removed, each after the others of its Run. */
  readonly lines: ReadonlyArray<TableLine>
  readonly list: Keys | undefined
  readonly lists: ReadonlyArray<string>
  readonly comparison: Comparison | undefined
}

export interface Layout {
  /** The name of the list to spread. Empty for none, and by default the first. */
  readonly list?: string | undefined
  readonly key?: string | undefined
}

/** The output of one line, as `--out` has it. */
export const spreadOf = (
  { outcome, element }: Pick<TableLine, "outcome" | "element">,
  list: Keys | undefined,
): Spread =>
  list && isList(valueAt(outcome.output, list) ?? [])
    ? withElement(outcome.output, list, element)
    : whole(outcome.output)

const noteOn = ({ diagnostic, skipped, warnings = [] }: Outcome): string | undefined =>
  [
    ...new Set([diagnostic, ...warnings].map((said) => said && `${said.code}: ${said.message}`)),
    skipped && showSkipped(skipped),
  ]
    .filter(Boolean)
    .join("\n") || undefined

/** As for `changes()`, nothing has changed where there was no list before. */
const sidesOf = ({ output, before }: Outcome, list: Keys): Sides | undefined => {
  const [then, now] = [valueAt(before?.output, list), valueAt(output, list)]
  return isList(then) && isList(now) ? [then, now] : undefined
}

const listsIn = (
  outcomes: ReadonlyArray<Outcome>,
  shape: Shape,
  named: Keys | undefined,
): ReadonlyMap<string, Keys> => {
  const found = outcomes.flatMap(({ output, before }) => {
    const own = output === undefined ? [] : tablesIn(output, shape)
    return before?.output === undefined
      ? own
      : [...own, ...tablesIn(before.output, shape).filter((keys) => isList(valueAt(output, keys)))]
  })
  return new Map([...(named ? [named] : []), ...found].map((keys) => [nameOf(keys), keys]))
}

export interface Source {
  readonly outcomes: ReadonlyArray<Outcome>
  readonly shape: Shape | undefined
  /** The list that `--spread` named. */
  readonly spread: Keys | undefined
}

export const tableOf = ({ outcomes, shape = UNKNOWN, spread }: Source, layout: Layout): Table => {
  const lists = listsIn(outcomes, shape, spread)
  const list = layout.list === "" ? undefined : (lists.get(layout.list ?? "") ?? [...lists.values()][0])
  const keys = list
    ? keysFor(outcomes.map((outcome) => sidesOf(outcome, list)).filter((sides) => sides !== undefined))
    : []
  const key = keys.find((each) => each === layout.key) ?? keys[0]
  const columns = new Columns()
  const lines: Array<TableLine> = []
  const counts = { added: 0, changed: 0, removed: 0 }

  for (const outcome of outcomes) {
    const { row, input = {}, status, output, before } = outcome
    const ofRow = row === undefined ? {} : { row, input: withoutSecrets(input), status, note: noteOn(outcome) }
    const rowCells = columns.cellsOf(ofRow)
    const cellsOf = (shown: Json | undefined): Cells => columns.cellsOf({ output: shown }, rowCells)
    const around = cellsOf(spreadOf({ outcome }, list).output)
    const isTaken = (name: string): boolean => isObject(output) && Object.hasOwn(output, name)
    const cellsWith = (element: Json | undefined): Cells => {
      if (!list || !isObject(element)) return cellsOf(spreadOf({ outcome, element }, list).output)
      if (isOneCell(element)) return columns.cellsOf({ output: { [nameOf(list)]: element } }, around)
      // Most elements only add their fields, which is far quicker than making the output of each line.
      if (!Object.keys(element).some(isTaken)) return columns.cellsOf({ output: element }, around)
      return cellsOf(withElement(output, list, element).output)
    }
    const add = (element: Json | undefined, mark?: Mark, was?: () => Cells): void => {
      lines.push({ id: lines.length, outcome, element, mark, cells: cellsWith(element), before: was?.() })
      if (mark) counts[mark]++
    }
    const [elements, sides] = list ? [valueAt(output, list), sidesOf(outcome, list)] : []
    if (!isList(elements)) {
      if (!list && before && !isSame(before.output, output)) add(undefined, "changed", () => cellsOf(before.output))
      else add(undefined)
      continue
    }
    const { added, changed, removed = [] } = (sides && compare(sides, key)) ?? {}
    for (const [index, element] of elements.entries()) {
      if (changed?.has(index)) add(element, "changed", () => cellsWith(changed.get(index)))
      else add(element, added?.has(index) ? "added" : undefined)
    }
    // As in its file, a row of a batch has its line even with an empty list.
    if (elements.length === 0 && row !== undefined) add(undefined)
    for (const element of removed) add(element, "removed")
  }

  const { row, before } = outcomes.find((outcome) => (list ? sidesOf(outcome, list) : outcome.before)) ?? {}
  const since = row === undefined ? { runId: before?.runId ?? "", startedAt: before?.startedAt ?? "" } : undefined
  return {
    columns: columns.all,
    lines,
    list,
    lists: [...lists.keys()],
    comparison: before && { since, key, keys, counts },
  }
}
