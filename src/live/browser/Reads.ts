import type { Description, Read, ReadOutcome } from "../../capability/Browser.js"
import type { Evidence } from "../../domain/Evidence.js"
import { frameOf, showTarget } from "../../domain/Target.js"
import { failure, withList } from "./Failures.js"
import { explain, find, settledFrameFor, showSketch } from "./Find.js"
import { MISSING } from "./Frames.js"
import { textsOf } from "./Guards.js"
import type { Op } from "./Op.js"

type RowsRead = Extract<Read, { readonly op: "rows" }>

const readRows = async (op: Op, read: RowsRead): Promise<ReadOutcome> => {
  const { each, fields, empty, continued, limit } = read
  for (; ; await op.pause()) {
    const frame = await settledFrameFor(op, each)
    const list = "look" in frame ? undefined : await op.ask(frame, "readRows", { each, fields, continued, limit })
    const page = { language: "", base: op.session.url, ...("look" in frame ? {} : await op.ask(frame, "surroundings")) }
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
    // After a turn, a page with no rows is the end of the list.
    if ((continued && list) || (empty && (await textsOf(op, empty))?.length))
      return { ...op.outcome, ...page, rows: [] }
    if (!op.isOver) continue
    const { code, message } = await explain(op, "look" in frame ? frame : { finder: each, frame, look: MISSING })
    throw failure(
      code.replace("tool.browser.", ""),
      message,
      empty ? `Nor does ${showTarget(empty)} show.` : 'If a list may have no rows, name what then shows with "empty".',
    )
  }
}

export const read = async (op: Op, request: Read): Promise<ReadOutcome> => {
  if (request.op === "rows") return readRows(op, request)
  const { target, attribute, figure } = request
  const { cell, language, base } = await find(op, target, (frame) =>
    op.ask(frame, "read", target, { attribute, figure }),
  )
  return { ...op.outcome, rows: [[cell]], language, base }
}

export const describe = async (op: Op, { target, reads, op: purpose }: Description): Promise<Evidence> => {
  const { evidence } = await find(op, target, (frame) => op.ask(frame, "describe", target, purpose, reads))
  const iframe = frameOf(target)
  return iframe ? { ...evidence, frame: await describe(op, { target: iframe }) } : evidence
}
