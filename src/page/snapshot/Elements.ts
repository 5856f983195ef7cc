import { STATE } from "../../core/domain/Snapshot.js"
import { SECRET_NAME } from "../../core/domain/Tokens.js"
import { type CopiedNode, type CopiedSheet, ENTRIES, type Entries } from "./Copy.js"

export const MASK = "••••••••"
const STATES = ["hover", "focus", "focus-visible", "focus-within", "target"]
const ANY_STATE = STATES.map((state) => `:${state}`).join()
const PICTURE = "img, canvas, video, object, embed, input[type=image]"
/** A larger drawing may be a QR code of a secret. */
const ICON_SIZE = 64
/** A longer one is data for a script, and would only crowd out the rest of the page. */
const MAX_ATTRIBUTE_LENGTH = 200_000

const rulesOf = (sheet: CSSStyleSheet): ReadonlyArray<CSSRule> | undefined => {
  try {
    return [...sheet.cssRules]
  } catch {
    // It is another origin's.
    return undefined
  }
}

/** The source is truer than the browser's spelling of it, unless a script has added rules since. */
const sourceOf = (sheet: CSSStyleSheet, rules: ReadonlyArray<CSSRule>): string | undefined => {
  const source = sheet.href ? undefined : sheet.ownerNode?.textContent
  if (!source || rules.some((rule) => rule instanceof CSSImportRule)) return undefined
  const parsed = new CSSStyleSheet()
  parsed.replaceSync(source)
  return parsed.cssRules.length === rules.length ? source : undefined
}

export const copySheet = (sheet: CSSStyleSheet): CopiedSheet => {
  const rules = rulesOf(sheet)
  return {
    url: sheet.href ?? undefined,
    text: rules && (sourceOf(sheet, rules) ?? rules.map(({ cssText }) => cssText).join("\n")),
    media: sheet.disabled ? "not all" : sheet.media.mediaText,
  }
}

const pictureOf = (element: Element): string | undefined => {
  if (element instanceof HTMLImageElement) return element.currentSrc
  if (element instanceof HTMLInputElement) return element.src
  if (element instanceof HTMLVideoElement) return element.poster
  try {
    return element instanceof HTMLCanvasElement ? element.toDataURL("image/webp") : undefined
  } catch {
    // Another origin's image was drawn on it.
    return undefined
  }
}

export const tookSecret = (element: Element): boolean => {
  const entries: Entries | undefined = Reflect.get(window, Symbol.for(ENTRIES))
  return element.matches("input, textarea, :read-write") && (entries?.fields.has(element) ?? false)
}

const heldBy = (field: HTMLInputElement | HTMLTextAreaElement): string | undefined => {
  if (/^(checkbox|radio|file)$/.test(field.type) || field.value === "") return undefined
  if (/^(submit|button|reset)$/.test(field.type)) return field.value
  const isSecret =
    tookSecret(field) ||
    SECRET_NAME.test(`${field.type} ${field.name} ${field.id} ${field.autocomplete}`) ||
    /^(disc|circle|square)$/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"))
  return isSecret ? MASK : field.value
}

/** One element without its children. Whatever draws pixels becomes an image of the same size. */
export const copyElement = (element: Element, shows: boolean, pictures: boolean): Omit<CopiedNode, "parent"> => {
  const attributes = Object.fromEntries(
    [...element.attributes].flatMap(({ name, value }) =>
      name === "src" || value.length > MAX_ATTRIBUTE_LENGTH ? [] : [[name, value]],
    ),
  )
  if (element.matches(ANY_STATE)) attributes[STATE] = STATES.filter((state) => element.matches(`:${state}`)).join(" ")
  const isDrawing =
    !pictures && element instanceof SVGSVGElement && Math.min(element.clientWidth, element.clientHeight) > ICON_SIZE
  if (isDrawing || element.matches(PICTURE)) {
    const { width, height, display } = getComputedStyle(element)
    attributes.style = `${attributes.style ?? ""};width:${width};height:${height};display:${display}`
    return { tag: "img", attributes, picture: (pictures && shows && pictureOf(element)) || undefined }
  }
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement)
    return { tag: element.localName, attributes, text: `${element.value}` }
  const { scrollLeft, scrollTop } = element
  return {
    tag: element.localName,
    svg: element instanceof SVGElement || undefined,
    attributes,
    text: isField && shows ? heldBy(element) : undefined,
    chosen: element.matches(":checked") || undefined,
    onTop: element.matches("dialog:modal, :popover-open") || undefined,
    scroll: scrollLeft || scrollTop ? [scrollLeft, scrollTop] : undefined,
  }
}
