import type { Frame } from "playwright-core"
import type { ActionOf } from "../../capability/Browser.js"
import { showTarget, type Target } from "../../domain/Target.js"
import type { Deed } from "./Deed.js"
import { settledFrameFor, showSketch } from "./Find.js"
import { frameFor, MISSING } from "./Frames.js"
import { prepare } from "./Guards.js"
import type { Op } from "./Op.js"
import { click } from "./Pointer.js"
import { nextTurn } from "./Settle.js"

/** How long a settled list may still take to turn, through a long timer or a socket, before it counts as ended. */
const LATE_ROWS_MS = 2000

/** A Next that has turned a page and then goes has done its job. One that was never there may have been renamed. */
const warnOfRenamedNext = async (op: Op, frame: Frame, next: Target): Promise<void> => {
  if (op.session.turnedWith.has(showTarget(next))) return
  const near = await op.ask(frame, "wayOnward", next)
  if (near)
    op.warn(
      "list_cut_short",
      `the list ends because nothing matches ${showTarget(next)}, but the page has ${showSketch(op, near)}.`,
      "If that turns the page, name it in next.",
    )
}

/** Asks a list for more rows. Says whether it has ended, because `next` is missing or disabled. */
export const turn = async (deed: Deed, { rows, next }: ActionOf<"turn">): Promise<boolean> => {
  const { op } = deed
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
    await scroll(false)
    if ((await fingerprint()) === before) await scroll(true)
  } else {
    const frame = await frameFor(op, next)
    const look = "look" in frame ? MISSING : await op.ask(frame, "aim", next, "turn", "target")
    if (look?.status === "missing" && !("look" in frame)) await warnOfRenamedNext(op, frame, next)
    if (look?.status === "missing" || (look?.status === "found" && (look.disabled || look.looksDisabled))) return true
    await click(deed, { target: next })
    op.session.turnedWith.add(showTarget(next))
    await nextTurn(op)
  }
  await prepare(op)
  const deadline = Date.now() + Math.min(op.timeout, LATE_ROWS_MS)
  while ((await fingerprint()) === before && Date.now() < deadline) await op.pause()
  return false
}
