import type { ActionOf, ActionOutcome } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Proof } from "../../core/domain/Proof.js"
import { showTarget, type Target } from "../../core/domain/Target.js"
import { hasWords } from "../../core/domain/Text.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import { isFailure } from "../outcome/Exchange.js"
import { showRequest, showStatus } from "../outcome/Keys.js"
import { hasFailed } from "../outcome/Results.js"
import { nextTurn } from "../outcome/Settle.js"
import type { Actor } from "./Actor.js"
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
const endOf = async (call: Call, rows: Target, next: Target): Promise<ActionOutcome["end"]> => {
  const frame = await frameFor(call, next)
  if ("look" in frame) return "missing"
  const look = (await call.ask(frame, "aim", next, "turn", "target")) ?? MISSING
  if (look.status === "found") await call.session.mode.onNext?.(call, frame, rows)
  if (look.status === "found") return look.disabled || look.looksDisabled ? "disabled" : undefined
  if (look.status !== "missing") return undefined
  // A later page has a way back, which the first had not.
  const pager = isOnFirstPage(call.session) ? call.known.pager : { ...call.known.pager, place: undefined }
  const near = await call.ask(frame, "wayOnward", next, rows, pager)
  if (near)
    throw incomplete(
      `nothing matches ${showTarget(next)}, but the page has ${showSketch(call, near)}`,
      "If that turns the page, name it in next.",
    )
  return "missing"
}

/** A turn that brings nothing proves nothing where the page was in trouble. */
export const checkTurnRequests = async ({ session }: Call, allowStatus: ReadonlyArray<number>): Promise<void> => {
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
  actor: Actor,
  { rows, next, allowStatus = [] }: ActionOf<"turn">,
): Promise<ActionOutcome["end"]> => {
  const { call } = actor
  const { session } = call
  const fingerprint = async (): Promise<string | undefined> => {
    const frame = await settledFrameFor(call, rows)
    return "look" in frame ? undefined : call.ask(frame, "fingerprint", rows)
  }
  const before = await fingerprint()
  const scroll = async (toEnd: boolean): Promise<void> => {
    const frame = await frameFor(call, rows)
    if (!("look" in frame)) await call.ask(frame, "scrollList", rows, toEnd)
    await nextTurn(call)
    await nextTurn(call)
  }
  if (next === "scroll") {
    await actor.begin()
    await scroll(false)
    if ((await fingerprint()) === before) await scroll(true)
  } else {
    const end = await endOf(call, rows, next)
    if (end) return end
    await click(actor, { target: next })
    await nextTurn(call)
  }
  await prepare(call)
  const mayBeOver = next === "scroll" || session.mode.mayEndIn(call, "repeat")
  const deadline = Date.now() + Math.min(call.timeout, mayBeOver ? LATE_ROWS_MS : call.timeout)
  const isDue = (): boolean =>
    Date.now() < deadline ||
    (!call.isOver && call.timers.some(({ isPrompted, delay = 0 }) => isPrompted && delay <= call.patience))
  for (; (await fingerprint()) === before; await call.pause()) {
    if (isDue()) continue
    await session.mode.onIdleTurn?.(call, allowStatus)
    const [error] = session.tabs.news.errors
    if (error !== undefined)
      throw incomplete(`the page did not turn, and its script failed with ${session.quote(error, 200)}`)
    // After a full last page, Next goes only now. One that stays disabled may be stuck.
    return next !== "scroll" && (await endOf(call, rows, next)) === "missing" ? "missing" : undefined
  }
  return undefined
}
