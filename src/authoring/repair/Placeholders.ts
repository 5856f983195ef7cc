import { placeholdersIn, substitute, type Values } from "../../../packages-std/browser/authoring.js"
import { mapStrings, mapTexts, toJson } from "../../core/domain/Json.js"
import type { Target } from "../../core/domain/Target.js"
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
  return (old.match(/\$\{\{.*?\}\}/gs) ?? []).reduce(
    (now, placeholder) =>
      now.replace(
        new RegExp(`(?<![\\p{L}\\p{N}])${escapeRegExp(fill(placeholder))}(?![\\p{L}\\p{N}])`, "u"),
        () => placeholder,
      ),
    text,
  )
}

/** Undefined where the new target has no place for one of the old one's placeholders, and so means something else. */
export const withPlaceholders = (filled: Target, old: Target, values: Values): Target | undefined => {
  const written = stringsIn(old).filter(([, text]) => text.includes("${{"))
  const target = mapTexts(filled, (text, path) =>
    path.at(-1) === "role"
      ? text
      : written.reduce((now, each) => restoreText(now, `${path.at(-1)}`, each, values), text),
  )
  return namesIn(target) === namesIn(old) ? target : undefined
}

/** The texts of a target that a person would read, as opposed to selectors. */
export const wordsIn = (target: Target): ReadonlyArray<string> =>
  stringsIn(target).flatMap(([key, text]) => (/^(css|xpath|role)$/.test(key) ? [] : text))
