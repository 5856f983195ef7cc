import type { ActionOf } from "../../core/capability/Browser.js"
import { showTarget, type Target } from "../../core/domain/Target.js"
import type { Call } from "../Call.js"
import { isGeneric } from "../outcome/Barrier.js"
import { checkReplies, checkSources } from "../outcome/Sources.js"
import { AMBIGUITY_PATIENCE_MS, settledFrameFor } from "./Find.js"
import { prepare, textsOf } from "./Guards.js"
import { hasArrived, isRightPage } from "./Reads.js"

const showing = async (call: Call, targets: ReadonlyArray<Target>): Promise<ReadonlyArray<number>> => {
  await prepare(call)
  const indexes: Array<number> = []
  for (const [index, target] of targets.entries()) if ((await textsOf(call, target))?.length) indexes.push(index)
  return indexes
}

/** "Nothing found" may stand there before the search has answered. So it counts only as a value that is read would. */
const isAnswer = async (call: Call, target: Target): Promise<boolean> => {
  const frame = await settledFrameFor(call, target)
  const look = "look" in frame ? undefined : await call.ask(frame, "read", { target: { nth: 0, ...target } })
  if (look?.status !== "found") return false
  const { provenance } = look
  checkSources(call, [404, 410])
  if (look.isBusy || !hasArrived(call, provenance)) return false
  await checkReplies(call, provenance)
  if (isGeneric(target) && !(await isRightPage(call))) return false
  await call.session.mode.onValue(call, { provenance, isMoving: false, isGrowing: false, isGlimpse: false })
  return true
}

/** The indexes of the targets that show: one, or else what there was when time ran out. */
export const choose = async (call: Call, { targets }: ActionOf<"choose">): Promise<ReadonlyArray<number>> => {
  await call.session.mode.beforeRead?.(call)
  let severalSince: number | undefined
  for (; ; await call.pause()) {
    const indexes = await showing(call, targets)
    const only = indexes.length === 1 ? targets[indexes[0] ?? 0] : undefined
    if (only && (await isAnswer(call, only)) && `${await showing(call, targets)}` === `${indexes}`) return indexes
    severalSince = indexes.length > 1 ? (severalSince ?? Date.now()) : undefined
    if (severalSince !== undefined && Date.now() - severalSince > AMBIGUITY_PATIENCE_MS) return indexes
    if (only ? call.isOutOfPatience : call.isOver) return only ? [] : indexes
    call.waitsFor(targets.map(showTarget).join(" or "))
  }
}
