import { UNSAFE_TAG } from "../../core/domain/Snapshot.js"
import { isElement, isText } from "../query/Dom.js"
import type { CopiedNode, Copier, Copy } from "./Copy.js"
import { copyElement, copySheet, MASK, tookSecret } from "./Elements.js"
import { findSubjects } from "./Marks.js"

/* Copies a document without changing it. Nothing is cut short here, since scrubbing comes later: a node is whole or absent. */

const copy: Copier = (order) => {
  const { marked, framed } = findSubjects(order)
  const nodes: Array<CopiedNode> = []
  const places = new Map<Element, number>()
  const sheets = new Map<CSSStyleSheet, number>()
  const frames: Array<Element> = []
  let characters = 0
  let pictureRoom = order.characters
  let cut = false

  const add = (node: CopiedNode): number => {
    characters += Object.values(node.attributes ?? {}).reduce((sum, { length }) => sum + length, node.text?.length ?? 0)
    cut ||= nodes.length >= order.nodes || characters > order.characters
    return cut ? -1 : nodes.push(node) - 1
  }
  const numbered = (used: ReadonlyArray<CSSStyleSheet>): ReadonlyArray<number> =>
    used.map((sheet) => {
      if (!sheets.has(sheet)) sheets.set(sheet, sheets.size)
      return sheets.get(sheet) ?? 0
    })

  const visitElement = (element: Element, parent: number, parentShows: boolean): void => {
    if (
      element instanceof HTMLStyleElement ||
      element instanceof HTMLLinkElement ||
      element instanceof SVGStyleElement
    ) {
      if (element.sheet) add({ parent, tag: "style", sheets: numbered([element.sheet]) })
      return
    }
    if (element instanceof HTMLInputElement && element.type === "hidden") return
    // What does not show is where tokens are kept, so only its shape is taken.
    const shows = parentShows && getComputedStyle(element).display !== "none"
    const own = copyElement(element, shows, order.pictures && pictureRoom > 0)
    pictureRoom -= own.picture?.length ?? 0
    if (UNSAFE_TAG.test(own.tag ?? "")) return
    const index = add({ ...own, parent, sheets: parent < 0 ? numbered(document.adoptedStyleSheets) : undefined })
    places.set(element, index)
    if (shows && /^i?frame$/.test(element.localName)) frames.push(element)
    if (/^(img|i?frame|textarea)$/.test(own.tag ?? "")) return
    if (element.childNodes.length > 0 && tookSecret(element)) {
      add({ parent: index, text: MASK })
      return
    }
    const { shadowRoot } = element
    if (shadowRoot)
      visitChildren(
        shadowRoot,
        add({ parent: index, tag: "#shadow", sheets: numbered(shadowRoot.adoptedStyleSheets) }),
        shows,
      )
    visitChildren(element, index, shows)
  }
  const visitChildren = (owner: Node, parent: number, shows: boolean): void => {
    const isLegible = shows && !(isElement(owner) && getComputedStyle(owner).visibility === "hidden")
    for (const child of owner.childNodes) {
      if (cut) return
      if (isElement(child)) visitElement(child, parent, shows)
      else if (isText(child) && shows) add({ parent, text: isLegible ? child.data : child.data.replace(/\S/g, "x") })
    }
  }
  visitElement(document.documentElement, -1, true)

  const result: Copy = {
    base: document.baseURI,
    quirks: document.compatMode === "BackCompat",
    nodes,
    sheets: [...sheets.keys()].map(copySheet),
    marks: marked.map(({ kind, element, sketch }) => ({ kind, sketch, node: places.get(element) ?? -1 })),
    frames: frames.map((frame) => ({ node: places.get(frame) ?? -1, subjects: framed.get(frame) ?? [] })),
    characters,
    cut,
  }
  // Old libraries give arrays a toJSON that turns them into strings.
  const json = JSON.stringify(result, function (this: Record<string, unknown>, key) {
    return this[key]
  })
  return { json, frames }
}

Reflect.set(window, Symbol.for("browserflow.snapshot"), copy)
