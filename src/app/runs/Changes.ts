import { align } from "./Align.js"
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

export const changesBetween = (before: RecordingView, after: RecordingView): ReadonlyArray<Change> => {
  const settings = ({ task, facts }: RecordingView): ReadonlyArray<string> =>
    Object.entries({ task, ...facts }).map(([name, value]) => `${name}: ${value}`)
  return [
    ...changed("Contract and settings", settings(before), settings(after)),
    ...align(before.ops, after.ops).flatMap(([old, next]) => {
      const title = next ? `Op ${next.number}: ${next.title}` : `Op ${old?.number} of ${before.version}: ${old?.title}`
      return changed(title, old ? factsOf(old) : [], next ? factsOf(next) : [])
    }),
  ]
}
