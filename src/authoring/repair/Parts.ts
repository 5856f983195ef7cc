import {
  type Field,
  type RecordedElement,
  type RecordedOp,
  runsAsWritten,
  type Traits,
  traitsOf,
  withoutFrame,
} from "../../../packages-std/browser/authoring.js"
import { frameOf, type Target } from "../../core/domain/Target.js"

/** What an op takes an element for. A region is only looked at or dropped on. */
export type Purpose = NonNullable<Traits["points"]> | "region"

/** One of the targets of an op. */
export interface Part {
  /** Where it stands in the op: `target`, `to`, `each`, `fields.price`, `next`, `target.frame`. */
  readonly key: string
  readonly use: string
  readonly purpose: Purpose
  readonly target: Target
  readonly element?: RecordedElement | undefined
  /** It says what is meant, such as "the first" or "every row", and not just which element. */
  readonly isMeant: boolean
  /** That it is missing is no fault. */
  readonly mayLack?: boolean | undefined
  /** A field with `all`, in a list with further pages: only a Run knows whether those lack it too. */
  readonly mayComeLater?: boolean | undefined
  /** What is read from it. */
  readonly field?: Field | undefined
  /** For a field: the rows of its list, and the other fields. For the rows: all the fields. */
  readonly each?: Target | undefined
  readonly fields?: ReadonlyArray<Target> | undefined
}

export const framePartOf = ({ key, target, element, mayLack }: Part): Part | undefined => {
  const iframe = frameOf(target)
  const [evidence, finder] = [element?.evidence.frame, element?.finder?.frame]
  return (
    iframe && {
      key: `${key}.frame`,
      use: "frame",
      purpose: "control",
      target: iframe,
      element: evidence && { evidence, finder: finder && "locators" in finder ? finder : undefined },
      isMeant: runsAsWritten(iframe),
      mayLack,
    }
  )
}

/** In the order in which they are needed. A condition that need never match is no part. */
export const partsIn = (operation: RecordedOp): ReadonlyArray<Part> => {
  const { op, optional: mayLack, recorded } = operation
  const { list, points, awaits = false, reads: field, target, to } = traitsOf(operation)
  if (list) {
    const { each, next, locale } = list
    const named = Object.entries(list.fields ?? {}).flatMap(([name, { target, ...field }]) =>
      target ? { key: `fields.${name}`, target, field: { locale, ...field } } : [],
    )
    const others = (key: string): ReadonlyArray<Target> => named.flatMap((one) => (one.key === key ? [] : one.target))
    // An op with `all` has its rows as its target.
    const key = target ? "target" : "each"
    const parts: Array<Part> = [
      { key, use: "rows", purpose: "region", target: each, isMeant: true, mayLack, fields: others("") },
      ...named
        .filter(({ field }) => !field.optional)
        .map(
          (one): Part => ({
            ...one,
            use: op,
            purpose: "value",
            isMeant: true,
            mayLack,
            mayComeLater: one.field.all && next !== undefined,
            each,
            fields: others(one.key),
          }),
        ),
    ]
    if (typeof next === "object")
      parts.push({ key: "next", use: "turn", purpose: "control", target: next, isMeant: true })
    return parts
  }
  if (!target || !(points || awaits)) return []
  const part = (key: "target" | "to", use: string, purpose: Purpose, target: Target): Part => {
    const isMeant = awaits || runsAsWritten(withoutFrame(target))
    return { key, use, purpose, target, element: recorded?.[key], isMeant, mayLack, field }
  }
  return [part("target", op, points ?? "region", target), ...(to ? [part("to", "drop", "region", to)] : [])]
}

export const withPart = (operation: RecordedOp, { key }: Part, target: Target): RecordedOp => {
  if (!("fields" in operation) || !key.startsWith("fields.")) return { ...operation, [key]: target }
  const name = key.slice("fields.".length)
  return { ...operation, fields: { ...operation.fields, [name]: { ...operation.fields?.[name], target } } }
}

/** What recording saw of a part that is now another element no longer holds. How a commit ends does. */
export const withoutProofOf = (operation: RecordedOp, { key }: Part): RecordedOp => {
  const { recorded } = operation
  if (!recorded?.proof) return operation
  const { fields = {}, pager, ...rest } = recorded.proof
  const kept = Object.entries(fields).filter(([name]) => key !== `fields.${name}` && key !== "each")
  const proof = {
    ...rest,
    fields: kept.length > 0 ? Object.fromEntries(kept) : undefined,
    pager: key === "next" ? undefined : pager,
  }
  return { ...operation, recorded: { ...recorded, proof } }
}
