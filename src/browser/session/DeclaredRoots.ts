import type { Frame } from "playwright-core"
import { RUNTIME } from "../../page/Protocol.js"
import type { Call } from "../Call.js"
import { ifInTime } from "../Failures.js"

/* Closed shadow roots that the markup declares. No script of the page's makes them, so only the browser can name them. */

interface DomNode {
  readonly backendNodeId: number
  readonly shadowRootType?: string
  readonly children?: ReadonlyArray<DomNode>
  readonly shadowRoots?: ReadonlyArray<DomNode>
  readonly contentDocument?: DomNode
}

/** An op that has found nothing for this long has time to spare. */
const IDLE_MS = 1000

const closedIn = (node: DomNode): ReadonlyArray<number> => [
  ...(node.shadowRootType === "closed" ? [node.backendNodeId] : []),
  ...[node.children, node.shadowRoots, node.contentDocument].flat().flatMap((inner) => (inner ? closedIn(inner) : [])),
]

/** Hands them to the page's runtime, and says whether there were any. */
export const revealRoots = async (frame: Frame): Promise<boolean> => {
  const context = frame.page().context()
  // Only a frame in another process has a session of its own.
  const cdp = await context.newCDPSession(frame).catch(() => context.newCDPSession(frame.page()))
  try {
    const roots = closedIn((await cdp.send("DOM.getDocument", { depth: -1, pierce: true })).root)
    const functionDeclaration = `function () { window[Symbol.for("${RUNTIME}")].reveal(this) }`
    await Promise.all(
      roots.map(async (backendNodeId) => {
        const { objectId } = (await cdp.send("DOM.resolveNode", { backendNodeId })).object
        await cdp.send("Runtime.callFunctionOn", { objectId, functionDeclaration })
      }),
    )
    return roots.length > 0
  } finally {
    await cdp.detach()
  }
}

const looks = new WeakMap<Frame, Promise<boolean | undefined>>()
const haveLooked = new WeakSet<Call>()

/** That reads the whole document, so a Run does it only where recording met such a root, or an op is kept waiting. */
export const revealIfDue = async (call: Call, frame: Frame): Promise<void> => {
  const isIdle = haveLooked.has(call) && call.elapsed >= IDLE_MS
  haveLooked.add(call)
  if (!call.session.mode.seesAll && !call.known.hasClosedRoots && !isIdle) return
  if (!looks.has(frame)) {
    looks.set(frame, ifInTime(call.remaining, revealRoots(frame)))
    const forget = (navigated: Frame): void => {
      if (navigated === frame) frame.page().off("framenavigated", forget)
      looks.delete(navigated)
    }
    frame.page().on("framenavigated", forget)
  }
  if (await looks.get(frame)) call.learn({ hasClosedRoots: true })
}
