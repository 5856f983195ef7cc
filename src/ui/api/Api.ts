import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { recordTask, repairTask } from "../../app/desk/Authoring.js"
import { type AtDesk, Desk } from "../../app/desk/Desk.js"
import { goOn, rerun } from "../../app/desk/GoingOn.js"
import { Input } from "../../app/desk/Input.js"
import { hasEnded } from "../../app/desk/Jobs.js"
import { leftoversOf } from "../../app/desk/Leftovers.js"
import { overview } from "../../app/desk/Overview.js"
import { enterSecret, forgetSecret, listSecrets } from "../../app/desk/Secrets.js"
import { previewRows, runRows, runTask } from "../../app/desk/Start.js"
import { findTask, listTasks } from "../../app/desk/Tasks.js"
import type { Job } from "../../app/desk/Views.js"
import { addWatch, deleteWatch, NewWatch, setWatchPaused, watchOptions } from "../../app/desk/Watching.js"
import { tryAddress } from "../../app/watch/Create.js"
import { hasCode } from "../../core/domain/Codes.js"
import { type Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import { type Asked, json, type Reply, type Routes } from "../Routes.js"
import { jsonOf, keyOf, Texts, uploadOf, waitOf } from "./Bodies.js"

/* The routes of docs/ui.md. The page starts nothing by any other way. */

const MOST_RERUNS = 1000

const { Struct, optional, String: Text } = Schema

const RunBody = Struct({ input: optional(Input) })
const ResumeBody = Struct({ assume: optional(Schema.Literal("done", "not-done")), doubt: optional(Text) })
const RerunBody = Struct({
  runs: Schema.Array(Struct({ runId: Text, input: optional(Input) })).pipe(
    Schema.minItems(1),
    Schema.maxItems(MOST_RERUNS),
  ),
})
const RecordBody = Struct({
  name: Text,
  url: Text,
  description: optional(Text),
  inputs: optional(Texts),
  secrets: optional(Schema.Array(Text)),
  login: optional(Text),
})
const RepairBody = Struct({ name: Text, run: optional(Text) })
const AnswerBody = Struct({ question: Schema.Int, choice: optional(Schema.Int) })
const PauseBody = Struct({ paused: Schema.Boolean })
const SecretBody = Schema.Union(Struct({ value: Text }), Struct({ source: Text }))

/** `name` is the path's second segment. */
type Handler = (name: string, asked: Asked) => Work<Reply, AtDesk>

const giving =
  (work: (name: string, asked: Asked) => Work<unknown, AtDesk>): Handler =>
  (name, asked) =>
    Effect.map(work(name, asked), (value) => json(200, value ?? null))

const starting =
  <Body>(
    read: (asked: Asked) => Work<Body>,
    start: (name: string, body: Body, key: string | undefined) => Work<Job, AtDesk>,
  ): Handler =>
  (name, asked) =>
    Effect.gen(function* () {
      const [{ jobs }, key, wait, body] = yield* Effect.all([Desk, keyOf(asked), waitOf(asked), read(asked)])
      const { id } = yield* start(name, body, key)
      const job = yield* jobs.find(id, wait)
      return json(hasEnded(job) ? 200 : 202, job)
    })

const body =
  <A, I>(schema: Schema.Schema<A, I>) =>
  (asked: Asked): Work<A> =>
    jsonOf(asked, schema)

/** The usual message would quote what was sent. */
const secretOf = (asked: Asked): Work<typeof SecretBody.Type> =>
  Effect.mapError(jsonOf(asked, SecretBody), (fault) =>
    fault.code === "usage.invalid" ? usage('the body must be { "value": TEXT } or { "source": TEXT }.') : fault,
  )

const HANDLERS: Readonly<Record<string, Handler>> = {
  "GET overview": giving(() => overview),
  "GET tasks": giving(() => listTasks),
  "GET tasks/*": giving(findTask),
  "POST tasks/*/runs": starting(body(RunBody), (name, { input = {} }, key) => runTask(name, input, key)),
  "POST tasks/*/preview": giving((name, asked) => Effect.flatMap(uploadOf(asked), (rows) => previewRows(name, rows))),
  "POST tasks/*/batches": starting(uploadOf, runRows),
  "GET leftovers/*": giving(leftoversOf),
  "POST runs/*/resume": starting(body(ResumeBody), goOn),
  "POST reruns": starting(body(RerunBody), (_, { runs }, key) => rerun(runs, key)),
  "POST recordings": starting(body(RecordBody), (_, wanted, key) => recordTask(wanted, key)),
  "POST repairs": starting(body(RepairBody), (_, { name, run }, key) => repairTask(name, run, key)),
  "GET jobs": giving(() => Effect.map(Desk, ({ jobs }) => jobs.list().map((job) => ({ ...job, output: undefined })))),
  "GET jobs/*": giving((id, asked) =>
    Effect.flatMap(Effect.all([Desk, waitOf(asked)]), ([{ jobs }, wait]) => jobs.find(id, wait)),
  ),
  "GET jobs/*/snapshot": giving((id) => Effect.flatMap(Desk, ({ jobs }) => jobs.snapshotOf(id))),
  "POST jobs/*/stop": giving((id) => Effect.flatMap(Desk, ({ jobs }) => jobs.stop(id))),
  "POST jobs/*/answer": giving((id, asked) =>
    Effect.flatMap(Effect.all([Desk, jsonOf(asked, AnswerBody)]), ([{ jobs }, { question, choice }]) =>
      jobs.answer(id, question, choice),
    ),
  ),
  "GET secrets": giving(() => listSecrets),
  "PUT secrets/*": giving((name, asked) => Effect.flatMap(secretOf(asked), (secret) => enterSecret(name, secret))),
  "DELETE secrets/*": giving(forgetSecret),
  "POST secrets/*/test": giving((name) => Effect.map(tryAddress(name), (channel) => ({ channel }))),
  "GET tasks/*/watch": giving(watchOptions),
  "GET watches": giving(() => Effect.flatMap(Desk, ({ watches }) => watches.list)),
  "POST watches": giving((_, asked) =>
    Effect.flatMap(Effect.all([jsonOf(asked, NewWatch), keyOf(asked)]), ([wanted, key]) => addWatch(wanted, key)),
  ),
  "PATCH watches/*": giving((name, asked) =>
    Effect.flatMap(jsonOf(asked, PauseBody), ({ paused }) => setWatchPaused(name, paused)),
  ),
  "DELETE watches/*": giving(deleteWatch),
}

const statusOf = (fault: Diagnostic): number => {
  if (hasCode(fault, "ui.unknown", "run.unknown", "watch.unknown")) return 404
  if (hasCode(fault, "ui.source_denied")) return 403
  if (hasCode(fault, "run.busy")) return 409
  if (hasCode(fault, "ui.too_large")) return 413
  return hasCode(fault, "store.*", "state.*", "file.*", "journal.*", "internal.*") ? 500 : 400
}

/** The rest of a body that is too large is not read. */
const refusalOf = (fault: Diagnostic): Reply => ({
  ...json(statusOf(fault), { failure: fault.toJSON() }),
  ...(hasCode(fault, "ui.too_large") && { headers: { connection: "close" } }),
})

export const api: Routes<AtDesk> = (asked) => {
  const { method, path } = asked
  const handler = own(HANDLERS, `${method} ${path.map((segment, index) => (index === 1 ? "*" : segment)).join("/")}`)
  return handler?.(path[1] ?? "", asked).pipe(Effect.catchAll((fault) => Effect.succeed(refusalOf(fault))))
}
