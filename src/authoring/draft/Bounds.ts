import { ignoreGone } from "../../browser/Failures.js"
import { isWriteRequest } from "../../browser/outcome/Exchange.js"
import { frameOf } from "../../browser/outcome/Traffic.js"
import type { Session } from "../../browser/Session.js"
import { isWebAddress, originOf } from "../../core/domain/Address.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"

export const originDenied = (what: string, origins: ReadonlyArray<string>): Diagnostic =>
  new Diagnostic({
    code: "draft.origin_denied",
    message: `${what}, and a Draft may open only ${origins.join(", ")}.`,
    hint: "Go another way, or ask the person to allow that origin with --author.",
  })

/**
 * Keeps a context to some origins, and holds its writes. A frame from elsewhere stays empty, and a page from elsewhere is
 * `onBreach`. A route costs the cache, but unlike the Gate it sees a pop-up's first request. It sees no redirect.
 */
export const confine = async (
  { context, gate, writes, scrubber }: Session,
  origins: ReadonlyArray<string>,
  onBreach: (fault: Diagnostic) => void,
): Promise<void> => {
  const mayOpen = (url: string, isPage: boolean): boolean => {
    if (!isWebAddress(url) || origins.includes(originOf(url))) return true
    if (isPage) onBreach(originDenied(`the page tried to go to ${scrubber.text(originOf(url))}`, origins))
    return false
  }
  gate.mayFollow = mayOpen
  // Nothing can hold the redirect of a pop-up that is only opening.
  context.on("page", (page) => mayOpen(page.url(), true) || page.close().catch(ignoreGone))
  await context.route("**", async (route, request) => {
    const [method, url] = [request.method(), request.url()]
    const mayLeave =
      (!request.isNavigationRequest() || mayOpen(url, !frameOf(request)?.parentFrame())) &&
      (!isWriteRequest(request) || (await writes.admit({ method, url })))
    await (mayLeave ? route.fallback() : route.abort("aborted")).catch(ignoreGone)
  })
}
