import { childNodesOf, isElement, isText } from "./Dom.js"

/* White space that the layout may merge is written as these two, and settled when the text is whole. */
const SPACE = "\uf8f0"
const BREAK = "\uf8f1"

const NO_TEXT: ReadonlySet<string> = new Set([
  "script",
  "style",
  "noscript",
  "template",
  "select",
  "textarea",
  "iframe",
  "title",
  "desc",
  "head",
])

export const isInline = ({ display }: CSSStyleDeclaration): boolean => /^(inline|contents|ruby|math)/.test(display)

export const transform = (text: string, { textTransform }: CSSStyleDeclaration): string => {
  if (textTransform === "uppercase") return text.toUpperCase()
  if (textTransform === "lowercase") return text.toLowerCase()
  return textTransform === "capitalize"
    ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase())
    : text
}

/** The strings of a `content`. Those behind a slash are what a screen reader says in their place. */
export const contentOf = ({ content }: CSSStyleDeclaration): { shown: string; spoken: string | undefined } => {
  const sides = [""]
  for (const [token, string = ""] of content.matchAll(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//gs))
    sides.push(token === "/" ? "" : sides.pop() + string)
  const [shown = "", spoken] = sides.map((side) =>
    side.replace(
      /\\(?:([0-9a-f]{1,6}) ?|(.))/gi,
      (_, hex, char) => char ?? String.fromCodePoint(Number.parseInt(hex, 16)),
    ),
  )
  return { shown, spoken }
}

const settle = (text: string): string =>
  text.replace(/[\uf8f0\uf8f1]+/g, (run: string, index: number) => {
    if (index === 0 || index + run.length === text.length) return ""
    return run.includes(BREAK) ? "\n" : text[index - 1] === "\n" || text[index + run.length] === "\n" ? "" : " "
  })

const isRaised = (element: Element, style: CSSStyleDeclaration): boolean =>
  element.localName === "sup" ||
  style.verticalAlign === "super" ||
  (isInline(style) && /top$/.test(style.verticalAlign))

export interface Options {
  /** As the screen has it: in its letter case, and with the text that a style sheet draws. */
  readonly transformed?: boolean | undefined
  /** Leave out what is struck through, and make raised cents a fraction. */
  readonly figure?: boolean | undefined
}

/** Reads text as it is rendered. One reader remembers what it has read, so it must not outlive a change of the page. */
export class TextReader {
  private readonly known = new Map<Element, string>()
  /** For a figure: what has been read so far, and the size of its last digit. */
  private before = ""
  private digitSize = 0

  constructor(private readonly options: Options = {}) {}

  read(element: Element): string {
    this.before = ""
    return settle(this.textOf(element))
  }

  private textOf(element: Element): string {
    let text = this.known.get(element)
    if (text === undefined) {
      text = this.render(element)
      if (!this.options.figure) this.known.set(element, text)
    }
    return text
  }

  private render(element: Element): string {
    const name = element.localName
    if (NO_TEXT.has(name)) return ""
    const style = getComputedStyle(element)
    const { display } = style
    if (display === "none" || (display !== "contents" && name !== "option" && !element.checkVisibility())) return ""
    if (name === "br") return "\n"
    if (element instanceof HTMLInputElement) return /^(submit|button|reset)$/.test(element.type) ? element.value : ""
    const edge = isInline(style) ? "" : display === "table-cell" ? SPACE : BREAK
    if (this.options.figure) {
      if (style.textDecorationLine.includes("line-through") || /^(del|s|strike)$/.test(name)) return SPACE
      const special = this.raisedFigure(element, style)
      if (special !== undefined) return special
    }
    const showsText = style.visibility === "visible" && !(element instanceof HTMLDetailsElement && !element.open)
    let text = edge + this.drawn(element, "::before")
    for (const child of childNodesOf(element)) {
      if (isElement(child)) text += this.textOf(child)
      else if (showsText && isText(child)) text += this.written(child.data, style)
    }
    return text + this.drawn(element, "::after") + edge
  }

  /** The text that a style sheet draws, but for icons. */
  private drawn(element: Element, part: "::before" | "::after"): string {
    if (!this.options.transformed) return ""
    const style = getComputedStyle(element, part)
    if (!style.content.includes('"') || style.display === "none" || style.visibility !== "visible") return ""
    if (style.opacity === "0" || style.fontSize === "0px") return ""
    const text = contentOf(style).shown.replace(/\p{Co}/gu, "")
    const edge = isInline(style) ? "" : SPACE
    return text.trim() === "" ? "" : edge + this.written(text, style) + edge
  }

  private written(data: string, style: CSSStyleDeclaration): string {
    const mode = style.whiteSpaceCollapse
    const spaced =
      mode === "collapse"
        ? data.replace(/[ \t\n\r\f]+/g, SPACE)
        : mode === "preserve-breaks"
          ? data.replace(/[ \t]+/g, SPACE)
          : data
    if (this.options.figure && data.trim() !== "") {
      this.before = this.before.slice(-20) + data.trim()
      this.digitSize = Number.parseFloat(style.fontSize)
    }
    return this.options.transformed ? transform(spaced, style) : spaced
  }

  /** Digits that are raised, or smaller than those before them, are cents or a footnote's mark; never more digits. */
  private raisedFigure(element: Element, style: CSSStyleDeclaration): string | undefined {
    const [, digits, unit] = /^\s*(\d{1,3})(\s*\D{0,4})$/.exec(element.textContent ?? "") ?? []
    if (digits === undefined) return undefined
    const whole = /\d[\d.,]*$/.exec(this.before)?.[0]
    const raised = isRaised(element, style)
    if (whole === undefined) return element.localName === "sup" && /\p{L}$/u.test(this.before) ? "" : undefined
    if (/[.,]$/.test(whole) || !(raised || Number.parseFloat(style.fontSize) < this.digitSize)) return undefined
    if (digits.length !== 2 || /[.,]\d\d$/.test(whole)) return raised ? `${SPACE}^${digits}${unit}` : undefined
    this.before = ""
    return `${whole.includes(".") ? "," : "."}${digits}${unit}`
  }
}
