import { placeholdersIn, substitute, type Values } from "../../../packages-std/browser/authoring.js"
import { canonical } from "../../core/domain/Digest.js"
import { mapStrings, mapTexts, toJson } from "../../core/domain/Json.js"
import { partsOf, type Target } from "../../core/domain/Target.js"
import { escapeRegExp } from "../../core/domain/Text.js"

/* The page sees a target with its values filled in. A Recording must get it back with `${{ }}` in their place. */

type Written = readonly [key: string, text: string]

const stringsIn = (target: Target): ReadonlyArray<Written> => {
  const found: Array<Written> = []
  mapStrings(toJson(target), (text, path) => found.push([`${path.at(-1)}`, text]))
  return found
}

const namesIn = (target: Target): string =>
  `${stringsIn(target)
    .flatMap(([, text]) => placeholdersIn(text))
    .sort()}`

const restoreText = (text: string, key: string, [oldKey, old]: Written, values: Values): string => {
  const fill = (part: string): string => substitute({ [oldKey]: part }, values)[oldKey] ?? ""
  const isCode = (name: string): boolean => name === "css" || name === "xpath"
  if (isCode(key) !== isCode(oldKey)) return text
  if (text === fill(old)) return old
  if (key === "css") {
    const starts = [...old.matchAll(/[\s>]/g)].map(({ index }) => old.slice(0, index))
    const start = starts.findLast((each) => text.startsWith(`${fill(each)} `))
    return start === undefined ? text : start + text.slice(fill(start).length)
  }
  // "Lamp shade" is no new name for the input "Lamp", but "Remove Lamp" is one for "Delete Lamp".
  if (isCode(key) || /^\$\{\{[^}]*\}\}$/.test(old)) return text
  const placeholders = (old.match(/\$\{\{.*?\}\}/gs) ?? []).filter((placeholder) => fill(placeholder) !== "")
  return placeholders.reduce(
    (now, placeholder) =>
      now.replace(
        new RegExp(`(?<![\\p{L}\\p{N}])${escapeRegExp(fill(placeholder))}(?![\\p{L}\\p{N}])`, "u"),
        () => placeholder,
      ),
    text,
  )
}

const rowsIn = (target: Target): ReadonlyArray<Target> => partsOf(target).filter(({ row }) => row)

/** The page gets the list's `each` with the row's own texts, where an op says `row`. */
const withRow = (filled: Target, old: Target, values: Values): Target => {
  const rows = new Map(rowsIn(old).map((row) => [canonical(substitute(row, values)), row]))
  const restore = (target: Target): Target => {
    const { within, has } = target
    const inner = { ...(within && { within: restore(within) }), ...(has && { has: restore(has) }) }
    return rows.get(canonical(target)) ?? { ...target, ...inner }
  }
  return restore(filled)
}

/** Undefined where the new target has no place for the old one's row or one of its placeholders, and so means something else. */
export const withPlaceholders = (filled: Target, old: Target, values: Values): Target | undefined => {
  const written = stringsIn(old).filter(([, text]) => text.includes("${{"))
  const target = mapTexts(withRow(filled, old, values), (text, path) =>
    path.at(-1) === "role"
      ? text
      : written.reduce((now, each) => restoreText(now, `${path.at(-1)}`, each, values), text),
  )
  const keepsRow = rowsIn(target).length === rowsIn(old).length && !partsOf(target).some(({ cells }) => cells)
  return keepsRow && namesIn(target) === namesIn(old) ? target : undefined
}

/** The texts of a target that a person would read, and perhaps its selectors too. */
export const wordsIn = (target: Target, withSelectors: boolean): ReadonlyArray<string> =>
  stringsIn(target).flatMap(([key, text]) =>
    key === "role" || (!withSelectors && /^(css|xpath)$/.test(key)) ? [] : text,
  )
