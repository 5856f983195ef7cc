import {
  type Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from "yaml"
import type { Code } from "./Codes.js"
import { messageOf } from "./Diagnostic.js"
import { type Place, type Position, problemAt, type Source } from "./Source.js"

const MAX_DEPTH = 40
const MAX_ALIASES = 100
const MAX_VALUES = 200_000

export interface Options {
  readonly file?: string | undefined
  /** The code of the Diagnostic for text that does not parse. */
  readonly code: Code
  /** Keys whose values are text however they look, so that `value: 12.50` stays "12.50". */
  readonly textKeys?: ReadonlySet<string>
}

/** The deepest node that exists on the way to a place. */
const nodeAt = (document: Document, { path, key }: Place): Node | undefined => {
  let node: unknown = document.contents
  for (const [depth, part] of path.entries()) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && `${item.key.value}` === part) : undefined
    const child = isSeq(node) ? node.items[Number(part)] : key && depth === path.length - 1 ? pair?.key : pair?.value
    if (!isNode(child)) break
    node = child
  }
  return isNode(node) ? node : undefined
}

/** A number would lose something of `007`, or of an account number of twenty digits. */
const IDENTIFIER = /^(0\d+|\d{16,})$/

const keepAsText = (document: Document, keys: ReadonlySet<string> | undefined): void =>
  visit(document, {
    Scalar: (_, scalar, ancestors) => {
      if (typeof scalar.value !== "number" && typeof scalar.value !== "boolean") return
      const key = ancestors.findLast(isPair)?.key
      if (IDENTIFIER.test(scalar.source ?? "") || (isScalar(key) && keys?.has(`${key.value}`))) {
        scalar.value = scalar.source
      }
    },
  })

const repeatedKey = (document: Document): Scalar | undefined => {
  let repeated: Scalar | undefined
  visit(document, {
    Map: (_, { items }) => {
      const seen = new Set<unknown>()
      for (const key of items.map((item) => item.key).filter(isScalar)) {
        if (seen.has(key.value)) repeated ??= key
        seen.add(key.value)
      }
    },
  })
  return repeated
}

/** Walks the value as its readers will, aliases expanded, and gives up early. */
const checkSize = (value: unknown, budget = { left: MAX_VALUES }, depth = 0): void => {
  if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`)
  if (--budget.left < 0) throw new Error(`it holds more than ${MAX_VALUES} values`)
  if (typeof value === "object" && value !== null)
    for (const item of Object.values(value)) checkSize(item, budget, depth + 1)
}

/** Reads YAML, and JSON with it, keeping the line and column of every part. */
export const parseYaml = (text: string, { file, code, textKeys }: Options): Source => {
  const lineCounter = new LineCounter()
  const positionOf = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset)
    return { ...(file && { file }), line, column: col }
  }
  // The parser's own check for repeated keys takes quadratic time.
  const document = parseDocument(text, {
    uniqueKeys: false,
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: "error",
  })
  const [error] = document.errors
  if (error) {
    const line = text.split("\n")[lineCounter.linePos(error.pos[0]).line - 1] ?? ""
    const hint = /[\s[,]\$\{\{/.test(line) ? 'Inside { } or [ ], put quotes around it: "${{ … }}".' : undefined
    const isTooDeep = error.code === "RESOURCE_EXHAUSTION"
    const message = isTooDeep ? `it is nested more than ${MAX_DEPTH} levels deep.` : `${error.message}.`
    throw problemAt(positionOf(error.pos[0]), { code, message, hint })
  }
  const locate = (place: Place): Position => {
    const [start = 0, end = 0] = nodeAt(document, place)?.range ?? []
    return positionOf(start + (place.text ? Math.max(0, text.slice(start, end).indexOf(place.text)) : 0))
  }
  const repeated = repeatedKey(document)
  if (repeated) {
    throw problemAt(positionOf(repeated.range?.[0] ?? 0), {
      code,
      message: `the key "${repeated.value}" is given twice.`,
    })
  }
  try {
    keepAsText(document, textKeys)
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES })
    checkSize(value)
    return { value, locate }
  } catch (cause) {
    throw problemAt(positionOf(0), { code, message: `${messageOf(cause)}.` })
  }
}
