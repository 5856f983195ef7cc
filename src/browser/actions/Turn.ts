import type { ActionOf, ActionOutcome } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Proof } from "../../core/domain/Proof.js"
import { showTarget, type Target } from "../../core/domain/Target.js"
import { hasWords } from "../../core/domain/Text.js"
import { failure } from "../Failures.js"
import type { Op } from "../Op.js"
import { isFailure } from "../outcome/Exchange.js"
import { showRequest, showStatus } from "../outcome/Keys.js"
import { hasFailed } from "../outcome/Results.js"
import { nextTurn } from "../outcome/Settle.js"
import type { Deed } from "./Deed.js"
import { settledFrameFor, showSketch } from "./Find.js"
import { frameFor, MISSING } from "./Frames.js"
import { prepare } from "./Guards.js"
import { click } from "./Pointer.js"
import { isOnFirstPage } from "./Rows.js"

/** How long a settled list gets to turn, by a long timer or a socket, where a turn that brings nothing is its usual end. */
const LATE_ROWS_MS = 2000

const incomplete = (reason: string, hint?: string): Diagnostic =>
  failure("list_incomplete", `the list has not been read to its end: ${reason}.`, hint)

/** Without the names around it, where one of those is made from an input. */
export const lastingPager = (pager: Proof["pager"], values: ReadonlyArray<string>): Proof["pager"] =>
  pager?.place?.others.some((name) => values.some((value) => hasWords(name, value)))
    ? { ...pager, place: undefined }
    : pager

/** What has become of Next, where it cannot be clicked. Throws where something else seems to have taken its place. */
const endOf = async (op: Op, rows: Target, next: Target): Promise<ActionOutcome["end"]> => {
  const frame = await frameFor(op, next)
  if ("look" in frame) return "missing"
  const look = (await op.ask(frame, "aim", next, "turn", "target")) ?? MISSING
  if (look.status === "found") await op.session.mode.onNext?.(op, frame, rows)
  if (look.status === "found") return look.disabled || look.looksDisabled ? "disabled" : undefined
  if (look.status !== "missing") return undefined
  // A later page has a way back, which the first had not.
  const pager = isOnFirstPage(op.session) ? op.known.pager : { ...op.known.pager, place: undefined }
  const near = await op.ask(frame, "wayOnward", next, rows, pager)
  if (near)
    throw incomplete(
      `nothing matches ${showTarget(next)}, but the page has ${showSketch(op, near)}`,
      "If that turns the page, name it in next.",
    )
  return "missing"
}

/** A turn that brings nothing proves nothing where the page was in trouble. */
export const checkTurnRequests = async ({ session }: Op, allowStatus: ReadonlyArray<number>): Promise<void> => {
  const { ledger, requests } = session
  const asked = ledger
    .after([ledger.action])
    .filter(
      ({ kind, sending, key, isOwn }) =>
        kind === "data" && !sending?.isBackground && !requests.isBackground(key) && (isOwn || requests.isAwaited(key)),
    )
  for (const exchange of asked) {
    const { status = 0 } = exchange
    if (hasFailed(exchange) && !allowStatus.includes(status))
      throw incomplete(`${showRequest(exchange)} ${showStatus(status)}`)
    const complaint = !isFailure(exchange) && (await exchange.complaint?.())
    if (complaint) throw incomplete(`${showRequest(exchange)} was answered with ${session.quote(complaint, 200)}`)
  }
}

/** Asks a list for more rows. Gives how it has ended, where `next` is missing or disabled. */
export const turn = async (
  deed: Deed,
  { rows, next, allowStatus = [] }: ActionOf<"turn">,
): Promise<ActionOutcome["end"]> => {
  const { op } = deed
  const { session } = op
  const fingerprint = async (): Promise<string | undefined> => {
    const frame = await settledFrameFor(op, rows)
    return "look" in frame ? undefined : op.ask(frame, "fingerprint", rows)
  }
  const before = await fingerprint()
  const scroll = async (toEnd: boolean): Promise<void> => {
    const frame = await frameFor(op, rows)
    if (!("look" in frame)) await op.ask(frame, "scrollList", rows, toEnd)
    await nextTurn(op)
    await nextTurn(op)
  }
  if (next === "scroll") {
    await deed.begin()
    await scroll(false)
    if ((await fingerprint()) === before) await scroll(true)
  } else {
    const end = await endOf(op, rows, next)
    if (end) return end
    await click(deed, { target: next })
    await nextTurn(op)
  }
  await prepare(op)
  const mayBeOver = next === "scroll" || session.mode.mayEndIn(op, "repeat")
  const deadline = Date.now() + Math.min(op.timeout, mayBeOver ? LATE_ROWS_MS : op.timeout)
  const isDue = (): boolean =>
    Date.now() < deadline ||
    (!op.isOver && op.timers.some(({ isPrompted, delay = 0 }) => isPrompted && delay <= op.patience))
  while ((await fingerprint()) === before) {
    if (isDue()) await op.pause()
    else {
      await session.mode.onIdleTurn?.(op, allowStatus)
      const [error] = session.tabs.news.errors
      if (error !== undefined)
        throw incomplete(`the page did not turn, and its script failed with ${session.quote(error, 200)}`)
      // After a full last page, Next goes only now. One that stays disabled may be stuck.
      return next !== "scroll" && (await endOf(op, rows, next)) === "missing" ? "missing" : undefined
    }
  }
  return undefined
}
