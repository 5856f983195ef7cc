import {
  allOps,
  mapOps,
  nodesOf,
  outputsOfAll,
  type RecordedOp,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"
import type { Target } from "../../core/domain/Target.js"

/** The ops of a Recording around the place where new ones go. */
export interface Around {
  readonly before: ReadonlyArray<RecordedOp>
  readonly after: ReadonlyArray<RecordedOp>
}

/** A commit's `ways` name ops by their numbers. One that went through a deleted op can no longer be taken. */
const renumbered = (operation: RecordedOp, numbers: ReadonlyMap<string, string>): RecordedOp => {
  const { recorded } = operation
  if (!recorded?.ways) return operation
  const NUMBER = /(?<=^|, )[\d.]+/g
  const ways = recorded.ways
    .filter(({ way }) => (way.match(NUMBER) ?? []).every((number) => numbers.has(number)))
    .map((each) => ({ ...each, way: each.way.replace(NUMBER, (number) => numbers.get(number) ?? number) }))
  return { ...operation, recorded: { ...recorded, ways } }
}

/** The ops that were there before this sitting, less those that the person has deleted. */
export class Kept {
  private readonly deleted = new Set<RecordedOp>()
  /** What the person has said means that a list has no rows. */
  readonly empties = new Map<RecordedOp, Target>()

  constructor(private readonly given: Around = { before: [], after: [] }) {}

  private readonly isLeft = (operation: RecordedOp): boolean => !this.deleted.has(operation)

  private left(ops: ReadonlyArray<RecordedOp>): ReadonlyArray<RecordedOp> {
    return mapOps(ops.filter(this.isLeft), (operation) => ({
      ...operation,
      ...(this.empties.has(operation) && { empty: this.empties.get(operation) }),
      ...(operation.do && { do: operation.do.filter(this.isLeft) }),
      ...(operation.cases && { cases: operation.cases.map((each) => ({ ...each, do: each.do.filter(this.isLeft) })) }),
    }))
  }

  get before(): ReadonlyArray<RecordedOp> {
    return this.left(this.given.before)
  }

  get after(): ReadonlyArray<RecordedOp> {
    return this.left(this.given.after)
  }

  /** The list that is nearest to the new ops: the next one, or else the last before them. */
  get list(): RecordedOp | undefined {
    const { before, after } = this.given
    return [...after, ...before.toReversed()].find((operation) => this.isLeft(operation) && traitsOf(operation).list)
  }

  get outputs(): ReadonlyArray<string> {
    return Object.keys(outputsOfAll([...this.before, ...this.after]))
  }

  /** Each op that is left, as it was given, by the number that it has with so many new ops in their place. */
  numbered(added: number): ReadonlyMap<string, RecordedOp> {
    const { before, after } = this
    const given = allOps([...this.given.before, ...this.given.after]).filter(this.isLeft)
    const shifted = (top: string): string => `${Number(top) + (Number(top) > before.length ? added : 0)}`
    const numbers = nodesOf([...before, ...after]).map(({ number }) => number.replace(/^\d+/, shifted))
    return new Map(given.map((operation, index) => [numbers[index] ?? "", operation]))
  }

  delete(operation: RecordedOp): void {
    for (const each of allOps([operation])) this.deleted.add(each)
  }

  /** What is left, fit to stand around so many new ops. */
  around(added: number): Around {
    const now = new Map([...this.numbered(added)].map(([number, operation]) => [operation, number]))
    const numbers = new Map(
      nodesOf([...this.given.before, ...this.given.after]).flatMap(({ number, operation }) => {
        const moved = now.get(operation)
        return moved === undefined ? [] : [[number, moved] as const]
      }),
    )
    const fit = (ops: ReadonlyArray<RecordedOp>): ReadonlyArray<RecordedOp> =>
      mapOps(ops, (operation) => renumbered(operation, numbers))
    return { before: fit(this.before), after: fit(this.after) }
  }
}
