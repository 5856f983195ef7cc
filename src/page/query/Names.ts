import { childNodesOf, childrenOf, isElement, isText } from "./Dom.js"
import { contentOf } from "./ShownText.js"

/* Accessible names as Chromium works them out. A page cannot ask the browser for them. */

interface Page {
  readonly role: (element: Element) => string
  readonly labelsOf: (element: Element) => ReadonlyArray<Element>
}

interface Walk {
  /** It has come by `aria-labelledby`, which is followed only once. */
  readonly isReferred: boolean
  /** It began at a hidden element, so what is hidden counts. */
  readonly isHidden: boolean
}

const NAMED_BY_CONTENT =
  /^(button|cell|checkbox|columnheader|gridcell|heading|link|menuitem\w*|option|radio|row|rowheader|switch|tab|tooltip|treeitem|doc-(backlink|biblioref|glossref|noteref))$/

/** What these hold is no part of the name of an element around them. */
const CONTAINER =
  /^(alert|alertdialog|application|article|banner|blockquote|combobox|complementary|contentinfo|dialog|document|feed|figure|form|grid|group|img|image|listbox|log|main|marquee|menu|menubar|navigation|note|progressbar|radiogroup|search|separator|status|table|tablist|tabpanel|timer|toolbar|tree|treegrid)$/

/** Chromium reads through these, whatever role the standard gives them. */
const PLAIN_BOX = ":is(footer, table, details, address):not([role])"

const CONTROL = /^(button|checkbox|combobox|listbox|menuitem\w*|radio|searchbox|slider|spinbutton|switch|tab|textbox)$/
const RANGE = /^(meter|progressbar|scrollbar|slider|spinbutton)$/
const NEVER_SAID = "script, style, noscript, template, title, desc, metadata, defs, symbol"
const NO_CONTENT = "input, select, textarea, img, iframe, video, audio, object"
const CAPTIONS: Readonly<Record<string, string>> = { fieldset: "legend", table: "caption" }
const BUTTONS: Readonly<Record<string, string>> = { submit: "Submit", reset: "Reset", button: "" }

const said = (text: string | null | undefined): string | undefined => (text?.trim() ? text : undefined)

const apart = (text: string): string => ` ${text} `

const referredBy = (element: Element, attribute: string): ReadonlyArray<Element> => {
  const root = element.getRootNode()
  const ids = element.getAttribute(attribute)?.match(/\S+/g) ?? []
  return root instanceof Document || root instanceof ShadowRoot
    ? ids.flatMap((id) => root.getElementById(id) ?? [])
    : []
}

const isRemoved = (element: Element, { display }: CSSStyleDeclaration): boolean =>
  element.matches("[aria-hidden=true], [inert]") ||
  (display !== "contents" && !element.matches("option, area") && !element.checkVisibility())

const isHidden = (element: Element): boolean => {
  const style = getComputedStyle(element)
  return style.visibility !== "visible" || (style.display !== "contents" && !element.checkVisibility())
}

/** `inner` is what the element holds, from which a text that is only spoken stands apart. */
const drawn = (element: Element, part: "::before" | "::after", inner: string): string => {
  const style = getComputedStyle(element, part)
  if (style.content === "none" || style.display === "none" || style.visibility !== "visible") return ""
  const { shown, spoken } = contentOf(style)
  const text = spoken ?? shown
  if (text && style.display !== "inline") return apart(text)
  return spoken && inner ? (part === "::before" ? `${text} ` : ` ${text}`) : text
}

class Namer {
  private readonly visited = new Set<Element>()

  constructor(private readonly page: Page) {}

  nameOf(element: Element): string {
    this.visited.add(element)
    const walk = { isReferred: false, isHidden: isHidden(element) }
    const hasContent = NAMED_BY_CONTENT.test(this.page.role(element)) || element.localName === "summary"
    return (
      this.given(element, walk) ?? said(hasContent ? this.content(element, walk) : "") ?? this.hinted(element) ?? ""
    )
  }

  /** What an element adds to the name of another, with spaces where it stands apart from its neighbours. */
  private part(element: Element, walk: Walk): string {
    if (this.visited.has(element) || element.matches(NEVER_SAID)) return ""
    const style = getComputedStyle(element)
    if (!walk.isHidden && isRemoved(element, style)) return /^(none|inline)/.test(style.display) ? "" : " "
    this.visited.add(element)
    const role = this.page.role(element)
    const shows = walk.isHidden || style.visibility === "visible"
    const own = shows ? (this.value(element, role, walk) ?? this.given(element, walk)) : undefined
    if (own !== undefined) return own && apart(own)
    const isClosed =
      !walk.isReferred && (CONTAINER.test(role) || element.matches("header, hgroup")) && !element.matches(PLAIN_BOX)
    const content = isClosed ? "" : this.content(element, walk)
    const hint = shows && role !== "" && !said(content) ? this.hinted(element) : undefined
    if (hint !== undefined) return apart(hint)
    if (CONTROL.test(role) || element.matches("br, wbr, img, output")) return apart(content)
    return style.display === "inline" || (!content && style.display.startsWith("inline-")) ? content : apart(content)
  }

  private content(element: Element, walk: Walk): string {
    if (element.matches(NO_CONTENT)) return ""
    const showsText = walk.isHidden || getComputedStyle(element).visibility === "visible"
    const parts = [...childNodesOf(element), ...referredBy(element, "aria-owns")].map((child) =>
      isElement(child) ? this.part(child, walk) : isText(child) && showsText ? child.data : "",
    )
    const inner = parts.join("")
    return drawn(element, "::before", inner) + inner + drawn(element, "::after", inner)
  }

  private joined(elements: ReadonlyArray<Element>, walk: Walk): string | undefined {
    return said(elements.map((element) => this.part(element, walk)).join(" "))
  }

  /** By ARIA or by HTML, rather than by what it holds. */
  private given(element: Element, walk: Walk): string | undefined {
    const referred = (walk.isReferred ? [] : referredBy(element, "aria-labelledby")).map((label) => {
      if (label === element) return said(element.ariaLabel) ?? this.native(element, walk) ?? this.content(element, walk)
      this.visited.delete(label)
      return this.part(label, {
        isReferred: true,
        isHidden: isHidden(label) || label.closest("[aria-hidden=true], [inert]") !== null,
      })
    })
    return said(referred.join(" ")) ?? said(element.ariaLabel) ?? this.native(element, walk)
  }

  private native(element: Element, walk: Walk): string | undefined {
    const label = this.joined(this.page.labelsOf(element), walk)
    if (label !== undefined) return label
    const attribute = (name: string): string | undefined => element.getAttribute(name) ?? undefined
    if (element instanceof HTMLInputElement) {
      if (element.type !== "image")
        return BUTTONS[element.type] === undefined ? undefined : said(attribute("value") ?? BUTTONS[element.type])
      return said(attribute("alt")) ?? said(attribute("value")) ?? said(element.title) ?? "Submit"
    }
    if (element.matches("img, area")) return element.matches("[role=none], [role=presentation]") ? "" : attribute("alt")
    if (element.matches("option, optgroup")) return said(attribute("label"))
    if (element instanceof SVGElement) return said(element.querySelector(":scope > title")?.textContent)
    const caption = CAPTIONS[element.localName]
    return this.joined(caption ? childrenOf(element).filter(({ localName }) => localName === caption) : [], walk)
  }

  /** A control inside a label stands for what it holds. */
  private value(element: Element, role: string, walk: Walk): string | undefined {
    if (element instanceof HTMLSelectElement)
      return said([...element.selectedOptions].map(({ label }) => label).join(" "))
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
    const held = isField && element.type !== "password" ? element.value : undefined
    if (RANGE.test(role))
      return said(element.ariaValueText ?? element.ariaValueNow ?? held ?? element.getAttribute("value"))
    if (role === "listbox") return this.joined([...element.querySelectorAll("[aria-selected=true]")], walk)
    return /^(textbox|searchbox|combobox)$/.test(role) ? said(held ?? this.content(element, walk)) : undefined
  }

  private hinted(element: Element): string | undefined {
    return ["title", "placeholder", "aria-placeholder"].map((name) => said(element.getAttribute(name))).find(Boolean)
  }
}

/** Its white space is still to be collapsed. */
export const accessibleName = (page: Page, element: Element): string => new Namer(page).nameOf(element)
