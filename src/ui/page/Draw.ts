import { ASSET, type Mark, type SnapshotDocument, type SnapshotNode, UNSAFE_TAG } from "../../core/domain/Snapshot.js"

/*
 * Builds a snapshot's page inside an iframe, node by node. The frame's sandbox lets no script run, no form be sent and
 * no window open, and its policy lets nothing load. Both hold whatever the snapshot says.
 */

export const SANDBOX = "allow-same-origin"

const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; base-uri 'none'; form-action 'none'"
const SVG = "http://www.w3.org/2000/svg"
const UNSAFE_ATTRIBUTE =
  /^(on|src|(xlink:)?href$|(form)?action$|ping$|target$|download$|sandbox$|autofocus$|http-equiv$)/i
const ASSETS = new RegExp(`url\\("${ASSET}(\\d+)"\\)`, "g")
const NO_PICTURE = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="#8883"/></svg>')}`

export interface Outlined extends Mark {
  readonly element: Element
}

/** Waits for an iframe to hold an empty document of ours. */
const emptied = (iframe: HTMLIFrameElement, quirks: boolean): Promise<Document | null> =>
  new Promise((resolve) => {
    iframe.addEventListener("load", () => resolve(iframe.contentDocument), { once: true })
    iframe.srcdoc = `${quirks ? "" : "<!doctype html>"}<meta http-equiv="Content-Security-Policy" content="${POLICY}">`
  })

/** A site may use a name that the DOM refuses, or a state that cannot be had again. The rest is still worth seeing. */
const tolerantly = (body: () => void): void => {
  try {
    body()
  } catch {}
}

const create = (
  page: Document,
  { tag = "", svg, attributes = {} }: SnapshotNode,
  fill: (css: string) => string,
): Element => {
  const name = UNSAFE_TAG.test(tag) || !/^[a-z][\w.-]*$/i.test(tag) ? "span" : /^frame$/i.test(tag) ? "iframe" : tag
  const element = svg ? page.createElementNS(SVG, name) : page.createElement(name)
  if (element.localName === "iframe") element.setAttribute("sandbox", SANDBOX)
  for (const [key, value] of Object.entries(attributes))
    if (!UNSAFE_ATTRIBUTE.test(key)) tolerantly(() => element.setAttribute(key, fill(value)))
  const href = attributes.href ?? attributes["xlink:href"]
  if (href !== undefined && name === "a") element.setAttribute("href", "about:srcdoc#link")
  else if (href?.startsWith("#") && svg) element.setAttribute("href", href)
  return element
}

const restore = (element: Element, { text, chosen }: SnapshotNode): void => {
  if (chosen) element.setAttribute(element.localName === "option" ? "selected" : "checked", "")
  if (text === undefined) return
  if (element.localName === "textarea") element.textContent = text
  else element.setAttribute("value", text)
}

export const draw = async (
  iframe: HTMLIFrameElement,
  { quirks, nodes, marks }: SnapshotDocument,
  assets: ReadonlyArray<string>,
): Promise<ReadonlyArray<Outlined>> => {
  const page = await emptied(iframe, quirks)
  const view = page?.defaultView
  if (!page || !view) return []
  const dataAt = (index: string): string | undefined =>
    [assets[Number(index)]].find((asset) => asset?.startsWith("data:"))
  const fill = (css: string): string => css.replace(ASSETS, (_, index: string) => `url("${dataAt(index) ?? "data:,"}")`)
  const sheets = new Map<number, CSSStyleSheet>()
  const sheetAt = (index: number): CSSStyleSheet => {
    const sheet = sheets.get(index) ?? new view.CSSStyleSheet()
    if (!sheets.has(index)) sheet.replaceSync(fill(assets[index] ?? ""))
    sheets.set(index, sheet)
    return sheet
  }

  const made: Array<Element | ShadowRoot | undefined> = []
  const elements: Array<readonly [Element, SnapshotNode]> = []
  for (const [index, node] of nodes.entries()) {
    const parent = made[node.parent]
    if (node.tag === undefined) parent?.append(node.text ?? "")
    else if (node.tag === "#shadow")
      tolerantly(() => {
        if (!parent || !("attachShadow" in parent)) return
        made[index] = Object.assign(parent.attachShadow({ mode: "open" }), {
          adoptedStyleSheets: node.sheets?.map(sheetAt) ?? [],
        })
      })
    else {
      const element = create(page, node, fill)
      if (node.tag === "style") element.textContent = fill(assets[node.sheets?.[0] ?? -1] ?? "")
      if (node.tag === "img")
        element.setAttribute("src", dataAt(node.attributes?.src?.replace(ASSET, "") ?? "-1") ?? NO_PICTURE)
      restore(element, node)
      made[index] = element
      elements.push([element, node])
      parent?.append(element)
    }
  }
  const [root, { sheets: adopted = [] } = {}] = elements[0] ?? []
  const own = new view.CSSStyleSheet()
  // The page was laid out in a browser that shows no scroll bars.
  own.replaceSync(
    "* { scrollbar-width: none !important; scroll-behavior: auto !important; transition: none !important }",
  )
  page.adoptedStyleSheets = [...adopted.map(sheetAt), own]
  page.addEventListener("click", (event) => event.preventDefault())
  // Arrow keys go on stepping through the ops after a click into the page.
  page.addEventListener("keydown", (event) => document.body.dispatchEvent(new KeyboardEvent("keydown", event)))
  if (root) page.documentElement.replaceWith(root)

  const inFrames = await Promise.all(
    elements.flatMap(([element, { frame }]) =>
      frame && element instanceof view.HTMLIFrameElement && element.isConnected ? draw(element, frame, assets) : [],
    ),
  )
  const focused = document.activeElement
  for (const [element, { onTop }] of elements)
    if (onTop && element instanceof view.HTMLElement)
      tolerantly(() => {
        element.removeAttribute("open")
        if (element instanceof view.HTMLDialogElement && !element.popover) element.showModal()
        else element.showPopover()
      })
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true })
  for (const animation of page.getAnimations()) tolerantly(() => animation.finish())
  for (const [element, { scroll }] of elements) if (scroll) element.scrollTo(...scroll)
  const outlined = marks.flatMap((mark) => {
    const element = made[mark.node]
    return element && "localName" in element ? { ...mark, element } : []
  })
  return [...outlined, ...inFrames.flat()]
}
