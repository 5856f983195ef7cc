import type { CDPSession, Frame } from "playwright-core"
import { scrubbedIn } from "../../core/domain/Secret.js"
import { type CopiedNode, ENTRIES, type Entries } from "../../page/snapshot/Copy.js"
import type { Session } from "../Session.js"
import { scrubTexts } from "../snapshot/Texts.js"

/* Whether a secret would be on paper. The browser's own layout tells, since it has closed shadow roots and generated text. */

interface Laid {
  readonly url: string
  readonly nodes: ReadonlyArray<CopiedNode>
  /** What a PDF holds besides its pages. */
  readonly extras: ReadonlyArray<string>
}

/** Of the documents in one process. */
const layoutsOf = async (cdp: CDPSession): Promise<ReadonlyArray<Laid>> => {
  const computedStyles = ["visibility", "-webkit-text-security"]
  const { documents, strings } = await cdp.send("DOMSnapshot.captureSnapshot", { computedStyles })
  await cdp.detach()
  const at = (index = -1): string => strings[index] ?? ""
  return documents.map(({ nodes, layout, documentURL, baseURL, title }, position) => {
    const { parentIndex = [], nodeName = [], nodeValue = [], attributes = [], optionSelected } = nodes
    const values = new Map(
      [nodes.inputValue, nodes.textValue].flatMap(
        (rare) => rare?.index.map((node, row) => [node, at(rare.value[row])] as const) ?? [],
      ),
    )
    const drawn = new Map<number, string>()
    for (const [row, node] of layout.nodeIndex.entries()) {
      const [visibility, mask] = layout.styles[row]?.map(at) ?? []
      if (visibility === "visible" && mask === "none")
        drawn.set(node, `${drawn.get(node) ?? ""}${at(layout.text[row])}`)
    }
    const attribute = (node: number, name: string): string => {
      const pairs = attributes[node] ?? []
      return at(pairs.find((_, index) => index % 2 === 1 && at(pairs[index - 1]) === name))
    }
    const chosen = new Set(optionSelected?.index)
    const isInDrawnSelect = (option: number): boolean =>
      drawn.has(parentIndex[option] ?? -1) ||
      (at(nodeName[parentIndex[option] ?? -1]) === "OPTGROUP" && isInDrawnSelect(parentIndex[option] ?? -1))
    const textOf = (node: number, parent: number): string => {
      const isOption =
        at(nodeName[parent]) === "OPTION" && (drawn.has(parent) || (chosen.has(parent) && isInDrawnSelect(parent)))
      if (!drawn.has(node)) return isOption ? at(nodeValue[node]) : ""
      const isLegible = !/^(password|checkbox|radio)$/i.test(attribute(node, "type"))
      return (
        (isLegible && values.get(node)) || drawn.get(node) || attribute(node, "placeholder") || attribute(node, "alt")
      )
    }
    const links = [...drawn.keys()].flatMap((node) => attribute(node, "href") || [])
    return {
      url: at(documentURL),
      nodes: parentIndex.map((parent, node) => {
        const tag = at(nodeName[node]).toLowerCase()
        return { parent, tag: /^(#text|::)/.test(tag) ? undefined : tag, text: textOf(node, parent) }
      }),
      extras: [
        ...links.map((link) => (URL.canParse(link, at(baseURL)) ? new URL(link, at(baseURL)).href : link)),
        ...(position === 0 ? [at(title)] : []),
      ],
    }
  })
}

/** Runs in the page. A field may regroup or cut a secret beyond what scrubbing finds. */
const showsEntry = (fields: Array<HTMLInputElement>, key: string): boolean => {
  const entries: Entries | undefined = Reflect.get(window, Symbol.for(key))
  return fields.some(
    (field) =>
      entries?.fields.has(field) &&
      /[\p{L}\p{N}]/u.test(field.value ?? field.textContent) &&
      field.type !== "password" &&
      field.checkVisibility({ visibilityProperty: true }) &&
      getComputedStyle(field).getPropertyValue("-webkit-text-security") === "none",
  )
}

/** Says which secret shows and where, if any does. */
export const secretOnPaper = async (session: Session, frames: ReadonlyArray<Frame>): Promise<string | undefined> => {
  const { context, page, scrubber } = session
  // Only a frame in another process has a session of its own. The others are in their parent's layout.
  const others = await Promise.allSettled(
    frames.filter((frame) => frame.parentFrame()).map((frame) => context.newCDPSession(frame)),
  )
  const sessions = [
    await context.newCDPSession(page),
    ...others.flatMap((each) => (each.status === "fulfilled" ? each.value : [])),
  ]
  for (const { url, nodes, extras } of (await Promise.all(sessions.map(layoutsOf))).flat()) {
    const mark = scrubbedIn([...scrubTexts(nodes, scrubber, false), ...extras.map(scrubber.text)].join("\n"))
    if (mark) return `${mark} shows on ${url}`
  }
  for (const frame of frames)
    if (await frame.locator("input, textarea, [contenteditable]").evaluateAll(showsEntry, ENTRIES))
      return `a field on ${frame.url()} shows a secret that was entered into it`
  // A page without a title gives the PDF its address for one.
  const mark = (await page.title()) ? undefined : scrubbedIn(scrubber.text(page.url()))
  return mark && `${mark} is in the address of ${page.url()}, which has no other title`
}
