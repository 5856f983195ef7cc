import { type Diagnostic, Kit, type ReadOutcome, Secret, type Target, Tool } from "browserflow"
import * as Effect from "effect/Effect"
import { recordElement } from "./Element.js"
import { type Operation, toList } from "./Operation.js"
import { placeOf } from "./Player.js"
import type { Take } from "./RecordDriver.js"
import type { RecordedElement, RecordedOp } from "./Recording.js"
import type { Values } from "./Substitution.js"

/* From what was seen to what is recorded, whether a driver did the ops or a person did. */

export type Side = "target" | "to"

export interface Sighting {
  readonly side: Side
  readonly target: Target
  readonly evidence: Kit.Evidence
}

export interface Done {
  readonly sightings: ReadonlyArray<Sighting>
  /** Absent where the op was not performed. */
  readonly observed?: Kit.Observed | undefined
}

export const textsIn = (value: unknown): ReadonlyArray<string> => {
  if (Secret.isRef(value)) return [Kit.placeholder(value.$secret)]
  return typeof value === "string" ? [value] : Kit.isRecord(value) ? Object.values(value).flatMap(textsIn) : []
}

interface Hindsight {
  readonly echoes: ReadonlyArray<string>
  readonly commits: ReadonlyArray<number | undefined>
  readonly isOriginFixed: boolean
}

const withEvidence = (
  operation: Operation,
  { sightings, observed }: Done,
  { echoes, commits, isOriginFixed }: Hindsight,
): RecordedOp => {
  const readsText = operation.op === "extract" && operation.attribute === undefined
  const elements: Partial<Record<Side, RecordedElement>> = Object.fromEntries(
    sightings.map(({ side, target, evidence }) => [side, recordElement(evidence, target, { readsText }, echoes)]),
  )
  const status = observed?.status
  return {
    ...operation,
    commit: operation.commit ?? ((commits.includes(observed?.number) && operation.op !== "navigate") || undefined),
    allowStatus: status === undefined ? operation.allowStatus : [...toList(operation.allowStatus ?? []), status],
    recorded: {
      ...elements,
      opensPage: observed?.opensPage || undefined,
      origin: isOriginFixed ? observed?.origin : undefined,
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
        "nothing identifies this element but its place in the page, so a change of layout may make it another one.",
      hint: "Target it by a label, a test id or a text nearby; or say with nth that its place is what you mean.",
    }))

/** `seen` goes by the index of each op. */
export const takeOf = (
  ops: ReadonlyArray<Operation>,
  seen: ReadonlyMap<number, Done>,
  values: Values,
  learned: NonNullable<ReadOutcome["learned"]>,
): Effect.Effect<Take, Diagnostic> =>
  Effect.gen(function* () {
    const echoes = textsIn(values)
    let isOriginFixed = true
    const recorded = ops.map((operation, index) => {
      if (operation.op !== "waitFor" && "url" in operation && operation.url)
        isOriginFixed = !takesOriginFromInput(operation.url)
      const done = seen.get(index)
      return done ? withEvidence(operation, done, { echoes, isOriginFixed, commits: learned.commits }) : operation
    })
    for (const [index, operation] of recorded.entries()) {
      yield* Effect.forEach(warningsOf(operation), (warning) => Tool.warn({ ...warning, ...placeOf(ops, index) }))
    }
    const { awaited, background, failing } = learned
    return {
      ops: recorded,
      requests: { awaited: awaited.toSorted(), background: background.toSorted(), failing: failing.toSorted() },
    }
  })
