import { Diagnostic } from "../../../core/domain/Diagnostic.js"
import { sha256 } from "../../../core/domain/Digest.js"
import { problemAt } from "../../../core/domain/Source.js"
import { checkLine, decodeLines, summaryOfEnd, summaryOfStart } from "../../../core/journal/Lines.js"
import type { Journal, RunSummary } from "../../../core/journal/Store.js"
import type { Session } from "./Session.js"

/* A Journal is kept as the very lines that its file would have, so the same checks find the same damage. */

export const runName = (runId: string): string => `runs/${runId}`

export const locationOf = (session: Session, runId: string): string => `${session.address.shown}/${runName(runId)}`

const cutShort = (file: string): Diagnostic =>
  problemAt(
    { file },
    {
      code: "journal.damaged",
      message: "this Journal is damaged: lines were lost or added.",
      hint: "Restore it from a backup. It was left as it is.",
    },
  )

export const unknownRun = (session: Session, runId: string): Diagnostic =>
  new Diagnostic({ code: "run.unknown", message: `there is no Run ${runId} in ${session.address.shown}.` })

/** One that is not there has no entries. */
export const readJournal = async (session: Session, runId: string): Promise<Journal & { readonly bytes: number }> => {
  const location = locationOf(session, runId)
  const rows = await session.query<{ lines: number; text: string | null }>(
    "select lines, text from browserflow.runs left join browserflow.journals on run_id = id where id = $1 order by line",
    [runId],
  )
  const whole = rows.map(({ text }) => (text === null ? "" : `${text}\n`)).join("")
  const entries = decodeLines(whole, location)
  if (entries.length !== (rows[0]?.lines ?? 0)) throw cutShort(location)
  return { location, entries, bytes: Buffer.byteLength(whole) }
}

/** Stores a FlowSpec or a Recording, once for all the Runs that have it, and for good. Gives its digest. */
export const saveDocument = async (session: Session, text: string): Promise<string> => {
  const digest = sha256(text)
  const { documents } = await session.owner()
  if (documents.has(digest)) return digest
  await session.query(
    `insert into browserflow.documents values ($1, $2)
    on conflict (digest) do update set text = excluded.text where documents.text <> excluded.text`,
    [digest, text],
  )
  documents.add(digest)
  return digest
}

interface Ends {
  readonly id: string
  readonly first: string | null
  readonly last: string | null
  readonly is_held: boolean
}

const ENDS = `
  select id,
    (select text from browserflow.journals where run_id = id and line = 1) as first,
    (select text from browserflow.journals where run_id = id and line = lines) as last,
    'runs/' || id in (select name from browserflow.holds where owner in (select id from browserflow.living)) as is_held
  from browserflow.runs`

const summaryOf = (session: Session, { id: runId, first, last, is_held }: Ends): RunSummary => {
  const location = locationOf(session, runId)
  let known = summaryOfStart(runId)
  try {
    if (first === null || last === null) throw cutShort(location)
    known = summaryOfStart(runId, checkLine(first, location, 1))
    const end = checkLine(last, location)
    return end.kind !== "run.end" && is_held ? { ...known, status: "running" } : { ...known, ...summaryOfEnd(end) }
  } catch (error) {
    if (!Diagnostic.is(error)) throw error
    return { ...known, status: "damaged", code: error.code }
  }
}

export const listRuns = async (session: Session, limit?: number): Promise<ReadonlyArray<RunSummary>> =>
  (await session.query<Ends>(`${ENDS} order by id desc limit $1`, [limit])).map((ends) => summaryOf(session, ends))

export const summarize = async (session: Session, id: string): Promise<RunSummary> => {
  const [ends = { id, first: null, last: null, is_held: false }] = await session.query<Ends>(`${ENDS} where id = $1`, [
    id,
  ])
  return summaryOf(session, ends)
}

export const revisionsOf = async (session: Session, only?: string): Promise<ReadonlyMap<string, string>> => {
  const rows = await session.query<{ id: string; lines: number }>(
    "select id, lines from browserflow.runs where $1::text is null or id = $1 order by id desc",
    [only],
  )
  return new Map(rows.map(({ id, lines }) => [id, `${lines}`]))
}
