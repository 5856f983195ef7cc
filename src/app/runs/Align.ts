import type { OpView } from "./Views.js"

/** An op of the older version beside what it has become. One that was added or removed stands alone. */
type Pair = readonly [before: OpView | undefined, after: OpView | undefined]

/** A kind of element, or its place, may be another's after an insertion. */
const VAGUE = ["kind", "path", "target"]
const NAMING_FIELDS = ["as", "value", "url", "key", "name"]

const verbOf = (op: OpView | undefined): string | undefined => op?.title.split(" ")[0]

/** What an op shares only with itself in another version. */
const signsOf = ({ title, fields, elements }: OpView): ReadonlySet<string> =>
  new Set([
    title,
    ...NAMING_FIELDS.flatMap((name) => (name in fields ? `${name} ${JSON.stringify(fields[name])}` : [])),
    ...elements.flatMap(({ target, evidence }) => [
      target,
      ...(evidence?.clues ?? []).flatMap(({ by, value, unique }) =>
        VAGUE.includes(by) || unique === "no" ? [] : `${by} ${value}`,
      ),
    ]),
  ])

/** Between two ops that stayed, one op that has given way to one of its kind was changed. */
const joinLone = (pairs: ReadonlyArray<Pair>): ReadonlyArray<Pair> => {
  const isKept = (at: number): boolean => pairs[at]?.every(Boolean) ?? true
  const isLone = (at: number): boolean =>
    isKept(at - 1) &&
    isKept(at + 2) &&
    !pairs[at]?.[1] &&
    !pairs[at + 1]?.[0] &&
    at >= 0 &&
    verbOf(pairs[at]?.[0]) === verbOf(pairs[at + 1]?.[1])
  return pairs.flatMap((pair, at): ReadonlyArray<Pair> => {
    if (isLone(at)) return [[pair[0], pairs[at + 1]?.[1]]]
    return isLone(at - 1) ? [] : [pair]
  })
}

/** Lines up two lists of ops so that those which are most alike stand side by side. */
export const align = (before: ReadonlyArray<OpView>, after: ReadonlyArray<OpView>): ReadonlyArray<Pair> => {
  const contents = new Map<string, number>()
  const describe = (op: OpView): { verb: string | undefined; signs: ReadonlySet<string>; content: number } => {
    const text = JSON.stringify({ ...op, number: op.number.split(".").length })
    const content = contents.get(text) ?? contents.size
    contents.set(text, content)
    return { verb: verbOf(op), signs: signsOf(op), content }
  }
  const [olds, news] = [before.map(describe), after.map(describe)]
  const worth = (a: number, b: number): number => {
    const [old, next] = [olds[a], news[b]]
    if (!old || !next || old.verb !== next.verb) return -1
    if (old.content === next.content) return 300
    let shared = 0
    for (const sign of old.signs) if (next.signs.has(sign)) shared++
    return shared === 0 ? -1 : Math.ceil((200 * shared) / (old.signs.size + next.signs.size))
  }
  const width = after.length + 1
  const scores = new Int32Array((before.length + 1) * width)
  const best = (a: number, b: number): number => scores[a * width + b] ?? 0
  for (let a = before.length - 1; a >= 0; a--)
    for (let b = after.length - 1; b >= 0; b--)
      scores[a * width + b] = Math.max(best(a + 1, b), best(a, b + 1), best(a + 1, b + 1) + worth(a, b))
  const pairs: Array<Pair> = []
  for (let a = 0, b = 0; a < before.length || b < after.length; ) {
    const [hasOld, hasNew] = [a < before.length, b < after.length]
    if (hasOld && hasNew && best(a, b) === best(a + 1, b + 1) + worth(a, b)) pairs.push([before[a++], after[b++]])
    else if (hasOld && (!hasNew || best(a, b) === best(a + 1, b))) pairs.push([before[a++], undefined])
    else pairs.push([undefined, after[b++]])
  }
  return joinLone(pairs)
}
