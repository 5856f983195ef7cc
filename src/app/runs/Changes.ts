import type { Change, OpView, RecordingView } from "./Views.js"

/* What differs between two versions of a Recording. */

const factsOf = ({ number, case: inCase, title, commit, fields, elements }: OpView): ReadonlyArray<string> => [
  title,
  ...(number.includes(".") ? [`nested ${number.split(".").length - 1} deep`] : []),
  ...(inCase === undefined ? [] : [`in the case ${inCase}`]),
  ...(commit ? ["commit"] : []),
  ...Object.entries(fields).map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
  ...elements.flatMap(({ side, target, locators, evidence }) => [
    ...(side === "target" ? [] : [side === "to" ? `to ${target}` : `${side} shows ${target}`]),
    ...locators.map(({ text }, index) => `locator ${index + 1}: ${text}`),
    ...(evidence ? [`element: <${evidence.tag}>`] : []),
    ...(evidence?.clues ?? []).flatMap(({ by, value, unique, chosen }) =>
      chosen || value === undefined
        ? []
        : `evidence: ${by} ${JSON.stringify(value)}${unique === "no" ? ", not unique" : ""}`,
    ),
  ]),
]

const changed = (title: string, before: ReadonlyArray<string>, after: ReadonlyArray<string>): ReadonlyArray<Change> => {
  const gone = before.filter((fact) => !after.includes(fact))
  const come = after.filter((fact) => !before.includes(fact))
  const kind = before.length === 0 ? "added" : after.length === 0 ? "removed" : "changed"
  return gone.length + come.length > 0 ? [{ kind, title, before: gone, after: come }] : []
}

/** Lines up two lists of ops so that as many as can be stand beside their like. Those with the same words count most. */
const align = (
  before: ReadonlyArray<OpView>,
  after: ReadonlyArray<OpView>,
): ReadonlyArray<readonly [number, number]> => {
  const [oldVerbs, newVerbs] = [before, after].map((ops) => ops.map(({ title }) => title.split(" ")[0]))
  const worth = (a: number, b: number): number =>
    oldVerbs?.[a] !== newVerbs?.[b] ? -1 : before[a]?.title === after[b]?.title ? 3 : 1
  const width = after.length + 1
  const scores = new Int16Array((before.length + 1) * width)
  const best = (a: number, b: number): number => scores[a * width + b] ?? 0
  for (let a = before.length - 1; a >= 0; a--)
    for (let b = after.length - 1; b >= 0; b--)
      scores[a * width + b] = Math.max(best(a + 1, b), best(a, b + 1), best(a + 1, b + 1) + worth(a, b))
  const pairs: Array<readonly [number, number]> = []
  for (let a = 0, b = 0; a < before.length || b < after.length; ) {
    const [hasOld, hasNew] = [a < before.length, b < after.length]
    if (hasOld && hasNew && best(a, b) === best(a + 1, b + 1) + worth(a, b)) pairs.push([a++, b++])
    else pairs.push(hasOld && (!hasNew || best(a, b) === best(a + 1, b)) ? [a++, -1] : [-1, b++])
  }
  return pairs
}

export const changesBetween = (before: RecordingView, after: RecordingView): ReadonlyArray<Change> => {
  const settings = ({ task, facts }: RecordingView): ReadonlyArray<string> =>
    Object.entries({ task, ...facts }).map(([name, value]) => `${name}: ${value}`)
  return [
    ...changed("Contract and settings", settings(before), settings(after)),
    ...align(before.ops, after.ops).flatMap(([a, b]) => {
      const [old, next] = [before.ops[a], after.ops[b]]
      const title = next ? `Op ${next.number}: ${next.title}` : `Op ${old?.number} of ${before.version}: ${old?.title}`
      return changed(title, old ? factsOf(old) : [], next ? factsOf(next) : [])
    }),
  ]
}
