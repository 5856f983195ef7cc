import type { Reading } from "../../core/capability/Browser.js"
import type { Clue, Evidence } from "../../core/domain/Evidence.js"
import { looksGenerated } from "../../core/domain/Generated.js"
import type { By, Locator } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import { CLUES, captionOf, outlineOf } from "./Clues.js"
import { locate, single } from "./Resolve.js"
import { Neighbourhood } from "./Rows.js"
import type { Scan } from "./Scan.js"
import { isSlugOf, withoutSlugs } from "./Slugs.js"

const MAX_CLUE_LENGTH = 200

const WIDGET =
  /^(link|button|textbox|searchbox|combobox|listbox|checkbox|radio|switch|slider|spinbutton|tab|menuitem\w*|option|treeitem|heading|img|region|dialog)$/
const FIELD = "input:not([type=submit], [type=button], [type=reset]), select, textarea, [contenteditable]"

/** A `div` that happens to be the only one is known by structure, not by kind. */
const TELLING_KIND = /[.[-]|^(h1|main|output|select|textarea|iframe|table|time)$/

const MACHINE_MADE: ReadonlySet<By> = new Set(["id", "nameAttribute", "destination", "testId"])

/** The clue that each attribute would give away. */
const ATTRIBUTE_CLUES: Readonly<Record<string, ReadonlyArray<By>>> = {
  href: ["destination"],
  src: ["destination"],
  id: ["id"],
  name: ["nameAttribute"],
  value: ["nameAttribute"],
  class: ["kind"],
  placeholder: ["placeholder"],
  "data-testid": ["testId"],
}

/** The facts about an element that are worth keeping, but for what an op will read from it. */
const factsOf = (scan: Scan, element: Element, reads: Reading | undefined): ReadonlyArray<readonly [By, string]> => {
  const isField = element.matches(FIELD)
  const attribute = reads?.attribute
  const readsText = reads !== undefined && attribute === undefined && !isField
  const isNamedByOthers = scan.labels(element).length > 0
  const needsCaption = readsText || (isField && !isNamedByOthers && !element.matches("[type=checkbox], [type=radio]"))
  const skipped = new Set<string>([
    ...(ATTRIBUTE_CLUES[attribute ?? ""] ?? []),
    ...(readsText || isField ? ["text"] : []),
    ...(readsText && !isNamedByOthers ? ["name", "destination"] : []),
    ...(needsCaption ? [] : ["caption", "column"]),
    // A row is named by all that is in it, values and all.
    ...(!isNamedByOthers && !element.matches("iframe") && !WIDGET.test(scan.role(element)) ? ["name"] : []),
  ])
  const read = readsText ? scan.text(element) : ""
  const facts = new Map<By, string>()
  for (const [key, clueOf] of Object.entries(CLUES)) {
    // The keys of CLUES are of this type.
    const by = key as By
    const value = skipped.has(by) ? undefined : clueOf(scan, element)
    if (!value || (by !== "path" && value.length > MAX_CLUE_LENGTH) || (MACHINE_MADE.has(by) && looksGenerated(value)))
      continue
    if (MACHINE_MADE.has(by) && isSlugOf(value, read)) continue
    const repeatsName = (by === "text" || by === "label" || by === "placeholder") && value === facts.get("name")
    if (!repeatsName && (attribute === undefined || value !== element.getAttribute(attribute)))
      facts.set(by, by === "kind" ? withoutSlugs(value, read) : value)
  }
  // In a table with column headers, the cell before a value is another value.
  if (facts.has("column") && captionOf(scan, element)?.loose) facts.delete("caption")
  return [...facts]
}

/** The first of these that an element has is what makes another element look like it. */
const LOOKS: ReadonlyArray<By> = ["name", "text", "label", "placeholder", "column", "caption", "kind"]

/** Gathers the evidence for an element, and tries each clue against the page. */
export const describe = (scan: Scan, element: Element, target: Target, reads: Reading | undefined): Evidence => {
  const role = scan.role(element) || undefined
  const tag = element.localName
  const byRole = WIDGET.test(role ?? "")
  const hidden = !scan.visible(element)
  const facts = [...factsOf(scan, element, reads), ["target", target] as const]
  const locatorOf = (by: By, value: Locator["value"]): Locator => ({
    by,
    value,
    role: byRole ? role : undefined,
    tag: !byRole && (by === "caption" || by === "column") ? tag : undefined,
  })
  const finds = (locator: Locator): boolean => {
    const matches = locate(scan, locator, hidden || target.hidden === true)
    return matches.includes(element) && single(scan, matches) !== undefined
  }

  const [look] = LOOKS.flatMap((wanted) => facts.filter(([by]) => by === wanted))
  const matches = look ? locate(scan, locatorOf(look[0], look[1]), hidden) : []
  const alikes = matches.includes(element) && !single(scan, matches) ? matches : [element]
  const neighbourhood = new Neighbourhood(scan, alikes)
  const row = neighbourhood.rowOf(element, target)

  const clues = facts.map(([by, value]): Clue => {
    const locator = locatorOf(by, value)
    const isOnPage = (by !== "kind" || TELLING_KIND.test(`${value}`)) && finds(locator)
    const unique = isOnPage ? "page" : row && finds({ ...locator, row }) ? "row" : "no"
    return { by, value: typeof value === "string" ? value : undefined, unique }
  })
  const looseCaption = (facts.some(([by]) => by === "caption") && captionOf(scan, element)?.loose) || undefined
  const repeated = neighbourhood.isRepeated(element) || undefined
  return { tag, role, byRole, clues, row, repeated, looseCaption, outline: outlineOf(element) }
}
