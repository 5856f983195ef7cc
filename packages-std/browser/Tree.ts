import type { DiagnosticData } from "browserflow"
import { decode, type Path, problemIn, type Source } from "browserflow/pack"
import * as Schema from "effect/Schema"
import { type Flat, type Nested, showOp, traitsOf } from "./Operation.js"

/* Ops inside ops. */

export const MAX_DEPTH = 5

/** The ops of a loop, or of one case. */
export interface Block<Op> {
  readonly ops: ReadonlyArray<Op>
  /** From the op that they are in. */
  readonly path: Path
  /** How many ops the cases before it have, since a branch's ops are numbered through. */
  readonly offset: number
}

export const blocksOf = <Op>({ do: ops, cases = [] }: Nested<Op>): ReadonlyArray<Block<Op>> =>
  ops
    ? [{ ops, path: ["do"], offset: 0 }]
    : cases.map((each, index) => ({
        ops: each.do,
        path: ["cases", index, "do"],
        offset: cases.slice(0, index).flatMap((earlier) => earlier.do).length,
      }))

/** The number of the op at an index of a block, such as `3.2`. `parent` is empty for the Recording's own ops. */
export const numberOf = (parent: string, index: number): string => `${parent && `${parent}.`}${index + 1}`

export interface Node<Op> {
  readonly operation: Op
  readonly number: string
  readonly path: Path
  /** The loops that it is in, the outermost first. */
  readonly loops: ReadonlyArray<Op>
}

/** Every op, each before those inside it. */
export const nodesOf = <Op extends Nested<Op> & Flat>(ops: ReadonlyArray<Op>): ReadonlyArray<Node<Op>> => {
  const inBlock = (block: Block<Op>, parent: Omit<Node<Op>, "operation">): ReadonlyArray<Node<Op>> =>
    block.ops.flatMap((operation, index) => {
      const path = [...parent.path, ...block.path, index]
      const node = { operation, number: numberOf(parent.number, block.offset + index), path, loops: parent.loops }
      const loops = traitsOf(operation).repeats ? [...node.loops, operation] : node.loops
      return [node, ...blocksOf(operation).flatMap((inner) => inBlock(inner, { ...node, loops }))]
    })
  return inBlock({ ops, path: [], offset: 0 }, { number: "", path: [], loops: [] })
}

export const allOps = <Op extends Nested<Op> & Flat>(ops: ReadonlyArray<Op>): ReadonlyArray<Op> =>
  nodesOf(ops).map(({ operation }) => operation)

const withBlocks = <Op extends Nested<Op>>(operation: Op, change: (block: Block<Op>) => ReadonlyArray<Op>): Op => {
  const blocks = blocksOf(operation).map(change)
  if (operation.do) return { ...operation, do: blocks[0] }
  const cases = operation.cases?.map((each, index) => ({ ...each, do: blocks[index] }))
  return cases ? { ...operation, cases } : operation
}

/** Replaces every op. The ops inside one are then those of its replacement. */
export const mapOps = <Op extends Nested<Op>>(
  ops: ReadonlyArray<Op>,
  change: (operation: Op, number: string) => Op,
): ReadonlyArray<Op> => {
  const inBlock = ({ ops, offset }: Block<Op>, parent: string): ReadonlyArray<Op> =>
    ops.map((operation, index) => {
      const number = numberOf(parent, offset + index)
      return withBlocks(change(operation, number), (inner) => inBlock(inner, number))
    })
  return inBlock({ ops, path: [], offset: 0 }, "")
}

/** The part of a source that a path leads to. */
export const sourceAt = (source: Source, path: Path, value: unknown): Source => ({
  value,
  within: [...(source.within ?? []), ...path],
  locate: (place) => source.locate({ ...place, path: [...path, ...place.path] }),
})

/** Decodes a list of ops, and those inside them. Throws a Diagnostic with the place of the first mistake. */
export const decodeOps = <Op extends Nested<Op>>(
  schema: Schema.Schema.AnyNoContext,
  source: Source,
  options: Parameters<typeof decode>[2],
  depth = 0,
): ReadonlyArray<Op> => {
  if (depth > MAX_DEPTH)
    throw problemIn(source, { path: [] }, { ...options, message: `ops may be nested ${MAX_DEPTH} deep at most.` })
  // What is inside each is decoded right here.
  const ops = decode(Schema.Array(Schema.make<Op>(schema.ast)), source, options)
  return ops.map((operation, index) =>
    withBlocks(operation, ({ ops, path }) =>
      decodeOps<Op>(schema, sourceAt(source, [index, ...path], ops), options, depth + 1),
    ),
  )
}

/** Where an op stands in its Recording, for its diagnostics. */
export type Place = Pick<DiagnosticData, "op" | "nested" | "round" | "at">

/** `total` is the number of the Recording's own ops. */
export const placeOf = (operation: Flat, number: string, total: number, round?: string): Place => {
  const op = Number.parseInt(number, 10)
  if (!number.includes(".")) return { op, at: `op ${op} of ${total}: ${showOp(operation)}` }
  return { op, nested: number, round, at: `op ${number}${round ? `, ${round}` : ""}: ${showOp(operation)}` }
}
