import type { ActionOf } from "../../core/capability/Browser.js"
import { isWebAddress, originOf } from "../../core/domain/Address.js"
import * as Secret from "../../core/domain/Secret.js"
import { duration } from "../../core/domain/Text.js"
import { revealUrl } from "../../host/secrets/Vault.js"
import type { Call } from "../Call.js"
import { failure, isTimeout, summaryOf } from "../Failures.js"
import { notSettled } from "../outcome/Settle.js"
import type { Session } from "../Session.js"
import type { Actor } from "./Actor.js"
import { prepare } from "./Guards.js"

/** How long a page that was asked for may take to show, where no Recording says that one will. */
const UNANNOUNCED_PAGE_MS = 5000

/** The address of an op's `url`, which from now on is the latest one. */
export const addressFor = async (actor: Actor, url: Secret.Text): Promise<string> => {
  const address = revealUrl(actor.means.reveal, url)
  if (!isWebAddress(address))
    throw failure("url_invalid", `${actor.call.session.quote(Secret.show(url))} is not an http or https address.`)
  actor.headFor(originOf(address))
  actor.allow(originOf(address), url)
  return actor.call.session.gate.passwords.takeFrom(address)
}

/** Has the active page go to an address. `shown` is how messages name it. */
export const goTo = async (call: Call, address: string, shown = address, referer?: string): Promise<void> => {
  await call.session
    .check()
    .goto(address, { waitUntil: "commit", timeout: call.patience, ...(referer && { referer }) })
    .catch((error: unknown) => {
      call.session.check()
      const reason = summaryOf(error)
      // The page itself went elsewhere at once, or the reply has an error status and no body. Settling will tell.
      if (/interrupted by another navigation|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(reason)) return
      if (/Download is starting/.test(reason))
        throw failure(
          "navigation_failed",
          `${shown} is a file to save, not a page.`,
          "Use the download op with this url.",
        )
      throw isTimeout(error) ? notSettled(call, [`GET ${shown}`]) : call.session.unopened(address, reason, shown)
    })
}

/** Not a page that answered a form, nor one whose opening is a commit. */
export const mayRevisit = ({ ledger }: Session, url: string): boolean => {
  const address = url.replace(/#.*/, "")
  const last = ledger.exchanges.findLast(({ kind, request }) => kind === "document" && request?.url() === address)
  return !last || (last.request?.method() === "GET" && !(last.url === address && ledger.isDeclaredCommit(last.action)))
}

export const navigate = async (actor: Actor, { url, isRevisit }: ActionOf<"navigate">): Promise<void> => {
  if (isRevisit && !mayRevisit(actor.call.session, `${url}`))
    throw failure(
      "navigation_failed",
      `the list cannot be opened again, since ${url} came as the answer to a commit.`,
      "Go to the list with a navigate op. If that commit changes nothing, as a search does not, mark it commit: false.",
    )
  // The site chose that address, so secrets do not follow it.
  const address = isRevisit ? `${url}` : await addressFor(actor, url)
  await actor.begin()
  await goTo(actor.call, address, Secret.show(url))
}

/** Makes the page that an action has opened the active one. Says whether there was one. */
export const followNewPage = async ({ call }: Actor, expected: boolean | undefined): Promise<boolean> => {
  const { tabs } = call.session
  if (expected === false) return false
  const since = Date.now()
  for (; ; await call.pause()) {
    call.session.check()
    const { pages, downloads } = tabs.news
    // One that is still blank is waiting for its opener to fill it, or is only the start of a download.
    const open = pages.filter((page) => !page.isClosed() && (downloads.length === 0 || isWebAddress(page.url())))
    const page = open.find((candidate) => tabs.isOwn(candidate.url())) ?? open[0]
    if (page) {
      tabs.activate(page)
      return true
    }
    const isOver = pages.length > 0 || downloads.length > 0
    if (!expected && (call.pagesRequested === 0 || isOver || Date.now() - since > UNANNOUNCED_PAGE_MS)) return false
    if (call.isOutOfPatience)
      throw failure(
        "page_missing",
        `this op opened a page while it was recorded, and now none opened within ${duration(call.patience)}.`,
      )
  }
}

export const close = async (actor: Actor): Promise<void> => {
  const { session } = actor.call
  // A pop-up that has closed itself is the one that was meant.
  if (!session.tabs.hasClosedItself) await prepare(actor.call)
  await actor.begin()
  await session.tabs.closeLatest()
}
