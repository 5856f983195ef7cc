import { isObject, type Json, type JsonObject } from "../../../core/domain/Json.js"
import { isMoney, isSavedFile } from "../../../core/domain/Shown.js"
import type { ColumnView } from "./Views.js"

/* The columns that the page shows. They are those of `--out`, except that money and a file are one column each. */

type Group = ColumnView["group"]

const GROUPS: ReadonlyArray<Group> = ["row", "input", "status", "output", "note"]

/** By the index of their column. */
export type Cells = ReadonlyArray<Json | undefined>

export interface Column extends ColumnView {
  readonly index: number
}

interface Node {
  readonly group: Group
  readonly path: string
  readonly inner: Map<string, Node>
  column?: { readonly index: number; isNumeric: boolean }
}

export const isOneCell = (value: JsonObject): boolean => isMoney(value) || isSavedFile(value)

/** What a cell is sorted by, where that is a number. */
export const numberIn = (value: Json | undefined): number | undefined => {
  const number = isObject(value) && isMoney(value) ? value.amount : value
  return typeof number === "number" ? number : undefined
}

export class Columns {
  private readonly roots = new Map<Group, Node>(GROUPS.map((group) => [group, { group, path: "", inner: new Map() }]))
  private readonly filled: Array<Node> = []

  /** Puts each group's values under their columns, and makes those that are new. They join the cells that are given. */
  cellsOf(values: Readonly<Partial<Record<Group, Json | undefined>>>, given: Cells = []): Cells {
    const cells = given.slice()
    for (const [group, root] of this.roots) this.place(root, values[group], cells)
    return cells
  }

  private place(node: Node, value: Json | undefined, cells: Array<Json | undefined>): void {
    if (value === undefined || value === null) return
    if (isObject(value) && !isOneCell(value)) {
      for (const key of Object.keys(value)) {
        const inner = node.inner.get(key) ?? {
          group: node.group,
          path: node.path ? `${node.path}.${key}` : key,
          inner: new Map(),
        }
        node.inner.set(key, inner)
        this.place(inner, value[key], cells)
      }
      return
    }
    node.column ??= { index: this.filled.push(node) - 1, isNumeric: true }
    node.column.isNumeric &&= numberIn(value) !== undefined
    cells[node.column.index] = value
  }

  /** In their order, each with a name of its own. */
  get all(): ReadonlyArray<Column> {
    const taken = new Set<string>(this.filled.flatMap(({ group, path }) => (path ? [] : group)))
    const inOrder = ({ group, path, inner, column }: Node): ReadonlyArray<Column> => {
      let name = path || group
      while (column && path && taken.has(name)) name = `${group}.${name}`
      if (column) taken.add(name)
      return [...(column ? [{ name, group, ...column }] : []), ...[...inner.values()].flatMap(inOrder)]
    }
    return [...this.roots.values()].flatMap(inOrder)
  }
}
