import { ownerOf } from "./Dom.js"
import type { Scan } from "./Scan.js"

/** Splits at the separators that stand outside brackets, strings and escapes. The separators are kept, at odd indexes. */
export const splitSelector = (selector: string, separator: RegExp): ReadonlyArray<string> => {
  const tokens = new RegExp(
    `\\\\[0-9a-f]{1,6} ?|\\\\.|"(?:[^"\\\\]|\\\\.)*"|'(?:[^'\\\\]|\\\\.)*'|[([\\])]|\\s*[+~]\\s*|(${separator.source})`,
    "gi",
  )
  const parts: Array<string> = []
  let depth = 0
  let start = 0
  for (const { 0: token, 1: cut, index } of selector.matchAll(tokens)) {
    depth += token === "(" || token === "[" ? 1 : token === ")" || token === "]" ? -1 : 0
    if (cut === undefined || depth > 0) continue
    parts.push(selector.slice(start, index), cut)
    start = index + cut.length
  }
  return [...parts, selector.slice(start)]
}

export const COMBINATOR = /\s*>\s*|\s+/

/** As `matches`, but a space or a `>` also steps into a shadow root. */
const matchesAcrossRoots = (element: Element, parts: ReadonlyArray<string>, last: number, scope?: Element): boolean => {
  if (parts[last] === ":scope" ? element !== scope : !element.matches(parts[last] ?? "*")) return false
  if (last === 0) return true
  for (let owner = ownerOf(element); owner; owner = ownerOf(owner)) {
    if (matchesAcrossRoots(owner, parts, last - 2, scope)) return true
    if (parts[last - 1]?.includes(">")) break
  }
  return false
}

export const queryCss = (scan: Scan, written: string, scope?: Element): ReadonlyArray<Element> => {
  const selector = written.trim().replace(/^>/, ":scope >")
  // The browser's own query also throws for a selector that is not valid.
  const found = [...(scope ?? document).querySelectorAll(selector)]
  if (scan.shadowRoots.length === 0) return found
  const chains = splitSelector(selector, /,/)
    .filter((_, index) => index % 2 === 0)
    .map((chain) => splitSelector(chain.trim(), COMBINATOR))
  const native = new Set(found)
  // In the document itself, the browser has missed nothing.
  const shadowed = new Set(scan.shadowRoots.flatMap((root) => [...root.querySelectorAll("*")]))
  const matchesAcross = (element: Element): boolean =>
    (scope !== undefined || shadowed.has(element)) &&
    chains.some((parts) => matchesAcrossRoots(element, parts, parts.length - 1, scope))
  return scan.inside(scope).filter((element) => native.has(element) || matchesAcross(element))
}
