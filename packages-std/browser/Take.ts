import { type BrowserService, Diagnostic, type DiagnosticData, Secret, type Target, Tool } from "browserflow"
import { attempt, type Evidence, type Learned, type Observed, placeholder, type Taken } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { isRecord } from "effect/Predicate"
import type { Side } from "./Definition.js"
import { recordElement } from "./Element.js"
import { type Operation, traitsOf } from "./Operation.js"
import { placeOf } from "./Player.js"
import type { Take } from "./RecordDriver.js"
import { mergeProofs, type RecordedElement, type RecordedOp } from "./Recording.js"
import { substitute, type Values } from "./Substitution.js"

/* From what was seen to what is recorded, whether a driver did the ops or a person did. */

export interface Sighting {
  readonly side: Side
  readonly target: Target
  readonly evidence: Evidence
}

/** Gathers the evidence for each element that an op points at. */
export const sight = (
  browser: BrowserService,
  operation: Operation,
  values: Values,
): Effect.Effect<ReadonlyArray<Sighting>, Diagnostic> =>
  Effect.gen(function* () {
    const { op, timeout } = operation
    const traits = traitsOf(operation)
    const reads = traits.reads && { attribute: traits.reads.attribute }
    const sightings: Array<Sighting> = []
    for (const side of ["target", "to"] as const) {
      const target = traits.points && traits[side]
      if (!target) continue
      const filled = yield* attempt(() => substitute(target, values))
      sightings.push({ side, target, evidence: yield* browser.describe({ target: filled, op, timeout, reads }) })
    }
    return sightings
  })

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
  readonly lesson: Learned["ops"][number] | undefined
  readonly isOriginFixed: boolean
}

const withEvidence = (
  operation: Operation,
  { sightings, observed }: Done,
  { echoes, lesson, isOriginFixed }: Hindsight,
): RecordedOp => {
  const use = traitsOf(operation)
  const elements: Partial<Record<Side, RecordedElement>> = Object.fromEntries(
    sightings.map(({ side, target, evidence }) => [side, recordElement(evidence, target, use, echoes)]),
  )
  // Only its author may allow a commit an error.
  const status = lesson?.commits ? undefined : observed?.status
  const proof = mergeProofs(observed?.proof, lesson?.proof)
  return {
    ...operation,
    commit: operation.commit ?? (lesson?.commits || undefined),
    allowStatus: status === undefined ? operation.allowStatus : [operation.allowStatus ?? [], status].flat(),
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

const warningsOf = ({ recorded }: RecordedOp): ReadonlyArray<DiagnosticData> =>
  [recorded?.target, recorded?.to]
    .filter((element) => element?.finder?.locators.some(({ by }) => by === "path"))
    .map(() => ({
      code: "record.locator_structural",
      message:
        "nothing identifies this element but its place in the page, so Runs will stop once the elements around it change.",
      hint: "Target it by a label, a test id or a text nearby; or say with nth that its place is what you mean.",
    }))

/** The ops as the Browser needs them to conclude. */
export const takenOf = (ops: ReadonlyArray<Operation>, seen: ReadonlyMap<number, Done>): ReadonlyArray<Taken> =>
  ops.map((operation, index) => ({
    op: operation.op,
    numbers: seen.get(index)?.observed?.numbers ?? [],
    element: seen.get(index)?.observed?.element,
    commit: operation.commit ?? (traitsOf(operation).commits === "declared" ? false : undefined),
    allowStatus: [operation.allowStatus ?? []].flat(),
    hasExpect: operation.expect !== undefined,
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
      const { address } = traitsOf(operation)
      if (address) isOriginFixed = !takesOriginFromInput(address)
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
