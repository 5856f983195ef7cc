import { existsSync } from "node:fs"
import { Readable } from "node:stream"
import type { Download } from "playwright-core"
import { retryAfterOf } from "../../core/capability/Net.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Text } from "../../core/domain/Secret.js"
import { duration } from "../../core/domain/Text.js"
import { TIMED_OUT, within } from "../../host/Promises.js"
import type { Call } from "../Call.js"
import { failure, ifInTime, summaryOf } from "../Failures.js"
import type { Screen } from "../outcome/Gate.js"
import { checkArrival, refusal } from "../outcome/Results.js"
import type { Actor } from "./Actor.js"
import { checkAlarms, prepare } from "./Guards.js"
import { addressFor } from "./Navigation.js"
import { click } from "./Pointer.js"
import { readThroughBrowser } from "./RemoteFile.js"
import { asAttachment, byName, isFile, saveShownFiles, savingAll } from "./ShownFiles.js"

/* Having the browser download a file, by a click or from an address. */

/** A download that has begun may take longer than the op's timeout. */
const TRANSFER_LIMIT_MS = 600_000

export interface Incoming {
  readonly name: string
  readonly content: Readable
}

const contentOf = async (download: Download): Promise<Readable> => {
  // A Playwright server tells no path, and sends the file itself.
  const path = await download.path().catch(() => undefined)
  const browser = download.page().context().browser()
  return path === undefined || existsSync(path) || !browser
    ? download.createReadStream()
    : Readable.from(readThroughBrowser(browser, path))
}

/** Waits for the download that an op has asked for. `meanwhile` runs between looks, and may throw. */
const awaitDownload = async (call: Call, meanwhile: () => Promise<void>): Promise<Incoming | undefined> => {
  for (; ; await call.pause()) {
    const [download] = call.session.tabs.news.downloads
    if (download) {
      const error = await within(Math.max(call.remaining, TRANSFER_LIMIT_MS), download.failure())
      if (error === null) return { name: download.suggestedFilename(), content: await contentOf(download) }
      throw new Error(
        error === TIMED_OUT ? `it had not ended after ${duration(TRANSFER_LIMIT_MS)}` : `the browser says "${error}"`,
      )
    }
    await meanwhile()
    if (call.isOutOfPatience) return undefined
  }
}

export const byClick = async (actor: Actor, target: Finder): Promise<Incoming> => {
  const { call } = actor
  const stop = await call.bounded(saveShownFiles(call.session))
  try {
    await click(actor, { target })
    const incoming = await awaitDownload(call, async () => {
      checkArrival(call)
      if (call.session.traffic.inFlight.length === 0) await checkAlarms(call)
    })
    if (incoming) return incoming
  } finally {
    await ifInTime(call.remaining, stop())
  }
  throw failure(
    "download_failed",
    `the click started no download within ${duration(call.patience)}.`,
    "If it leads to a page that shows the file, click it, and download from a link or a button on that page.",
  )
}

const NAMES_NO_PAGE = /\.(?!x?html?$|php$|aspx?$|jsp$)\w+$/i

/** Makes a page save whatever it is sent to, where it would show some kinds of file. */
const saving =
  (address: string, fail: (fault: unknown) => void): Screen =>
  ({ url, status, headers }) => {
    const named = byName(headers)
    const { location, "content-disposition": disposition = "", "content-type": type = "" } = named
    const isPage = !disposition && type.startsWith("text/html")
    if (status >= 400) fail(refusal({ what: url, status, retryAfter: retryAfterOf(named) }))
    else if ((status >= 300 && location) || /^\s*attachment/i.test(disposition)) return true
    else if (isPage && (url !== address || NAMES_NO_PAGE.test(new URL(url).pathname))) {
      const message = `${url} is a web page, not the file that was asked for.`
      fail(failure("download_failed", message, "The site may want a login first.", { received: "page" }))
    } else return asAttachment(headers)
    return false
  }

/** In a page of its own, so that the file gets the name, the cookies and the time that a click would give it. */
export const byAddress = async (actor: Actor, url: Text): Promise<Incoming> => {
  const { call } = actor
  const { session } = call
  await prepare(call)
  const address = await addressFor(actor, url)
  const page = await call.bounded(session.context.newPage())
  try {
    let fault: unknown
    const fail = (error: unknown): void => {
      fault ??= error
    }
    await session.gate.screen(page, saving(new URL(address).href.replace(/#.*/, ""), fail))
    await session.gate.screenAll({ workers: savingAll(isFile) })
    await actor.begin()
    page.goto(address, { timeout: 0 }).catch((error: unknown) => {
      if (/ERR_(?!ABORTED)/.test(summaryOf(error))) fail(session.unopened(address, summaryOf(error)))
    })
    const incoming = await awaitDownload(call, async () => {
      if (fault) throw fault
    })
    if (incoming) return incoming
    throw failure(
      "download_failed",
      `${address} had sent no file within ${duration(call.patience)}.`,
      "If the site is only slow, give this op a longer timeout.",
    )
  } finally {
    await page.close()
    await ifInTime(call.remaining, session.gate.screenAll({}))
  }
}
