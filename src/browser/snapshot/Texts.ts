import { withoutTokens } from "../../core/domain/Tokens.js"
import type { Scrubber } from "../../host/secrets/Scrubber.js"
import type { CopiedNode } from "../../page/snapshot/Copy.js"

/* A page may spread a secret over several elements or boxes, so its texts are scrubbed together as well as one by one. */

const PLACEHOLDER = /(\[secret:[^\]]*\])/
const INLINE = /^(span|b|i|u|em|strong|mark|code|kbd|a|font|small|sub|sup|bdi|tspan)$/
/** Where a copy ends early, so much of its end may be the start of a secret. */
const UNSAFE_END = 512

/** Scrubs pieces as one text, and deals the result out to them again. A placeholder goes to the piece in which it starts. */
const scrubJoined = (pieces: ReadonlyArray<string>, scrubber: Scrubber): ReadonlyArray<string> => {
  const whole = pieces.join("")
  const clean = scrubber.text(whole)
  if (clean === whole) return pieces
  const owners = pieces.flatMap((piece, index) => Array<number>(piece.length).fill(index))
  const dealt = pieces.map(() => "")
  const parts = clean.split(PLACEHOLDER)
  let at = 0
  for (const [index, part] of parts.entries()) {
    const isPlaceholder = index % 2 === 1
    if (index === parts.length - 1) at = whole.length - part.length
    else if (index > 0 && !isPlaceholder) at = Math.max(at, whole.indexOf(part, at + 1))
    for (const unit of isPlaceholder ? [part] : part.split(""))
      dealt[owners[isPlaceholder ? at : at++] ?? pieces.length - 1] += unit
  }
  return dealt
}

/** The ways in which a reader may put texts together, each as the indexes of its nodes. */
const readingsOf = (nodes: ReadonlyArray<CopiedNode>): ReadonlyArray<ReadonlyArray<number>> => {
  const readings = new Map<string, Array<number>>()
  const blocks: Array<number> = []
  let run = 0
  for (const [index, { parent, tag, text }] of nodes.entries()) {
    blocks[index] = tag === undefined || INLINE.test(tag) ? (blocks[parent] ?? 0) : index
    if (!text) continue
    const { length } = text.trim()
    if (length > 2) run++
    const keys = ["page", tag ? "fields" : `block ${blocks[index]}`, ...(length <= 2 ? [`boxes ${run}`] : [])]
    for (const key of tag ? [...keys, `fields of ${parent}`] : keys) {
      if (!readings.has(key)) readings.set(key, [])
      readings.get(key)?.push(index)
    }
  }
  return [...readings.values()].filter(({ length }) => length > 1)
}

/** The text of each node, without secrets and tokens. */
export const scrubTexts = (
  nodes: ReadonlyArray<CopiedNode>,
  scrubber: Scrubber,
  cut: boolean,
): ReadonlyArray<string> => {
  const texts = nodes.map(({ text = "" }) => text)
  for (const reading of readingsOf(nodes))
    for (const trims of [false, true]) {
      const pieces = reading.map((index) => (trims ? texts[index]?.trim() : texts[index]) ?? "")
      const clean = scrubJoined(pieces, scrubber)
      for (const [at, index] of reading.entries()) if (clean[at] !== pieces[at]) texts[index] = clean[at] ?? ""
    }
  for (let index = texts.length - 1, dropped = 0; cut && index >= 0 && dropped < UNSAFE_END; index--) {
    dropped += texts[index]?.trim().length ?? 0
    texts[index] = ""
  }
  return texts.map((text) => text && withoutTokens(scrubber.text(text)))
}
