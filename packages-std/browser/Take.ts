import { type BrowserService, Diagnostic, type DiagnosticData, Secret, type Target, Tool } from "browserflow"
import { attempt, type Evidence, type Learned, type Observed, placeholder, type Taken } from "browserflow/pack"
import { groupBy } from "effect/Array"
import * as Effect from "effect/Effect"
import { isRecord } from "effect/Predicate"
import { agreeOn, commonEvidence } from "./Agreement.js"
import type { Side } from "./Definition.js"
import { asWritten, recordElement } from "./Element.js"
import type { Values } from "./Expressions.js"
import { plainTexts } from "./Inputs.js"
import { type Operation, traitsOf } from "./Operation.js"
import { NO_REQUESTS, type Take } from "./RecordDriver.js"
import { mergeProofs, type RecordedElement, type RecordedOp } from "./Recording.js"
import { hasPlaceholder, substitute } from "./Substitution.js"
import { mapOps, nodesOf, placeOf } from "./Tree.js"

/* From what was seen to what is recorded, whether a driver did the ops or a person did. */

const SIDES = ["target", "to"] as const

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
    for (const side of SIDES) {
      const target = traits.points && traits[side]
      if (!target) continue
      const filled = yield* attempt(() => substitute(target, values))
      sightings.push({ side, target, evidence: yield* browser.describe({ target: filled, op, timeout, reads }) })
    }
    return sightings
  })

/** One doing of an op. */
export interface Done {
  readonly number: string
  readonly sightings: ReadonlyArray<Sighting>
  /** Absent where the op was not performed. */
  readonly observed?: Observed | undefined
  readonly way?: string | undefined
  /** It is an op of a Recording, and was done as a Run does it. */
  readonly isPlayed?: boolean | undefined
  /** In a loop: those of its round. */
  readonly values?: Values | undefined
}

/** All that was seen of one example. */
export interface Pass {
  /** In the order in which they began. */
  readonly done: ReadonlyArray<Done>
  readonly values: Values
  /** Its `ops` go with `done`. */
  readonly learned: Learned
}

export const textsIn = (value: unknown): ReadonlyArray<string> => {
  if (Secret.isRef(value)) return [placeholder(value.$secret)]
  return typeof value === "string" ? [value] : isRecord(value) ? Object.values(value).flatMap(textsIn) : []
}

interface Seen extends Done {
  readonly lesson: Learned["ops"][number] | undefined
}

interface Hindsight {
  readonly echoes: ReadonlyArray<string>
  readonly isInLoop: boolean
  readonly isOriginFixed: boolean
  /** No earlier op has used a value or made a commit, so every Run comes to the same page. */
  readonly isFixedPage: boolean
}

const elementOf = (
  operation: Operation,
  first: Sighting,
  others: ReadonlyArray<Sighting>,
  { echoes, isInLoop, isFixedPage }: Hindsight,
): RecordedElement => {
  const record = (evidence: Evidence): RecordedElement =>
    recordElement(evidence, first.target, traitsOf(operation), echoes, isFixedPage)
  // One round cannot tell what belongs to the page from what belongs to its row.
  if (others.length === 0) return isInLoop ? asWritten(first.evidence) : record(first.evidence)
  const common = others.map(({ evidence }) => evidence).reduce<Evidence | undefined>(commonEvidence, first.evidence)
  const element = common && record(common)
  return element?.finder?.locators.some(({ by }) => by !== "path") ? element : asWritten(common ?? first.evidence)
}

const withEvidence = (operation: Operation, all: ReadonlyArray<Seen>, hindsight: Hindsight): RecordedOp => {
  const elements: Partial<Record<Side, RecordedElement>> = {}
  for (const side of SIDES) {
    const [first, ...others] = all.flatMap(({ sightings }) => sightings.filter((each) => each.side === side))
    if (first) elements[side] = elementOf(operation, first, others, hindsight)
  }
  const commits = all.some(({ lesson }) => lesson?.commits)
  const { observed } = all.find((each) => each.observed) ?? {}
  // Only its author may allow a commit an error.
  const status = commits ? undefined : observed?.status
  const proofs = all.map(({ observed, lesson, way = "" }) => ({ ...mergeProofs(observed?.proof, lesson?.proof), way }))
  const { ways, ...common } = agreeOn(proofs)
  const proof = mergeProofs(common)
  return {
    ...operation,
    commit: operation.commit ?? (commits || undefined),
    allowStatus: status === undefined ? operation.allowStatus : [operation.allowStatus ?? [], status].flat(),
    recorded: {
      ...elements,
      opensPage: observed?.opensPage || undefined,
      origin: hindsight.isOriginFixed ? observed?.origin : undefined,
      proof: Object.keys(proof).length > 0 ? proof : undefined,
      ways,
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

/** What was done, as the Browser needs it to conclude. */
export const takenOf = (ops: ReadonlyArray<Operation>, done: ReadonlyArray<Done>): ReadonlyArray<Taken> => {
  const byNumber = new Map(nodesOf(ops).map(({ number, operation }) => [number, operation]))
  return done.flatMap(({ number, observed }) => {
    const operation = byNumber.get(number)
    if (!operation) return []
    return {
      op: operation.op,
      numbers: observed?.numbers ?? [],
      element: observed?.element,
      values: observed?.values,
      commit: operation.commit ?? (traitsOf(operation).commits === "declared" ? false : undefined),
      allowStatus: [operation.allowStatus ?? []].flat(),
      hasExpect: operation.expect !== undefined,
    }
  })
}

/** A request that any example waited for is waited for. */
export const joinRequests = (all: ReadonlyArray<Take["requests"]>): Take["requests"] => {
  const [first = NO_REQUESTS, second] = all
  if (!second) return first
  const keys = (kind: keyof Take["requests"]): ReadonlyArray<string> =>
    [...new Set(all.flatMap((requests) => requests[kind] ?? []))].sort()
  const aside = keys("aside").filter((key) => !keys("awaited").includes(key))
  const background = keys("background").filter((key) => !aside.includes(key))
  const clocks = keys("clocks").filter((place) => all.every((each) => each.clocks?.includes(place)))
  return {
    awaited: keys("awaited"),
    ...(clocks.length > 0 && { clocks }),
    aside,
    background,
    ...(keys("failing").length > 0 && { failing: keys("failing") }),
  }
}

/** The one thing that an op with evidence can learn from a commit that is added after it: that its value lasts till then. */
const withLasting = (operation: RecordedOp, all: ReadonlyArray<Seen>): RecordedOp => {
  const { recorded } = operation
  if (!recorded || !all.every(({ lesson }) => lesson?.proof.lasts)) return operation
  return { ...operation, recorded: { ...recorded, proof: mergeProofs(recorded.proof, { lasts: true }) } }
}

/** An op that no example has come to stays as it was written, and one that was only played keeps its evidence. */
export const takeOf = (ops: ReadonlyArray<RecordedOp>, passes: ReadonlyArray<Pass>): Effect.Effect<Take, Diagnostic> =>
  Effect.gen(function* () {
    const seen = passes.flatMap(({ done, learned }) => done.map((each, at) => ({ ...each, lesson: learned.ops[at] })))
    const byNumber = groupBy(seen, ({ number }) => number)
    const inputs = passes.flatMap(({ values }) => [...textsIn(values), ...plainTexts(values.input)])
    const loops = new Set(nodesOf(ops).flatMap(({ number, loops }) => (loops.length > 0 ? number : [])))
    let isOriginFixed = true
    let isFixedPage = true
    const recorded = mapOps<RecordedOp>(ops, (operation, number) => {
      const { address } = traitsOf(operation)
      if (address) isOriginFixed = !takesOriginFromInput(address)
      const all = byNumber[number]
      const wasFixed = isFixedPage && !loops.has(number)
      if (hasPlaceholder(operation) || operation.commit || all?.some(({ lesson }) => lesson?.commits))
        isFixedPage = false
      if (!all) return operation
      if (all.every(({ isPlayed }) => isPlayed)) return withLasting(operation, all)
      const ofRounds = all.flatMap(({ sightings, values }) =>
        sightings.length > 0 && values ? textsIn({ ...values, rowTarget: undefined }) : [],
      )
      const hindsight = {
        echoes: [...inputs, ...ofRounds],
        isOriginFixed,
        isFixedPage: wasFixed,
        isInLoop: loops.has(number),
      }
      return withEvidence(operation, all, hindsight)
    })
    let refusal: Diagnostic | undefined
    for (const { operation, number } of nodesOf(recorded)) {
      if (!byNumber[number]?.some(({ isPlayed }) => !isPlayed)) continue
      const place = placeOf(operation, number, ops.length)
      yield* Effect.forEach(warningsOf(operation), (warning) => Tool.warn({ ...warning, ...place }))
      const refused = byNumber[number]?.find(({ lesson }) => lesson?.refusal)?.lesson?.refusal
      refusal ??= refused && new Diagnostic({ ...refused, ...place })
    }
    return { ops: recorded, requests: joinRequests(passes.map(({ learned }) => learned.requests)), refusal }
  })
