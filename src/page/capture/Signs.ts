import { childNodesOf, closest, isText, lineOf } from "../query/Dom.js"
import type { Scan } from "../query/Scan.js"
import { isInline } from "../query/ShownText.js"
import type { Sign } from "./Protocol.js"
import { codeTargets } from "./Selectors.js"

/* A message that the person points at. */

const MAX_LENGTH = 2000

const isInSentence = (element: Element): boolean =>
  isInline(getComputedStyle(element)) &&
  element.parentElement !== null &&
  element.parentElement !== document.body &&
  [...childNodesOf(element.parentElement)].some((node) => isText(node) && /\p{L}/u.test(node.data))

/** A link or a bold word stands for the sentence that it is in. */
export const messageAt = (element: Element): Element => lineOf(element).find((box) => !isInSentence(box)) ?? element

export const signAt = (scan: Scan, element: Element): Sign | undefined => {
  const message = messageAt(element)
  const text = scan.text(message)
  if (text === "" || text.length > MAX_LENGTH) return undefined
  const region = closest(message, "[role=alert], [role=alertdialog], [role=status]")
  const [coded] = codeTargets(scan, message)
  const box = (region && { role: scan.role(region) }) ?? coded
  return { kind: "sign", text, tag: /^[a-z][a-z\d-]*$/.test(message.localName) ? message.localName : "*", box }
}
