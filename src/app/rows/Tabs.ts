import { suggest } from "../../core/domain/Suggestion.js"
import { quote } from "../../core/domain/Text.js"
import { findHeader, type Naming, nearMiss } from "./Header.js"
import { problem, type Sheet, textsOf } from "./Sheet.js"

/** A sheet of a workbook, which is read only when it is asked for. */
export interface Tab {
  readonly name: string
  readonly isVisible: boolean
  /** Whether the workbook opens on it. */
  readonly isActive: boolean
  readonly read: () => Sheet
}

export const sheetNamed = (file: string, tabs: ReadonlyArray<Tab>, wanted: string): Sheet => {
  const names = tabs.map(({ name }) => name)
  const tab = tabs.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase())
  if (!tab) throw problem({ file }, `it has no sheet ${quote(wanted)}.`, suggest(wanted, names))
  return tab.read()
}

/**
 * The only visible sheet that has rows for the inputs. Among several, the one that the workbook opens on must also name
 * more inputs than any other: by itself, either sign may be chance.
 */
export const sheetMeant = (file: string, tabs: ReadonlyArray<Tab>, naming: Naming): Sheet => {
  const shown = tabs
    .filter(({ isVisible }) => isVisible)
    .map((tab) => {
      const sheet = tab.read()
      const header = findHeader(sheet.lines, naming)
      const hasRows = header !== undefined && header.index + 1 < sheet.lines.length
      return { ...tab, sheet, matches: header?.matches ?? 0, hasRows }
    })
  const isNearly = ({ lines: [first, second] }: Sheet): boolean =>
    first !== undefined && second !== undefined && naming.names.some((name) => nearMiss(name, textsOf(first)))
  const possible = shown.filter(
    ({ sheet, matches, hasRows, isActive }) => hasRows || (isActive && (matches > 0 || isNearly(sheet))),
  )
  const active = shown.find(({ isActive }) => isActive)
  if (active && possible.every((other) => other === active || other.matches < active.matches)) return active.sheet
  const [only = shown.find(({ sheet }) => sheet.lines.length > 0), second] = possible
  if (!second) return only?.sheet ?? { file, lines: [] }
  const listed = possible.map(({ name, isActive }) => `${quote(name)}${isActive ? " (it opens on this one)" : ""}`)
  const example = (possible.find(({ isActive }) => isActive) ?? second).name
  throw problem({ file }, `several sheets may be meant: ${listed.join(", ")}.`, `Name one: --sheet ${quote(example)}`)
}
