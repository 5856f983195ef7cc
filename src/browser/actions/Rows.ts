import type { Frame } from "playwright-core"
import type { Read, ReadOutcome } from "../../core/capability/Browser.js"
import { type Diagnostic, withHint } from "../../core/domain/Diagnostic.js"
import { showTarget } from "../../core/domain/Target.js"
import type { Provenance } from "../../page/Protocol.js"
import type { Rows, RowsRequest } from "../../page/query/Lists.js"
import type { Call } from "../Call.js"
import { failure, withList } from "../Failures.js"
import { barrierNote, isGeneric } from "../outcome/Barrier.js"
import { notSettled } from "../outcome/Settle.js"
import { checkReplies, checkSources } from "../outcome/Sources.js"
import type { Session } from "../Session.js"
import { settledFrameFor, showSketches } from "./Find.js"
import type { Miss } from "./Frames.js"
import { prepare, textsOf } from "./Guards.js"
import { absenceOf, hasArrived, isRightPage, outcomeOf, REST_MS } from "./Reads.js"

/* Reading one page of a list. */

type RowsRead = Extract<Read, { readonly op: "rows" }>

interface Arrival {
  /** How many rows the page had before any was scrolled to, since that may bring on the next page. */
  readonly shown: number | undefined
  readonly provenance?: Provenance | undefined
}

/** More than any list may have. */
const MOST_SCROLLED = 200_001

const onLaterPage = new WeakSet<Session>()

/** Of the list that is being read. */
export const isOnFirstPage = (session: Session): boolean => !onLaterPage.has(session)

const awaitRows = async (call: Call, frame: Frame, request: RowsRequest): Promise<Arrival> => {
  let shown: number | undefined
  // A page may add its rows one by one, in a chain of timers that looks like any heartbeat.
  for (let earlier: number | undefined; ; await call.pause(REST_MS), await settledFrameFor(call, request.each)) {
    const state = await call.ask(frame, "listState", { ...request, limit: shown ?? request.limit }, call.timeout > 0)
    if (!state) return { shown }
    const { count, provenance, wasRevealed, isStirring } = state
    if (wasRevealed) shown ??= Math.min(count, request.limit ?? count)
    const isGrowing =
      isStirring && count !== earlier && count < (request.limit ?? Number.POSITIVE_INFINITY) && call.timeout > 0
    earlier = count
    if (wasRevealed) call.restart()
    if (isGrowing && call.isOver) throw notSettled(call, [`the list, which has grown to ${count} rows`])
    if (wasRevealed || isGrowing) continue
    // What a later page comes from is waited for as it is turned to.
    if (count > 0 && !request.continued && !hasArrived(call, provenance)) continue
    await checkReplies(call, count > 0 && !request.continued ? provenance : undefined)
    return { shown, provenance }
  }
}

/** A list that draws only what is in view is scrolled through. */
const readWhole = async (call: Call, frame: Frame, request: RowsRequest, read: RowsRead): Promise<Rows | undefined> => {
  const { scrolls = false, limit = read.limit ?? MOST_SCROLLED } = call.known
  const goesOn = scrolls && request.continued === true
  if (!(await call.ask(frame, "beginSweep", { ...request, limit }, goesOn, call.timeout)))
    return call.ask(frame, "readRows", request)
  for (; ; await prepare(call)) {
    const step = await call.ask(frame, "sweepOn")
    if (!step || step.is === "done") return step?.result
    call.checkAlive()
    if (step.is === "moved") call.restart()
    else call.waitsFor("more rows to be drawn")
  }
}

const fieldFault = (call: Call, { fields }: RowsRead, fault: Rows & { readonly status: "fault" }): Diagnostic => {
  const { name = "", target: written = {} } = fields[fault.field] ?? {}
  const target = showTarget(call.known.fields?.[name]?.target ?? written)
  const place = `row ${fault.row + 1} on ${call.session.url}`
  const ambiguous = (message: string, hint: string): Diagnostic =>
    failure("locator_ambiguous", withList(message, "Matches", showSketches(call, fault.matches)), hint)
  if (fault.why === "column")
    return failure(
      call.known.isOptional ? "locator_ambiguous" : "locator_missing",
      `the table on ${call.session.url} has no ${target}, for the field "${name}".`,
    )
  if (fault.why === "kind")
    return ambiguous(
      `in ${place}, another kind of element than was recorded stands in the place of the field "${name}".`,
      "Give the field a target that does not count elements.",
    )
  if (fault.why === "moved")
    return ambiguous(
      `on ${call.session.url}, the field "${name}" no longer stands under "${call.known.fields?.[name]?.heading}".`,
      "Mend its target, and record again.",
    )
  if (fault.why === "shifted")
    return ambiguous(
      `in ${place}, a cell from a row above has shifted the field "${name}" into another column.`,
      "Name its header: { column: … }.",
    )
  if (fault.matches.length > 0)
    return ambiguous(
      `several elements in ${place} match ${target}, for the field "${name}".`,
      "Narrow the field's target, or pick one with nth.",
    )
  return failure(
    call.known.isOptional ? "list_incomplete" : "locator_missing",
    withList(`nothing in ${place} matched ${target}, for the field "${name}".`, "Near", showSketches(call, fault.near)),
    "If some rows lack it, mark the field optional: true. If that is no row, narrow each.",
  )
}

const noRows = async (call: Call, { each, empty, continued }: RowsRead, frame: Frame | Miss): Promise<Diagnostic> => {
  const hint = empty
    ? `Nor does ${showTarget(empty)} show.`
    : 'If a list may have no rows, name what then shows with "empty".'
  if (continued)
    return failure(
      "list_incomplete",
      `the list went on to ${call.session.url}, which has no rows and does not say why${await barrierNote(call)}.`,
      hint,
    )
  return withHint(await absenceOf(call, each, frame), hint)
}

export const readRows = async (call: Call, read: RowsRead): Promise<ReadOutcome> => {
  const { session, known } = call
  const { each, empty, continued } = read
  const fields = read.fields.map((field) => ({
    ...field,
    ...known.fields?.[field.name],
    target: known.fields?.[field.name]?.target ?? field.target,
  }))
  const request = { each, fields, continued, limit: read.limit }
  if (continued) onLaterPage.add(session)
  else {
    onLaterPage.delete(session)
    await session.mode.beforeRead?.(call)
  }
  for (; ; await call.pause()) {
    const frame = await settledFrameFor(call, each)
    if ("look" in frame) {
      if (call.isOver) throw await noRows(call, read, frame)
      continue
    }
    const { shown, provenance } = await awaitRows(call, frame, request)
    const learned = await session.mode.onRows?.(call, frame, request, provenance)
    const list = await readWhole(
      call,
      frame,
      {
        ...request,
        fields: fields.map((field, index) => ({ ...field, target: learned?.[index]?.target ?? field.target })),
        limit: known.hasNext ? read.limit : (shown ?? read.limit),
      },
      read,
    )
    const { language = "", base = session.url } = (await call.ask(frame, "surroundings")) ?? {}
    if (list?.status === "busy") {
      if (!call.isOutOfPatience) continue
      throw notSettled(call, ["the list is marked aria-busy"])
    }
    if (list?.status === "rows") {
      checkSources(call)
      if (isGeneric(each) && !(await isRightPage(call))) continue
      const { rows, identities, appended, currencies, extent } = list
      const facts = known.hasNext
        ? { ...extent, identities }
        : { ...extent, identities: [], captions: [], tabs: undefined }
      return {
        ...(await outcomeOf(call)),
        language,
        base,
        currencies,
        rows,
        appended: appended || undefined,
        list: facts,
      }
    }
    if (list?.status === "fault") {
      if (list.matches.length > 0 || call.isOver) throw fieldFault(call, read, list)
      continue
    }
    const saysEmpty = Boolean(empty && (await textsOf(call, empty))?.length)
    const endsBlank = list && continued && session.mode.mayEndIn(call, "blank") && !(await barrierNote(call))
    if (saysEmpty && !continued && !hasArrived(call, known.sources && (await call.ask(frame, "provenance", []))))
      continue
    if (saysEmpty) checkSources(call, [404, 410])
    if (saysEmpty || endsBlank) {
      const facts = { identities: [], captions: [], hasUndrawn: false, saysEmpty }
      return { ...(await outcomeOf(call)), language, base, rows: [], list: facts }
    }
    if (call.isOver) throw await noRows(call, read, frame)
  }
}
