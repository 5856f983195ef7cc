import { Diagnostic, Secret, type Target, Tool } from "browserflow"
import {
  type Evidence,
  isRecord,
  type Learned,
  type Lesson,
  type Observed,
  placeholder,
  type Taken,
} from "browserflow/pack"
import * as Effect from "effect/Effect"
import { recordElement } from "./Element.js"
import { type Operation, toList } from "./Operation.js"
import { placeOf } from "./Player.js"
import type { Take } from "./RecordDriver.js"
import { mergeProofs, type RecordedElement, type RecordedOp } from "./Recording.js"
import type { Values } from "./Substitution.js"

/* From what was seen to what is recorded, whether a driver did the ops or a person did. */

export type Side = "target" | "to"

export interface Sighting {
  readonly side: Side
  readonly target: Target
  readonly evidence: Evidence
}

export interface Done {
  readonly sightings: ReadonlyArray<Sighting>
  /** Absent where the op was not performed. */
  readonly observed?: Observed | undefined
}

export const textsIn = (value: unknown): ReadonlyArray<string> => {
  if (Secret.isRef(value)) return [placeholder(value.$secret)]
  return typeof value === "string" ? [value] : isRecord(value) ? Object.values(value).flatMap(textsIn) : []
}

interface Hindsight {
  readonly echoes: ReadonlyArray<string>
  readonly lesson: Lesson | undefined
  readonly isOriginFixed: boolean
}

const withEvidence = (
  operation: Operation,
  { sightings, observed }: Done,
  { echoes, lesson, isOriginFixed }: Hindsight,
): RecordedOp => {
  const readsText = operation.op === "extract" && operation.attribute === undefined
  const elements: Partial<Record<Side, RecordedElement>> = Object.fromEntries(
    sightings.map(({ side, target, evidence }) => [side, recordElement(evidence, target, { readsText }, echoes)]),
  )
  // Only its author may allow a commit an error.
  const status = lesson?.commits ? undefined : observed?.status
  const proof = mergeProofs(observed?.proof, lesson?.proof)
  return {
    ...operation,
    commit: operation.commit ?? (lesson?.commits || undefined),
    allowStatus: status === undefined ? operation.allowStatus : [...toList(operation.allowStatus ?? []), status],
    recorded: {
      ...elements,
      opensPage: observed?.opensPage || undefined,
      origin: isOriginFixed ? observed?.origin : undefined,
      proof: Object.keys(proof).length > 0 ? proof : undefined,
    },
  }
}

/** An address that was read from a page does not count: no page may choose where a secret goes. */
const takesOriginFromInput = (url: string): boolean => /^(https?:\/\/)?[^/?#]*\$\{\{\s*input\./i.test(url)

const warningsOf = ({ recorded }: RecordedOp): ReadonlyArray<{ code: string; message: string; hint: string }> =>
  [recorded?.target, recorded?.to]
    .filter((element) => element?.finder?.locators.some(({ by }) => by === "path"))
    .map(() => ({
      code: "record.locator_structural",
      message:
        "nothing identifies this element but its place in the page, so Runs will stop once the elements around it change.",
      hint: "Target it by a label, a test id or a text nearby; or say with nth that its place is what you mean.",
    }))

/** The ops as the Browser needs them to conclude. A page that is opened or turned is a commit only on its author's word. */
export const takenOf = (ops: ReadonlyArray<Operation>, seen: ReadonlyMap<number, Done>): ReadonlyArray<Taken> =>
  ops.map(({ op, commit, allowStatus = [], expect }, index) => ({
    op,
    numbers: seen.get(index)?.observed?.numbers ?? [],
    element: seen.get(index)?.observed?.element,
    commit: commit ?? (op === "navigate" || op === "extract" ? false : undefined),
    allowStatus: toList(allowStatus),
    hasExpect: expect !== undefined,
  }))

/** `seen` goes by the index of each op. */
export const takeOf = (
  ops: ReadonlyArray<Operation>,
  seen: ReadonlyMap<number, Done>,
  values: Values,
  learned: Learned,
): Effect.Effect<Take, Diagnostic> =>
  Effect.gen(function* () {
    const echoes = textsIn(values)
    let isOriginFixed = true
    const recorded = ops.map((operation, index) => {
      if (operation.op !== "waitFor" && "url" in operation && operation.url)
        isOriginFixed = !takesOriginFromInput(operation.url)
      const done = seen.get(index)
      return done ? withEvidence(operation, done, { echoes, isOriginFixed, lesson: learned.ops[index] }) : operation
    })
    for (const [index, operation] of recorded.entries()) {
      yield* Effect.forEach(warningsOf(operation), (warning) => Tool.warn({ ...warning, ...placeOf(ops, index) }))
    }
    const [refusal] = learned.ops.flatMap(({ refusal }, index) =>
      refusal ? new Diagnostic({ ...refusal, ...placeOf(ops, index) }) : [],
    )
    return { ops: recorded, requests: learned.requests, refusal }
  })
