import type { Frame } from "playwright-core"
import type { Description, Read, ReadOutcome } from "../../capability/Browser.js"
import type { Evidence } from "../../domain/Evidence.js"
import { frameOf, showTarget } from "../../domain/Target.js"
import { failure, withList } from "./Failures.js"
import { explain, find, settledFrameFor, showSketch } from "./Find.js"
import { MISSING } from "./Frames.js"
import { textsOf } from "./Guards.js"
import type { Op } from "./Op.js"
import { notSettled } from "./Settle.js"

/** How long a value must stay the same while something on its page is animated, and how often it is looked at for that. */
const REST_MS = 100
const MOST_LOOKS = 30

type RowsRead = Extract<Read, { readonly op: "rows" }>

/** A page may add its rows one by one, in a chain of timers that looks like any heartbeat. */
const awaitLastRow = async (
  op: Op,
  frame: Frame,
  { each, limit = Number.POSITIVE_INFINITY }: RowsRead,
): Promise<void> => {
  for (let earlier: number | undefined; (await op.ask(frame, "surroundings"))?.isStirring; await op.pause(REST_MS)) {
    const count = await op.ask(frame, "count", each)
    if (count === earlier || (count ?? 0) >= limit || op.timeout === 0) return
    if (op.isOver) throw notSettled(op, [`the list, which has grown to ${count} rows`])
    earlier = count
  }
}

const readRows = async (op: Op, read: RowsRead): Promise<ReadOutcome> => {
  const { each, fields, empty, continued, limit } = read
  for (; ; await op.pause()) {
    const frame = await settledFrameFor(op, each)
    if (!("look" in frame)) await awaitLastRow(op, frame, read)
    const list = "look" in frame ? undefined : await op.ask(frame, "readRows", { each, fields, continued, limit })
    const { language = "", base = op.session.url } =
      ("look" in frame ? undefined : await op.ask(frame, "surroundings")) ?? {}
    const page = { language, base }
    if (list?.status === "busy") {
      if (op.elapsed < op.patience) continue
      throw notSettled(op, ["the list is marked aria-busy"])
    }
    if (list?.status === "rows")
      return { ...op.outcome, ...page, rows: list.rows, appended: list.appended || undefined }
    if (list?.status === "fault") {
      const { name = "", target = {} } = fields[list.field] ?? {}
      const place = `row ${list.row + 1} on ${op.session.url}`
      const listed = (sketches: typeof list.near): ReadonlyArray<string> =>
        sketches.map((sketch) => showSketch(op, sketch))
      if (list.matches.length > 0) {
        const message = withList(
          `several elements in ${place} match ${showTarget(target)}, for the field "${name}".`,
          "Matches",
          listed(list.matches),
        )
        throw failure("locator_ambiguous", message, "Narrow the field's target, or pick one with nth.")
      }
      if (!op.isOver) continue
      const message = withList(
        `nothing in ${place} matched ${showTarget(target)}, for the field "${name}".`,
        "Near",
        listed(list.near),
      )
      throw failure(
        "locator_missing",
        message,
        "If some rows lack it, mark the field optional: true. If that is no row, narrow each.",
      )
    }
    const saysEmpty = empty && (await textsOf(op, empty))?.length
    if (continued && list && !saysEmpty)
      op.warn("list_cut_short", `the list ends at ${op.session.url}, which has no rows and does not say why.`)
    if (saysEmpty || (continued && list)) return { ...op.outcome, ...page, rows: [] }
    if (!op.isOver) continue
    const { code, message } = await explain(op, "look" in frame ? frame : { finder: each, frame, look: MISSING })
    throw failure(
      code.replace("tool.browser.", ""),
      message,
      empty ? `Nor does ${showTarget(empty)} show.` : 'If a list may have no rows, name what then shows with "empty".',
    )
  }
}

const readValue = async (
  op: Op,
  { target, attribute, figure }: Extract<Read, { readonly op: "value" }>,
): Promise<ReadOutcome> => {
  let earlier: string | null | undefined
  for (let looks = 0; ; looks++) {
    const { cell, language, base, isBusy, isStirring } = await find(op, target, (frame) =>
      op.ask(frame, "read", target, { attribute, figure }),
    )
    if (isBusy && op.elapsed >= op.patience) throw notSettled(op, ["the element is marked aria-busy"])
    // A figure that counts up comes to rest. A clock does not, and is read as it is.
    const isMoving = isStirring && cell !== earlier && looks < MOST_LOOKS && op.timeout > 0
    if (!isBusy && !isMoving) return { ...op.outcome, rows: [[cell]], language, base }
    earlier = cell
    await op.pause(REST_MS)
  }
}

export const read = (op: Op, request: Read): Promise<ReadOutcome> =>
  request.op === "rows" ? readRows(op, request) : readValue(op, request)

export const describe = async (op: Op, { target, reads, op: purpose }: Description): Promise<Evidence> => {
  const { evidence } = await find(op, target, (frame) => op.ask(frame, "describe", target, purpose, reads))
  const iframe = frameOf(target)
  return iframe ? { ...evidence, frame: await describe(op, { target: iframe }) } : evidence
}
