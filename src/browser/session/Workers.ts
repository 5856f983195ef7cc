import { EventEmitter, once } from "node:events"
import type { CDPSession } from "playwright-core"
import type { Post } from "../outcome/Gate.js"

/** Playwright gives no session for a worker, so messages to one travel inside those of another session. */
export const attach = async (outer: CDPSession, targetId: string): Promise<Post> => {
  const { sessionId } = await outer.send("Target.attachToTarget", { targetId, flatten: false })
  const events = new EventEmitter()
  let count = 0
  const hear = (received: { readonly sessionId: string; readonly message: string }): void => {
    if (received.sessionId !== sessionId) return
    const { id, method = `${id}`, params, ...reply } = JSON.parse(received.message)
    events.emit(method, params ?? reply)
  }
  const end = (ended: { readonly sessionId: string }): void => {
    if (ended.sessionId === sessionId)
      outer.off("Target.receivedMessageFromTarget", hear).off("Target.detachedFromTarget", end)
  }
  outer.on("Target.receivedMessageFromTarget", hear).on("Target.detachedFromTarget", end)
  const send = async (method: string, params: object = {}): Promise<unknown> => {
    const id = ++count
    const message = JSON.stringify({ id, method, params })
    const [[{ result, error }]] = await Promise.all([
      once(events, `${id}`),
      outer.send("Target.sendMessageToTarget", { sessionId, message }),
    ])
    if (error) throw new Error(error.message)
    return result
  }
  // The protocol's types hold for a worker as they do for a page.
  return { send, on: events.on.bind(events) } as unknown as Post
}
