import {
  type Field,
  type RecordedElement,
  type RecordedOp,
  runsAsWritten,
  withoutFrame,
} from "../../../packages-std/browser/authoring.js"
import { frameOf, type Target } from "../../core/domain/Target.js"

/** One of the targets of an op. */
export interface Part {
  /** Where it stands in the op: `target`, `to`, `each`, `fields.price`, `next`, `target.frame`. */
  readonly key: string
  readonly use: string
  readonly target: Target
  readonly element?: RecordedElement | undefined
  /** It says what is meant, such as "the first" or "every row", and not just which element. */
  readonly isMeant: boolean
  /** That it is missing is no fault. */
  readonly mayLack?: boolean | undefined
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
      target: iframe,
      element: evidence && { evidence, finder: finder && "locators" in finder ? finder : undefined },
      isMeant: runsAsWritten(iframe),
      mayLack,
    }
  )
}

/** In the order in which they are needed. What `dismiss`, `failIf` and a wait for `hidden` name need never show. */
export const partsIn = (operation: RecordedOp): ReadonlyArray<Part> => {
  const { op, optional: mayLack, recorded } = operation
  if (op === "extract" && operation.each) {
    const { each, next, locale } = operation
    const named = Object.entries(operation.fields ?? {}).flatMap(([name, { target, ...field }]) =>
      target ? { key: `fields.${name}`, target, field: { locale, ...field } } : [],
    )
    const others = (key: string): ReadonlyArray<Target> => named.flatMap((one) => (one.key === key ? [] : one.target))
    return [
      { key: "each", use: "rows", target: each, isMeant: true, mayLack, fields: others("") },
      ...named
        .filter(({ field }) => !field.optional)
        .map((one) => ({ ...one, use: op, isMeant: true, mayLack, each, fields: others(one.key) })),
      ...(typeof next === "object" ? [{ key: "next", use: "turn", target: next, isMeant: true }] : []),
    ]
  }
  const isCondition = op === "dismiss" || op === "failIf" || (op === "waitFor" && operation.state === "hidden")
  if (isCondition || !("target" in operation) || !operation.target) return []
  const part = (key: "target" | "to", use: string, target: Target): Part => ({
    key,
    use,
    target,
    element: recorded?.[key],
    isMeant: op === "waitFor" || runsAsWritten(withoutFrame(target)),
    mayLack,
    field: op === "extract" ? operation : undefined,
  })
  return [part("target", op, operation.target), ...(op === "drag" ? [part("to", "drop", operation.to)] : [])]
}

export const withPart = (operation: RecordedOp, { key }: Part, target: Target): RecordedOp => {
  if (operation.op !== "extract" || !key.startsWith("fields.")) return { ...operation, [key]: target }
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
