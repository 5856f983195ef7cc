import * as Effect from "effect/Effect"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import type { JsonObject } from "../../core/domain/Json.js"
import { Store } from "../../core/journal/Store.js"
import { batchNamed, createBatch, type OpenBatch } from "../batch/Batches.js"
import { type BatchPlan, type BatchRequest, planBatch } from "../batch/Plan.js"
import { callOffer } from "../serve/Calls.js"
import { checkKey, holdKey, keyOutlived, readKey } from "../serve/Keys.js"
import type { Offer } from "../serve/Offers.js"
import { World } from "../World.js"
import { type AtDesk, Desk } from "./Desk.js"
import { follow } from "./Following.js"
import { finishBatch } from "./GoingOn.js"
import { inputOf } from "./Input.js"
import { previewOf } from "./Preview.js"
import { checkSecrets } from "./Secrets.js"
import { offerNamed } from "./Tasks.js"
import type { Job, Preview } from "./Views.js"

export { MAX_TABLE_BYTES as MAX_UPLOAD_BYTES } from "../rows/Rows.js"

/* New Runs and batches. All that can be refused is refused before there is a job. */

const checkHasKey = ({ name, canCommit }: Offer, key: string | undefined): Work<void> =>
  canCommit && key === undefined
    ? new Diagnostic({
        code: "input.missing",
        message: `${name} can change the site, so it needs an Idempotency-Key header.`,
        hint: "Give each job a text of its own, such as a UUID, and the same one when you ask again.",
      })
    : Effect.void

export const runTask = (name: string, given: JsonObject, key: string | undefined): Work<Job, AtDesk> =>
  Effect.gen(function* () {
    const offer = yield* offerNamed(name)
    yield* checkHasKey(offer, key)
    const input = yield* inputOf(offer.compiled, given)
    const order = Effect.gen(function* () {
      const call = key === undefined ? undefined : yield* readKey({ name, key })
      if (key !== undefined) yield* checkKey({ name, key }, call, digestOf(input))
      if (!call) yield* checkSecrets(offer.compiled)
      return { kind: "run", task: name, runId: call?.runId } as const
    })
    return yield* (yield* Desk).jobs.start({ name, key, request: input }, order, (_, { note }) =>
      follow(note, (observe) => Effect.map(callOffer({ offer, input, key, observe }), ({ report }) => report)),
    )
  })

/** A spreadsheet stays in memory: it may have a column of secrets, for which it is then refused. */
export interface Upload extends Omit<BatchRequest["rows"], "bytes">, Pick<BatchRequest, "once"> {
  readonly bytes: Buffer
  /** For the inputs that have no column, and for empty cells. */
  readonly input?: BatchRequest["input"] | undefined
}

const requestOf = ({ target }: Offer, { input = {}, once, ...rows }: Upload): BatchRequest => ({
  target,
  input,
  once,
  rows,
  secrets: {},
})

export const previewRows = (name: string, upload: Upload): Work<Preview, AtDesk> =>
  Effect.flatMap(offerNamed(name), (offer) => previewOf(offer, requestOf(offer, upload)))

/** The key is kept before any row begins, so asking again after a crash finishes the same batch. */
const batchFor = (name: string, key: string | undefined, { compiled, inputs }: BatchPlan): Work<OpenBatch, AtDesk> =>
  Effect.gen(function* () {
    const [store, { proxy }, { pace }] = yield* Effect.all([Store, World, Desk])
    const input = digestOf(inputs)
    const held = key === undefined ? undefined : yield* holdKey({ name, key }, input)
    if (held?.current) return (yield* batchNamed(held.current.runId)) ?? (yield* keyOutlived(held.current.runId))
    yield* checkSecrets(compiled)
    const batch = yield* createBatch(store, compiled, inputs, { ...pace, proxy })
    if (held) yield* held.set({ runId: batch.batchId, input })
    return batch
  }).pipe(Effect.scoped)

export const runRows = (name: string, upload: Upload, key: string | undefined): Work<Job, AtDesk> =>
  Effect.gen(function* () {
    const offer = yield* offerNamed(name)
    yield* checkHasKey(offer, key)
    const plan = yield* planBatch(requestOf(offer, upload))
    const order = Effect.map(batchFor(name, key, plan), (batch) => ({
      kind: "batch" as const,
      task: name,
      batchId: batch.batchId,
      claims: batch.jobs.map(({ runId }) => runId),
      with: batch,
    }))
    return yield* (yield* Desk).jobs.start({ name, key, request: plan.inputs }, order, (order, { note }) => {
      note({ warnings: plan.warnings })
      return finishBatch(order.with, note)
    })
  })
