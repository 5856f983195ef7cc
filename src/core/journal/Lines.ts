import { hash } from "node:crypto"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Diagnostic } from "../domain/Diagnostic.js"
import { refuseNewerFormat } from "../domain/Format.js"
import { isRecord } from "../domain/Json.js"
import { problemAt } from "../domain/Source.js"
import { type Entry, Event, FORMAT, formatOf, upgrade } from "./Entry.js"
import { startOf } from "./RunId.js"
import type { RunSummary } from "./Store.js"

const checksum = (body: string): string => hash("sha256", body).slice(0, 16)

const SUM_LENGTH = `,"sum":"${checksum("")}"}`.length

/** One line of a Journal. The checksum covers all that stands before it, the line's number too. */
export const encodeLine = (entry: Entry, line: number): string => {
  const body = JSON.stringify({ format: formatOf(entry), line, ...entry }).slice(0, -1)
  return `${body},"sum":"${checksum(body)}"}\n`
}

const tryParse = Option.liftThrowable((text: string): unknown => JSON.parse(text))
const isEvent = Schema.is(Event)

/** The text of each Journal that was refused as damaged. */
const refused = new WeakMap<Diagnostic, ReadonlyArray<string>>()

const damaged = (file: string, line: number | undefined, reason: string): Diagnostic =>
  problemAt(
    { file, ...(line && { line }) },
    {
      code: "journal.damaged",
      message: `this Journal is damaged: ${reason}.`,
      hint: "Restore it from a copy. It was left as it is.",
    },
  )

const notAJournal = (file: string): Diagnostic =>
  problemAt(
    { file, line: 1 },
    { code: "journal.invalid", message: "this is not a Journal: it does not begin with the start of a Run." },
  )

export type Fields = Readonly<Record<string, unknown>>

/** The fields of a line that fits its checksum. That is enough for a list of Runs, and half the work of decoding it. */
export const checkLine = (text: string, file: string, line?: number): Fields => {
  const value = Option.getOrUndefined(tryParse(text))
  refuseNewerFormat({ value, locate: () => ({ file }) }, "Journal", FORMAT)
  if (line === 1 && !text.includes('"run.start"') && !text.includes('"sum":')) throw notAJournal(file)
  if (!isRecord(value)) throw damaged(file, line, "the line is not JSON")

  // Git may have changed the line ends of a Journal that is kept as a test's fixture.
  if (value.sum !== checksum(text.trimEnd().slice(0, -SUM_LENGTH)))
    throw damaged(file, line, "the line does not fit its checksum")
  if (line !== undefined && value.line !== line)
    throw damaged(file, line, `this is line ${value.line}, so lines were lost or moved`)
  return value
}

/** Reads one line. Give its number where that is known. */
const decodeLine = (text: string, file: string, line?: number): Entry => {
  const { format: _, line: __, sum: ___, at, ...event } = checkLine(text, file, line)
  if (!isEvent(event) || typeof at !== "string") throw damaged(file, line, "the line is no entry")
  return { at, ...upgrade(event) }
}

/** How a Journal begins, whatever the number of its format. */
const OPENING = '{"format":1,"line":1,'

/** The whole entries of a Journal. What follows the last line break was torn by a crash, and is dropped. */
export const decodeLines = (text: string, file: string): ReadonlyArray<Entry> => {
  const lines = text.split("\n")
  const torn = lines.pop() ?? ""
  if (lines.length === 0 && !OPENING.startsWith(torn.slice(0, OPENING.length).replace(/\d/, "1")))
    throw notAJournal(file)
  try {
    return lines.map((line, index) => decodeLine(line, file, index + 1))
  } catch (error) {
    if (Diagnostic.is(error) && error.code === "journal.damaged") refused.set(error, lines)
    throw error
  }
}

/** The sound entries of the Journal that `decodeLines` refused with this. They are to be looked at, never acted on. */
export const salvage = (damage: Diagnostic): ReadonlyArray<Entry> =>
  (refused.get(damage) ?? []).flatMap((line) => Option.toArray(Option.liftThrowable(decodeLine)(line, "")))

/** What a list of Runs takes from a Journal's first line, or else from the Run's id. */
export const summaryOfStart = (runId: string, first?: Fields): Omit<RunSummary, "status"> =>
  first?.kind === "run.start"
    ? {
        runId,
        flow: `${first.flow}`,
        startedAt: `${first.at}`,
        ...(typeof first.batch === "string" && { batch: first.batch, row: Number(first.row) }),
      }
    : { runId, flow: "", startedAt: startOf(runId).toISOString() }

const ENDINGS = ["succeeded", "failed", "interrupted"] as const

/** What it takes from the last line, unless the Run is still running. */
export const summaryOfEnd = (last: Fields = {}): Pick<RunSummary, "status" | "code" | "correctedBy"> => {
  const { kind, status, diagnostic, correction } = last
  if (kind !== "run.end") return { status: kind === "run.queue" ? "queued" : "interrupted" }
  const code = isRecord(diagnostic) ? `${diagnostic.code}` : undefined
  return {
    status: ENDINGS.find((ending) => ending === status) ?? "damaged",
    code,
    ...(isRecord(correction) && { correctedBy: `${correction.runId}` }),
  }
}
