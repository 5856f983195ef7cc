import { computeAccessibleName, getRole } from "dom-accessibility-api"
import { collapse, words } from "../../core/domain/Text.js"
import { addressOf } from "./Addresses.js"
import { CONTROL, childNodesOf, DIALOG, descendantsOf, isConcealed, isElement, isText, isVisible } from "./Dom.js"
import { accessibleName } from "./Names.js"
import { isInline, TextReader } from "./ShownText.js"

const memo = <Key, Value>(compute: (key: Key) => Value): ((key: Key) => Value) => {
  const known = new Map<Key, Value>()
  return (key) => {
    const value = known.get(key) ?? compute(key)
    known.set(key, value)
    return value
  }
}

const MORE_ROLES: ReadonlyMap<string, string> = new Map([
  ["p", "paragraph"],
  ["blockquote", "blockquote"],
  ["caption", "caption"],
  ["code", "code"],
  ["strong", "strong"],
  ["em", "emphasis"],
  ["time", "time"],
  ["meter", "meter"],
  ["search", "search"],
])

/** The library's roles, completed where browsers and Playwright know more. Empty for none. */
const roleOf = (element: Element): string => {
  const role = getRole(element)
  if (element instanceof HTMLInputElement && !role)
    return element.type === "file" ? "button" : element.type === "hidden" ? "" : "textbox"
  if (
    role === "columnheader" &&
    element.matches("th:not([role], [scope=col])") &&
    element.parentElement?.querySelector(":scope > td")
  ) {
    return element.closest("thead") ? role : "rowheader"
  }
  if (role === "cell" && element.closest("table")?.matches("[role=grid], [role=treegrid]")) return "gridcell"
  return role === "presentation" || role === "none" ? "" : (role ?? MORE_ROLES.get(element.localName) ?? "")
}

/** The only elements that have these roles without saying so. Asking every element for its role is most of a look. */
const BEARERS: ReadonlyMap<string, string> = new Map([
  ["button", "button, input, summary"],
  ["link", "a, area, link"],
  ["heading", "h1, h2, h3, h4, h5, h6"],
  ...["textbox", "searchbox", "combobox", "checkbox", "radio"].map(
    (role) => [role, "input, select, textarea"] as const,
  ),
])

/** Icon fonts draw with private characters, which nobody could type. */
const readable = (text: string): string => collapse(text.replace(/\p{Co}/gu, ""))

const NAMED_BY_CONTENT = /^(link|button|heading|tab|menuitem|cell|gridcell|columnheader|rowheader|row|treeitem)$/
const NAMED_OTHERWISE = "[aria-label], [aria-labelledby], input, select, textarea, area"

/** These show their value, which is no text in the markup. */
const INPUT_BUTTON = "input[value]"

/** One look at the page. Everything is worked out when first asked for, and once. */
export class Scan {
  private readonly reader = new TextReader()
  private labelsByControl: ReadonlyMap<Element | null, ReadonlyArray<Element>> | undefined
  private open: ReadonlyArray<Element> | undefined
  private linksByAddress: ReadonlyMap<string | undefined, ReadonlyArray<Element>> | undefined
  private cached: { elements: ReadonlyArray<Element>; roots: ReadonlyArray<ShadowRoot> } | undefined

  private get tree(): NonNullable<Scan["cached"]> {
    if (!this.cached) {
      const top = document.documentElement
      const elements = top ? descendantsOf(top, [top]) : []
      const hosts = elements.filter((element) => element.shadowRoot)
      this.cached = { elements, roots: hosts.flatMap((host) => host.shadowRoot ?? []) }
    }
    return this.cached
  }

  get shadowRoots(): ReadonlyArray<ShadowRoot> {
    return this.tree.roots
  }

  /** In the document, and then in each shadow root. */
  matching(selector: string): ReadonlyArray<Element> {
    return [document, ...this.shadowRoots].flatMap((root) => [...root.querySelectorAll(selector)])
  }

  /** In the order of the page. */
  inside(scope?: Element): ReadonlyArray<Element> {
    return scope ? this.descendants(scope) : this.tree.elements
  }

  private readonly descendants = memo((scope: Element) => descendantsOf(scope))

  readonly visible = memo(isVisible)

  readonly concealed = memo(isConcealed)

  /** Those that are open. */
  get dialogs(): ReadonlyArray<Element> {
    this.open ??= this.matching(DIALOG).filter(this.visible)
    return this.open
  }

  /** The links in table rows, by their addresses. */
  private get rowLinks(): ReadonlyMap<string | undefined, ReadonlyArray<Element>> {
    this.linksByAddress ??= Map.groupBy(
      this.inside().filter((element) => element.matches("tr a[href]")),
      addressOf,
    )
    return this.linksByAddress
  }

  /**
   * Plain links to one destination count as one element. A link that a script handles may do anything, and so may one
   * that another table row has too, under the same name.
   */
  readonly identity = memo((element: Element): Element | string => {
    const isPlainLink = element.matches("a:not([onclick], [data-method], [data-id], [role=button], [href^='#'])")
    const address = isPlainLink ? addressOf(element) : undefined
    const row = element.closest("tr")
    const repeats = (other: Element): boolean => other.closest("tr") !== row && this.name(other) === this.name(element)
    return !address || (row && this.rowLinks.get(address)?.some(repeats)) ? element : address
  })

  readonly role = memo(roleOf)

  readonly withRole = memo((role: string) => {
    const hasRole = (element: Element): boolean => this.role(element) === role
    if (!BEARERS.has(role)) return this.inside().filter(hasRole)
    const bearers = new Set(this.matching(`[role], ${BEARERS.get(role)}`))
    return this.inside().filter((element) => bearers.has(element) && hasRole(element))
  })

  readonly text = memo((element: Element) =>
    readable(
      element.checkVisibility() || this.visible(element) ? this.reader.read(element) : (element.textContent ?? ""),
    ),
  )

  /** Asking each control for its `labels` would search the whole page each time. */
  private get labelled(): ReadonlyMap<Element | null, ReadonlyArray<Element>> {
    this.labelsByControl ??= Map.groupBy(this.matching("label"), (label): Element | null =>
      label instanceof HTMLLabelElement ? label.control : null,
    )
    return this.labelsByControl
  }

  private takesNameFromContent(element: Element): boolean {
    return NAMED_BY_CONTENT.test(this.role(element)) && !element.matches(NAMED_OTHERWISE) && !this.labelled.has(element)
  }

  mayBeNamed(element: Element, loosened: string): boolean {
    return !this.takesNameFromContent(element) || this.mayShow(element, loosened)
  }

  /** A quick test that spares most of a large page the slow work of reading: a text holds its element's first words. */
  mayShow(element: Element, loosened: string): boolean {
    let holder = element
    for (;;) {
      const first = childNodesOf(holder).find(
        (child) => isElement(child) || (isText(child) && child.data.trim() !== ""),
      )
      if (first && isText(first)) return loosened.includes(words(first.data).join(""))
      if (!first || !isElement(first)) return true
      if (first.matches(`${NAMED_OTHERWISE}, [aria-hidden], [role], svg`) || !this.visible(first)) return true
      holder = first
    }
  }

  private readonly markup = memo((element: Element) =>
    element.textContent.replace(/[\u200b\u00ad]|\p{Co}/gu, "").toLowerCase(),
  )

  private readonly plainWord = memo(
    (text: string) =>
      text
        .toLowerCase()
        .split(" ")
        .findLast((word) => /^[!-~]+$/.test(word)) ?? "",
  )

  /** A quicker test still: what shows a text has one of its words in its markup. */
  mayHold(element: Element, text: string): boolean {
    return (
      this.shadowRoots.length > 0 ||
      this.markup(element).includes(this.plainWord(text)) ||
      element.matches(INPUT_BUTTON)
    )
  }

  labelsOf(element: Element): ReadonlyArray<Element> {
    return this.labelled.get(element) ?? []
  }

  readonly name = memo((element: Element) => readable(accessibleName(this, element)))

  /** The name that release 1 gave it, which stored Recordings hold: "Savedraft" for `Save<b> draft</b>`. */
  private readonly formerName = memo((element: Element) => {
    const hidden = !this.visible(element) || element.closest("[aria-hidden=true]") !== null
    const name = computeAccessibleName(element, { computedStyleSupportsPseudoElements: true, hidden })
    return readable(name) || readable(element.getAttribute("placeholder") ?? "")
  })

  /** This look, with names and captions as release 1 had them. It is asked only where today's match nothing. */
  get former(): Scan {
    const labels = (element: Element): ReadonlyArray<string> => this.labelTexts(element, this.formerName)
    return Object.assign(Object.create(this), { name: this.formerName, labels, concealed: () => false })
  }

  /** What names a field from outside: its labels, or its ARIA label. */
  readonly labels = memo((element: Element) => this.labelTexts(element, this.name))

  private labelTexts(element: Element, nameOf: (element: Element) => string): ReadonlyArray<string> {
    const hasAria = element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby")
    return [...this.labelsOf(element).map(this.text), ...(hasAria ? [nameOf(element)] : [])].filter(Boolean)
  }

  /** The separate texts in an element. A word with a bold part is one; a cell, a link or a button starts another. */
  readonly pieces: (element: Element) => ReadonlyArray<string> = memo((element: Element) => {
    if (element.localName === "img")
      return this.visible(element) ? [readable(element.getAttribute("alt") ?? "")].filter(Boolean) : []
    if (!this.visible(element) || element.matches("select, textarea")) return []
    const children = childNodesOf(element)
    const hasOwnText = children.some((child) => isText(child) && child.data.trim() !== "")
    const pieces: Array<string> = []
    let run = ""
    for (const child of children) {
      if (isText(child)) run += child.data
      if (!isElement(child)) continue
      if (
        hasOwnText &&
        !child.matches(`${CONTROL}, br`) &&
        !child.querySelector(CONTROL) &&
        isInline(getComputedStyle(child))
      ) {
        run += this.reader.read(child)
      } else {
        pieces.push(run)
        for (const piece of this.pieces(child)) pieces.push(piece)
        run = ""
      }
    }
    return [...pieces, run].map(readable).filter(Boolean)
  })
}
