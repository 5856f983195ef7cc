import type { Reading } from "../../core/capability/Browser.js"
import type { Clue, Evidence } from "../../core/domain/Evidence.js"
import { looksGenerated } from "../../core/domain/Generated.js"
import type { By, Locator, Varying } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse } from "../../core/domain/Text.js"
import { lastingAddressOf } from "./Addresses.js"
import { CLUES, captionOf, outlineOf } from "./Clues.js"
import { hasStem, letteringOf, stemOf } from "./Figures.js"
import { dialogOf, isOutOfReach } from "./Layers.js"
import { type Bounds, locate, peersOf, placed, single } from "./Resolve.js"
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
const factsOf = (
  scan: Scan,
  element: Element,
  { hasText }: Target,
  reads: Reading | undefined,
): ReadonlyMap<By, string> => {
  const isField = element.matches(FIELD)
  const attribute = reads?.attribute
  const readsText = reads !== undefined && attribute === undefined && !isField
  const isNamedByOthers = scan.labels(element).length > 0
  const readsIcon = attribute !== undefined && !isField && scan.text(element) === ""
  const needsCaption =
    readsText || readsIcon || (isField && !isNamedByOthers && !element.matches("[type=checkbox], [type=radio]"))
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
    if (!value || (by !== "path" && value.length > MAX_CLUE_LENGTH)) continue
    if (
      by === "destination" ? value !== lastingAddressOf(scan, element) : MACHINE_MADE.has(by) && looksGenerated(value)
    )
      continue
    if (MACHINE_MADE.has(by) && isSlugOf(value, read)) continue
    const repeatsName = (by === "text" || by === "label" || by === "placeholder") && value === facts.get("name")
    if (!repeatsName && (attribute === undefined || value !== element.getAttribute(attribute)))
      facts.set(by, by === "kind" ? withoutSlugs(value, read) : value)
  }
  // In a table with column headers, the cell before a value is another value.
  if (facts.has("column") && captionOf(scan, element)?.loose) facts.delete("caption")
  // The author left the rest of its words out on purpose. All of a text that is read is no such choice.
  const part = collapse(hasText ?? "")
  if (part && part !== read) {
    for (const by of ["name", "text", "label"] as const) if (facts.get(by) !== part) facts.delete(by)
    facts.set("hasText", part)
  }
  return facts
}

/** The first of these that an element has is what makes another element look like it. */
const LOOKS: ReadonlyArray<By> = ["name", "text", "hasText", "label", "placeholder", "column", "caption", "kind"]

/** Gathers the evidence for an element, and tries each clue against the page. */
export const describe = (scan: Scan, element: Element, target: Target, reads: Reading | undefined): Evidence => {
  const role = scan.role(element) || undefined
  const tag = element.localName
  const byRole = WIDGET.test(role ?? "")
  const known = factsOf(scan, element, target, reads)
  const facts = [...known, ["target", target] as const]
  const locatorOf = (by: By, value: Locator["value"]): Locator => ({
    by,
    value,
    role: byRole ? role : undefined,
    tag: !byRole && (by === "caption" || by === "column" || by === "hasText") ? tag : undefined,
  })
  const [look] = LOOKS.flatMap((wanted) => facts.filter(([by]) => by === wanted))
  const shown = { hidden: !scan.visible(element), hasText: known.get("hasText") }
  const lookAlikes = (bounds: Bounds): ReadonlyArray<Element> => {
    const locator = look && locatorOf(look[0], look[1])
    // "12 comments" is one of many, though no other row has 12 today.
    const stem = locator?.by === "name" && byRole ? stemOf(scan, element) : undefined
    if (!locator || stem === undefined) return locator ? locate(scan, locator, bounds) : []
    return placed(
      scan,
      locator,
      peersOf(scan, locator, bounds).filter((peer) => hasStem(scan, peer, stem)),
    )
  }
  const dialog = dialogOf(element)
  const isBehind = (other: Element): boolean => !dialogOf(other) && isOutOfReach(scan, other)
  const inDialog =
    (dialog && (dialog.matches(":modal, [aria-modal=true]") || lookAlikes(shown).some(isBehind))) || undefined
  const bounds = { ...shown, inDialog, hidden: shown.hidden || target.hidden === true }
  const isOnly = (matches: ReadonlyArray<Element>): boolean =>
    matches.includes(element) && single(scan, matches) !== undefined
  const finds = (locator: Locator): boolean => isOnly(locate(scan, locator, bounds))

  const matches = lookAlikes({ ...shown, inDialog })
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
  const varyingOf = (name: string): Varying | undefined => {
    const lettering = letteringOf(name)
    if (!/\d/.test(name) || !/\p{L}/u.test(lettering)) return undefined
    const locator = { ...locatorOf("name", name), row: repeated && row }
    const peers = peersOf(scan, locator, bounds).filter((peer) => letteringOf(scan.name(peer)) === lettering)
    const address = reads?.attribute === "href" ? undefined : lastingAddressOf(scan, element)
    const varying = {
      stem: stemOf(scan, element),
      address: address && address.length <= MAX_CLUE_LENGTH ? address : undefined,
    }
    return (varying.stem ?? varying.address) && isOnly(placed(scan, locator, peers)) ? varying : undefined
  }
  const varying = varyingOf(known.get("name") ?? "")
  return { tag, role, byRole, clues, row, repeated, looseCaption, inDialog, varying, outline: outlineOf(element) }
}
