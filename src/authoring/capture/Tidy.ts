import { type Deed, doubtOf, elementOf, isText, type Step } from "./Step.js"

/* From all that a person did to the few steps that they would have written down. */

type IsCommit = (step: Step) => boolean

const isHeeded = (step: Step, isCommit: IsCommit): boolean => {
  const { deed, dialog, opens, file, hasSentRequest } = step
  // A key that the browser took for itself, as it does F5, causes requests too.
  const hasAnswer =
    ("isHeeded" in deed && deed.isHeeded) || (hasSentRequest && (deed.op !== "press" || deed.key === "Tab"))
  return Boolean(hasAnswer || dialog || opens || file) || (deed.op !== "press" && isCommit(step))
}

const isNeeded = (step: Step, before: Step | undefined, after: Step | undefined, isCommit: IsCommit): boolean => {
  const doubt = doubtOf(step)
  if (doubt === undefined) return true
  if (!isHeeded(step, isCommit)) return false
  // A field that hands the focus on to another, as in a search overlay.
  if (doubt === "enters" && isText(after)) return elementOf(after) !== elementOf(step)
  // A field that opens a calendar or a list when it is clicked.
  if (doubt === "enters")
    return after?.deed.op === "click" && !after.deed.doubt && !(isText(before) && elementOf(before) === elementOf(step))
  // A field that the page takes up only when it is left. Any later action leaves it too.
  return (
    doubt === "idle" || (isText(before) && (after === undefined || /^(extract|navigate|close)$/.test(after.deed.op)))
  )
}

const withoutIdle = (steps: ReadonlyArray<Step>, isCommit: IsCommit): ReadonlyArray<Step> => {
  const kept: Array<Step> = []
  let carried: ReadonlyArray<number> = []
  for (const [index, step] of steps.entries()) {
    const before = kept.at(-1)
    const after = steps.find((later, at) => at > index && (doubtOf(step) === "enters" || !doubtOf(later)))
    if (isNeeded(step, before, after, isCommit)) {
      kept.push({ ...step, numbers: [...step.numbers, ...carried] })
      carried = []
    }
    // In a Run, it is the next op that leaves a field, and so sends what the site saves then.
    else if (isText(before) && after) carried = [...carried, ...step.numbers]
    else if (before) kept[kept.length - 1] = { ...before, numbers: [...before.numbers, ...step.numbers] }
  }
  return kept
}

/** One step in the place of two, where the later one only corrects or goes on with the earlier. */
const joined = (earlier: Step, later: Step, between: ReadonlyArray<Step>, isCommit: IsCommit): Step | undefined => {
  const [first, second] = [earlier.deed, later.deed]
  const both = { ...earlier, at: later.at, numbers: [...earlier.numbers, ...later.numbers] }
  if (earlier.dialog || later.dialog || later.opens) return undefined
  if (first.op === "text" && second.op === "text") {
    const isUntouched = between.length === 0 || (first.value === second.before && ![earlier, ...between].some(isCommit))
    const isHarmless = ({ deed }: Step): boolean =>
      /^(text|select|check)$/.test(deed.op) || (deed.op === "click" && first.holds === "password")
    if (!isUntouched || !between.every(isHarmless)) return undefined
    const needsKeys = second.needsKeys || first.needsKeys
    const holds = first.holds === "text" ? second.holds : first.holds
    return { ...both, deed: { ...first, value: second.value, keys: second.keys, needsKeys, holds } }
  }
  const isChoice = (first.op === "select" || first.op === "check") && first.op === second.op
  return isChoice && between.length === 0 ? { ...both, deed: { ...second, on: first.on } } : undefined
}

const withoutCorrections = (steps: ReadonlyArray<Step>, isCommit: IsCommit): ReadonlyArray<Step> => {
  const kept: Array<Step> = []
  for (const step of steps) {
    const index = kept.findLastIndex((earlier) => elementOf(step) && elementOf(earlier) === elementOf(step))
    const earlier = kept[index]
    const one = earlier && joined(earlier, step, kept.slice(index + 1), isCommit)
    if (one) kept[index] = one
    else kept.push(step)
  }
  return kept.filter((step) => !isText(step) || step.deed.value || step.deed.keys || step.deed.before)
}

/** Typing goes on by itself from one box of a code to the next. */
const withoutBoxes = (steps: ReadonlyArray<Step>): ReadonlyArray<Step> => {
  const kept: Array<Step> = []
  for (const step of steps) {
    const first = kept.at(-1)
    if (isText(first) && isText(step) && first.deed.isBox && step.deed.isBox) {
      const deed = { ...first.deed, value: first.deed.value + step.deed.value, keys: undefined, needsKeys: true }
      kept[kept.length - 1] = { ...first, deed, numbers: [...first.numbers, ...step.numbers] }
    } else kept.push(step)
  }
  return kept
}

/** A Run has a stack of pages: it leaves one only by closing it, and reaches any other only by its address. */
const withPages = (steps: ReadonlyArray<Step>): ReadonlyArray<Step> => {
  let stack = [0]
  return steps.flatMap((step) => {
    const { deed, page, pageUrl, opens, at } = step
    const implied = (own: Deed): Step => ({ deed: own, page, at, numbers: [] })
    const index = stack.indexOf(page)
    const above = index < 0 ? [] : stack.slice(index + 1)
    if (deed.op === "close") {
      if (index <= 0 || above.length > 0) return []
      stack.pop()
      return deed.isByItself ? [] : [step]
    }
    stack = [...stack.slice(0, index), page, ...(opens && step.file === undefined ? [opens] : [])]
    const way = index < 0 && pageUrl && deed.op !== "navigate" ? [implied({ op: "navigate", url: pageUrl })] : []
    return [...above.map(() => implied({ op: "close" })), ...way, step]
  })
}

export const tidy = (steps: ReadonlyArray<Step>, commits: ReadonlyArray<number>): ReadonlyArray<Step> => {
  const isCommit: IsCommit = ({ numbers }) => numbers.some((number) => commits.includes(number))
  return withPages(withoutBoxes(withoutCorrections(withoutIdle(steps, isCommit), isCommit)))
}
