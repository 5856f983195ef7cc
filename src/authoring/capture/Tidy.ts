import { doubtOf, elementOf, type Intent, isOneOf, isText, type Move, sightingOf } from "./Move.js"
import { type IsCommit, withRounds } from "./Round.js"

/* From all that a person did to the few moves that they would have written down. */

const isHeeded = (move: Move, isCommit: IsCommit): boolean => {
  const { intent, dialog, opens, file, hasSentRequest } = move
  // A key that the browser took for itself, as it does F5, causes requests too.
  const hasAnswer =
    ("isHeeded" in intent && intent.isHeeded) || (hasSentRequest && (intent.op !== "press" || intent.key === "Tab"))
  return Boolean(hasAnswer || dialog || opens || file) || (intent.op !== "press" && isCommit(move))
}

const isNeeded = (move: Move, before: Move | undefined, after: Move | undefined, isCommit: IsCommit): boolean => {
  const doubt = doubtOf(move)
  if (doubt === undefined) return true
  if (!isHeeded(move, isCommit)) return false
  // A field that hands the focus on to another, as in a search overlay.
  if (doubt === "enters" && isText(after)) return elementOf(after) !== elementOf(move)
  // A field that opens a calendar or a list when it is clicked.
  if (doubt === "enters")
    return (
      after?.intent.op === "click" && !after.intent.doubt && !(isText(before) && elementOf(before) === elementOf(move))
    )
  // A field that the page takes up only when it is left. Any later action leaves it too.
  return (
    doubt === "idle" ||
    (isText(before) && (!after || isOneOf(after, "extract", "mark", "navigate", "close", "leaveRow")))
  )
}

const withoutIdle = (moves: ReadonlyArray<Move>, isCommit: IsCommit): ReadonlyArray<Move> => {
  const kept: Array<Move> = []
  let carried: ReadonlyArray<number> = []
  for (const [index, move] of moves.entries()) {
    const before = kept.at(-1)
    const after = moves.find((later, at) => at > index && (doubtOf(move) === "enters" || !doubtOf(later)))
    if (isNeeded(move, before, after, isCommit)) {
      kept.push({ ...move, numbers: [...move.numbers, ...carried] })
      carried = []
    }
    // In a Run, it is the next op that leaves a field, and so sends what the site saves then.
    else if (isText(before) && after) carried = [...carried, ...move.numbers]
    else if (before) kept[kept.length - 1] = { ...before, numbers: [...before.numbers, ...move.numbers] }
  }
  return kept
}

/** One move for all the gestures that gave a control its value. What the person did in between was on the way to that. */
const withSettings = (moves: ReadonlyArray<Move>): ReadonlyArray<Move> => {
  const kept: Array<Move> = []
  for (const move of moves) {
    const intent = "partOf" in move.intent ? move.intent.partOf : undefined
    const last = kept.at(-1)
    if (!intent) kept.push(move)
    else if (last?.intent.op === "set" && elementOf(last) === intent.on.element)
      kept[kept.length - 1] = {
        ...last,
        ...move,
        intent: { ...intent, on: last.intent.on },
        numbers: [...last.numbers, ...move.numbers],
      }
    else {
      // The first gesture has been told how the page had to be scrolled.
      const scrolls = ("on" in move.intent && move.intent.on?.scrolls) || 0
      kept.push({ ...move, intent: { ...intent, on: { ...intent.on, scrolls } } })
    }
  }
  return kept
}

/** A Run finds the page of an input's row by itself. */
const withoutTurns = (moves: ReadonlyArray<Move>): ReadonlyArray<Move> =>
  moves.filter((move, index) => {
    const pager = move.intent.op === "click" ? sightingOf(move)?.turns : undefined
    const next = sightingOf(moves.find((later, at) => at > index && sightingOf(later)?.turns !== pager))
    return !pager || next?.pagedBy !== pager || !JSON.stringify(next.targets[0]).includes("${{")
  })

/** One move in the place of two, where the later one only corrects or goes on with the earlier. */
const joined = (earlier: Move, later: Move, between: ReadonlyArray<Move>, isCommit: IsCommit): Move | undefined => {
  const [first, second] = [earlier.intent, later.intent]
  const both = { ...earlier, at: later.at, numbers: [...earlier.numbers, ...later.numbers] }
  if (earlier.dialog || later.dialog || later.opens) return undefined
  if (first.op === "text" && second.op === "text") {
    const isUntouched = between.length === 0 || (first.value === second.before && ![earlier, ...between].some(isCommit))
    const isHarmless = (move: Move): boolean =>
      isOneOf(move, "text", "select", "check") || (move.intent.op === "click" && first.holds === "password")
    if (!isUntouched || !between.every(isHarmless)) return undefined
    const needsKeys = second.needsKeys || first.needsKeys
    const isAddition = first.isAddition && second.isAddition
    const holds = first.holds === "text" ? second.holds : first.holds
    return { ...both, intent: { ...first, value: second.value, keys: second.keys, needsKeys, holds, isAddition } }
  }
  const isChoice = (first.op === "select" || first.op === "check") && first.op === second.op
  return isChoice && between.length === 0 ? { ...both, intent: { ...second, on: first.on } } : undefined
}

const withoutCorrections = (moves: ReadonlyArray<Move>, isCommit: IsCommit): ReadonlyArray<Move> => {
  const kept: Array<Move> = []
  for (const move of moves) {
    const index = kept.findLastIndex((earlier) => elementOf(move) && elementOf(earlier) === elementOf(move))
    const earlier = kept[index]
    const one = earlier && joined(earlier, move, kept.slice(index + 1), isCommit)
    if (one) kept[index] = one
    else kept.push(move)
  }
  return kept.filter((move) => !isText(move) || move.intent.value || move.intent.keys || move.intent.before)
}

/** Typing goes on by itself from one box of a code to the next. */
const withoutBoxes = (moves: ReadonlyArray<Move>): ReadonlyArray<Move> => {
  const kept: Array<Move> = []
  for (const move of moves) {
    const first = kept.at(-1)
    if (isText(first) && isText(move) && first.intent.isBox && move.intent.isBox) {
      const intent = {
        ...first.intent,
        value: first.intent.value + move.intent.value,
        keys: undefined,
        needsKeys: true,
      }
      kept[kept.length - 1] = { ...first, intent, numbers: [...first.numbers, ...move.numbers] }
    } else kept.push(move)
  }
  return kept
}

/** A Run has a stack of pages: it leaves one only by closing it, and reaches any other only by its address. */
const withPages = (moves: ReadonlyArray<Move>, open: number): ReadonlyArray<Move> => {
  let stack = [...Array(open).keys()]
  return moves.flatMap((move) => {
    const { intent, page, pageUrl, opens, at } = move
    // These say what a Run is to look out for, wherever it is.
    if (intent.op === "mark" && intent.meaning !== "expect") return [move]
    const implied = (own: Intent): Move => ({ intent: own, page, at, numbers: [] })
    const index = stack.indexOf(page)
    const above = index < 0 ? [] : stack.slice(index + 1)
    if (intent.op === "close") {
      if (index <= 0 || above.length > 0) return []
      stack.pop()
      return intent.isByItself ? [] : [move]
    }
    stack = [...stack.slice(0, index), page, ...(opens && move.file === undefined ? [opens] : [])]
    const way = index < 0 && pageUrl && intent.op !== "navigate" ? [implied({ op: "navigate", url: pageUrl })] : []
    return [...above.map(() => implied({ op: "close" })), ...way, move]
  })
}

/** `open` is how many pages a Run has open before the first move. */
export const tidy = (moves: ReadonlyArray<Move>, commits: ReadonlyArray<number>, open = 1): ReadonlyArray<Move> => {
  const isCommit: IsCommit = ({ numbers }) => numbers.some((number) => commits.includes(number))
  const moved = withPages(
    withoutBoxes(withoutCorrections(withoutTurns(withoutIdle(withSettings(moves), isCommit)), isCommit)),
    open,
  )
  return withRounds(moved, isCommit)
}
