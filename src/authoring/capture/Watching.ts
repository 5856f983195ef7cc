import { setTimeout as sleep } from "node:timers/promises"
import type { Response } from "playwright-core"
import { awaitLateAnswer, awaitLateWrite } from "../../browser/actions/Guards.js"
import { Call } from "../../browser/Call.js"
import { checkResults } from "../../browser/outcome/Results.js"
import { nextTurn, settle } from "../../browser/outcome/Settle.js"
import type { Session } from "../../browser/Session.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"

const REST_MS = 100

const settleForGood = async (call: Call): Promise<void> => {
  await nextTurn(call)
  await settle(call, async () => undefined)
  await awaitLateWrite(call)
  await awaitLateAnswer(call)
}

/** Waits for what the last move has set going, before the page is left. How that ends is judged with all the rest. */
export const letFinish = (session: Session, interrupt: AbortSignal): Promise<void> =>
  settleForGood(new Call(session, {}, interrupt)).catch(() => undefined)

/**
 * Settles the page again and again, as a driver does after each op, which teaches the Session the requests that fail
 * or never end. Once `ending` is aborted it does so once more, for what the last move has set going.
 */
export const learnRequests = async (
  session: Session,
  ending: AbortSignal,
  interrupt: AbortSignal,
  warn: (warning: DiagnosticData) => void,
): Promise<void> => {
  for (let isLast = false; !isLast && !interrupt.aborted; ) {
    isLast = ending.aborted
    const call = new Call(session, {}, interrupt)
    try {
      await (isLast ? settleForGood(call) : settle(call, async () => undefined))
      checkResults(call, { op: "close" })
    } catch {
      // What would stop a Run, such as a page that does not load, the person has seen and dealt with.
    }
    for (const warning of call.warnings) warn(warning)
    // It rejects only to say that the capture is ending.
    await sleep(REST_MS, undefined, { signal: ending }).catch(() => undefined)
  }
}

/** The rules of a style sheet that a hover sets off. A page may not read those of another origin. */
export const hoverRulesOf = async (response: Response): Promise<string> => {
  // A redirect has no body, nor has a sheet whose page is gone.
  const css = await response.text().catch(() => "")
  return css
    .replace(/\/\*.*?\*\//gs, "")
    .split("}")
    .filter((rule) => rule.includes(":hover"))
    .map((rule) => `${rule.split("{").slice(-2).join("{")}}`)
    .join("")
}
