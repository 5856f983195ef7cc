import { setTimeout as sleep } from "node:timers/promises"
import type { Request, Response } from "playwright-core"
import { isWebAddress } from "../../../domain/Address.js"
import type { DiagnosticData } from "../../../domain/Diagnostic.js"
import { Op } from "../Op.js"
import { checkResults } from "../Results.js"
import type { Session } from "../Session.js"
import { nextTurn, settle } from "../Settle.js"
import { frameOf } from "../Traffic.js"

const REST_MS = 100

/**
 * Settles the page again and again, as a driver does after each op, which teaches the Session the requests that fail
 * or never end. Once `ending` is aborted it does so once more, for what the last step has set going.
 */
export const learnRequests = async (
  session: Session,
  ending: AbortSignal,
  interrupt: AbortSignal,
  warn: (warning: DiagnosticData) => void,
): Promise<void> => {
  for (let isLast = false; !isLast && !interrupt.aborted; ) {
    isLast = ending.aborted
    const op = new Op(session, undefined, interrupt)
    try {
      if (isLast) await nextTurn(op)
      await settle(op, async () => undefined)
      checkResults(op, { op: "close" })
    } catch {
      // What would stop a Run, such as a page that does not load, the person has seen and dealt with.
    }
    for (const warning of op.warnings) if (!warning.code.endsWith("request_ignored")) warn(warning)
    await sleep(REST_MS, undefined, { signal: ending }).catch(() => undefined)
  }
}

/** Less than this says nothing of whether a request would have ended. */
const UNANSWERED_MS = 1000

/**
 * A person seldom stays on a page for as long as settling takes to give up on a request. So one that had no answer by
 * the time that its page was left is taken for endless too. Gives the function that adds those to the Session.
 */
export const watchUnanswered = (session: Session): (() => void) => {
  const open = new Map<Request, { readonly key: string; readonly since: number }>()
  const answered = new Set<string>()
  const abandoned = new Set<string>()
  const abandon = (isGone: (request: Request) => boolean): void => {
    for (const [request, { key, since }] of open) {
      if (!isGone(request)) continue
      if (Date.now() - since >= UNANSWERED_MS) abandoned.add(key)
      open.delete(request)
    }
  }
  session.context.on("request", (request) => {
    const [method, url] = [request.method(), request.url()]
    if (/^(fetch|xhr)$/.test(request.resourceType()) && method === "GET" && isWebAddress(url) && session.isOwn(url))
      open.set(request, { key: session.keyOf(method, url), since: Date.now() })
  })
  session.context.on("requestfailed", (failed) => {
    if (failed.failure()?.errorText.includes("ERR_ABORTED")) abandon((request) => request === failed)
    open.delete(failed)
  })
  session.context.on("response", (response) => {
    const own = response.request()
    answered.add(open.get(own)?.key ?? "")
    open.delete(own)
    if (own.isNavigationRequest()) abandon((request) => frameOf(request) === frameOf(own))
  })
  return () => {
    abandon(() => true)
    for (const key of abandoned) if (!answered.has(key)) session.background.add(key)
  }
}

/** The rules of a style sheet that a hover sets off. A page may not read those of another origin. */
export const hoverRulesOf = async (response: Response): Promise<string> => {
  const css = await response.text().catch(() => "")
  return css
    .replace(/\/\*.*?\*\//gs, "")
    .split("}")
    .filter((rule) => rule.includes(":hover"))
    .map((rule) => `${rule.split("{").slice(-2).join("{")}}`)
    .join("")
}
