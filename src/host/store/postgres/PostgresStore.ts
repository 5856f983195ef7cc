import { rmSync } from "node:fs"
import { gunzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { attempt, Diagnostic, messageOf, type Work } from "../../../core/domain/Diagnostic.js"
import { canonical } from "../../../core/domain/Digest.js"
import type { Json } from "../../../core/domain/Json.js"
import { isRunId } from "../../../core/journal/RunId.js"
import { MAX_SNAPSHOT_BYTES, parseState, runBusy, type Store, type Stored } from "../../../core/journal/Store.js"
import { promised } from "../../Promises.js"
import { waitNoter } from "../../Waiting.js"
import { prepareState, runFolder, Workspace } from "../../workspace/Workspace.js"
import { parseAddress } from "./Address.js"
import { Hold } from "./Hold.js"
import {
  listRuns,
  locationOf,
  readJournal,
  revisionsOf,
  runName,
  saveDocument,
  summarize,
  unknownRun,
} from "./Journals.js"
import { JournalWriter } from "./JournalWriter.js"
import { postgresQueue } from "./PostgresQueue.js"
import { Session } from "./Session.js"

/** "0" is the character after "/". */
const NEWEST_ID = `
  select greatest(
    (select max(id) from browserflow.runs),
    (select split_part(max(name), '/', 2) from browserflow.state where name > 'batches/' and name < 'batches0')) as id`

const setState = (hold: Hold, value: Json | undefined): Promise<void> =>
  value === undefined
    ? hold.write("gone as (delete from browserflow.state using held where name = $1)", [])
    : hold.write(
        "kept as (insert into browserflow.state select $1, $3 from held on conflict (name) do update set value = excluded.value)",
        [JSON.stringify(value)],
      )

const storeOn = (session: Session, workspace: string): Store => {
  const { shown } = session.address

  const holdRun = (runId: string): Work<Hold, Scope.Scope> =>
    Effect.tap(Hold.make(session, runName(runId)), (hold) =>
      Effect.filterOrFail(hold.tryAcquire, Boolean, () => runBusy(runId)),
    )

  const readState = (name: string): Work<Stored> =>
    promised(async (signal) => {
      const statement = "select value from browserflow.state where name = $1"
      const [row] = await session.query<{ value: string }>(statement, [name], signal)
      return parseState(row?.value, `${shown}/${name}`)
    })

  return {
    location: shown,
    locationOf: (runId) => locationOf(session, runId),
    take: (runId) =>
      Effect.gen(function* () {
        const hold = yield* holdRun(runId)
        // For its downloads, if it has any. A Rider may well have no folder that it can write.
        yield* Effect.ignore(Effect.try(() => prepareState(workspace)))
        const { location, entries, bytes } = yield* promised(() => readJournal(session, runId))
        const writer = new JournalWriter(session, hold, runId, entries.length, bytes)
        // Whatever mattered was written with `sync`, whose caller has heard of any failure.
        yield* Effect.addFinalizer(() => Effect.ignore(promised(() => writer.flush())))
        return {
          location,
          entries,
          // The writer has the entry from the start, so its caller must come to know that too.
          append: (entry, sync) => Effect.uninterruptible(promised(() => writer.append(entry, sync))),
          saveSnapshot: (digest, snapshot) => promised(() => writer.saveSnapshot(digest, snapshot)),
        }
      }),
    read: (runId) =>
      promised(async () => {
        const { location, entries } = await readJournal(session, runId)
        if (entries.length === 0) throw unknownRun(session, runId)
        return { location, entries }
      }),
    has: (runId) =>
      promised(async () => (await session.query("select from browserflow.runs where id = $1", [runId])).length > 0),
    ids: promised(async () =>
      (await session.query<{ id: string }>("select id from browserflow.runs order by id desc")).map(({ id }) => id),
    ),
    newestId: promised(async () => (await session.query<{ id: string | null }>(NEWEST_ID))[0]?.id ?? undefined),
    list: (limit) => promised(() => listRuns(session, limit)),
    summarize: (runId) => promised(() => summarize(session, runId)),
    revisions: (runId) => promised(() => revisionsOf(session, runId)),
    readSnapshot: (runId, digest) =>
      promised(async () => {
        const statement = "select gzip from browserflow.snapshots where run_id = $1 and digest = $2"
        const [row] = await session.query<{ gzip: Buffer }>(statement, [runId, digest])
        try {
          if (!row) throw new Error("it is not there")
          return gunzipSync(row.gzip, { maxOutputLength: MAX_SNAPSHOT_BYTES }).toString()
        } catch (error) {
          const message = `a snapshot of ${shown}/${runName(runId)} cannot be read: ${messageOf(error)}.`
          throw new Diagnostic({ code: "store.failed", message })
        }
      }),
    remove: (runId) =>
      Effect.flatMap(holdRun(runId), (hold) =>
        promised(async () => {
          await hold.write("gone as (delete from browserflow.runs using held where id = $3)", [runId])
          // The id has come from a database that others write.
          if (isRunId(runId)) rmSync(runFolder(workspace, runId), { recursive: true, force: true })
        }),
      ).pipe(Effect.scoped),
    saveSpec: (spec) => promised(async () => `${shown}/documents/${await saveDocument(session, canonical(spec))}`),
    stateKeys: (shelf) =>
      promised(async () => {
        const statement = "select name from browserflow.state where name > $1 || '/' and name < $1 || '0'"
        return (await session.query<{ name: string }>(statement, [shelf])).map(({ name }) =>
          name.slice(shelf.length + 1),
        )
      }),
    readState: (shelf, key) => readState(`${shelf}/${key}`),
    holdState: (shelf, key) =>
      Effect.gen(function* () {
        const hold = yield* Hold.make(session, `${shelf}/${key}`)
        yield* hold.acquire
        return {
          ...(yield* readState(hold.name)),
          set: (value) => Effect.uninterruptible(promised(() => setState(hold, value))),
        }
      }),
    ...postgresQueue(session),
  }
}

/** Runs in a PostgreSQL database, for any number of machines. Only downloads stay in the workspace. */
export const make = (url: string): Work<Store, Workspace | Scope.Scope> =>
  Effect.gen(function* () {
    const noteWait = yield* waitNoter
    const session = yield* Effect.acquireRelease(
      attempt(() => new Session(parseAddress(url), noteWait)),
      (open) => Effect.sync(() => open.close()),
    )
    return storeOn(session, (yield* Workspace).folder)
  })
