import type { Frame, Page } from "playwright-core"
import { ignoreGone } from "../Failures.js"
import { DOCUMENT_REPLIES, passReply, type Reply, type Screen } from "../outcome/Gate.js"
import type { Session } from "../Session.js"

/* Having the browser save a file that it would show, as a full Chrome shows a PDF. The site is not asked a second time. */

type IsWanted = (type: string) => boolean
type Stop = () => Promise<unknown>

export const isFile: IsWanted = (type) => !/^(text\/html|application\/xhtml\+xml|)$/.test(type)

export const byName = (headers: Reply["headers"]): Record<string, string> =>
  Object.fromEntries(headers.map(({ name, value }) => [name.toLowerCase(), value]))

export const asAttachment = (headers: Reply["headers"]): Reply["headers"] => {
  const rest = (byName(headers)["content-disposition"] ?? "").replace(/^\s*(inline|attachment)\s*;?/i, "")
  const others = headers.filter(({ name }) => !/^content-disposition$/i.test(name))
  return [...others, { name: "content-disposition", value: `attachment; ${rest}` }]
}

export const savingAll =
  (isWanted: IsWanted): Screen =>
  ({ status, headers }) => {
    const { "content-type": type = "", "content-disposition": disposition = "" } = byName(headers)
    const isShown = (status === 200 || status === 201) && !/^\s*attachment/i.test(disposition)
    return isShown && isWanted(type.replace(/\s*;.*/s, "").toLowerCase()) ? asAttachment(headers) : true
  }

/** A new tab's first reply has come before the tab can be spoken to. Only the browser's own session sees it in time. */
const screenTabs = async ({ context, gate, page }: Session, screen: Screen): Promise<Stop> => {
  const [cdp, own] = await Promise.all([gate.browserSession(), context.newCDPSession(page)])
  const { browserContextId } = (await own.send("Target.getTargetInfo")).targetInfo
  await own.detach()
  const onReply = async (paused: Parameters<typeof passReply>[1] & { readonly frameId: string }): Promise<unknown> => {
    const { targetInfo } =
      (await cdp.send("Target.getTargetInfo", { targetId: paused.frameId }).catch(ignoreGone)) ?? {}
    const isOurs = targetInfo?.type === "page" && targetInfo.browserContextId === browserContextId
    return passReply(cdp, paused, isOurs ? screen : undefined)
  }
  await cdp.on("Fetch.requestPaused", onReply).send("Fetch.enable", { patterns: [DOCUMENT_REPLIES] })
  return () => cdp.send("Fetch.disable").finally(() => cdp.off("Fetch.requestPaused", onReply))
}

/** Runs in a page. A blob ends with the document that made it, so that document saves it and stays. */
const stayForBlobs = (): (() => void) => {
  const navigation: EventTarget = Reflect.get(window, "navigation")
  const save = (event: Event): void => {
    const href: string = Reflect.get(event, "destination").url
    if (!href.startsWith("blob:") || Reflect.get(event, "downloadRequest") !== null) return
    event.preventDefault()
    Object.assign(document.createElement("a"), { href, download: "" }).click()
  }
  navigation.addEventListener("navigate", save)
  return () => navigation.removeEventListener("navigate", save)
}

/** A file that the page has made itself comes in no reply, so it is saved from where it shows. Says whether it was. */
const saveBlob = async (frame: Frame, isWanted: IsWanted): Promise<boolean> => {
  if (!frame.url().startsWith("blob:") || !isWanted(await frame.evaluate(() => document.contentType))) return false
  const [download] = await Promise.all([
    frame.page().waitForEvent("download"),
    frame.evaluate(() => Object.assign(document.createElement("a"), { href: location.href, download: "" }).click()),
  ])
  return (await download.failure()) === null
}

const saveBlobsInTabs = ({ context }: Session, isWanted: IsWanted): Stop => {
  const savings: Array<Promise<unknown>> = []
  const onPage = (page: Page): void => {
    savings.push(
      saveBlob(page.mainFrame(), isWanted)
        .then((isSaved) => (isSaved ? page.close() : undefined))
        .catch(ignoreGone),
    )
    // A script may open a blank tab at the click, and fill it once it has the file.
    if (page.url() === "about:blank") page.once("framenavigated", () => onPage(page))
  }
  context.on("page", onPage)
  return () => {
    context.off("page", onPage)
    return Promise.all(savings)
  }
}

const saveBlobsInPlace = async ({ page }: Session): Promise<Stop> => {
  const onFrame = (frame: Frame): unknown => saveBlob(frame, isFile).catch(ignoreGone)
  const undo = await page.on("framenavigated", onFrame).evaluateHandle(stayForBlobs).catch(ignoreGone)
  return async () => {
    page.off("framenavigated", onFrame)
    await undo?.evaluate((stop) => stop())
  }
}

/** For what would fill a tab. Gives the function that ends it. */
export const saveInTabs = async (session: Session, isWanted: IsWanted, inFrames = false): Promise<Stop> => {
  const screen = savingAll(isWanted)
  const [stopTabs] = await Promise.all([
    screenTabs(session, screen),
    session.gate.screenAll({ workers: screen, pages: inFrames ? screen : undefined }),
  ])
  const stopBlobs = saveBlobsInTabs(session, isWanted)
  return () => Promise.allSettled([stopTabs(), stopBlobs(), session.gate.screenAll({})])
}

/** For every kind of file, wherever it would show. */
export const saveShownFiles = async (session: Session): Promise<Stop> => {
  const stops = await Promise.all([saveInTabs(session, isFile, true), saveBlobsInPlace(session)])
  return () => Promise.allSettled(stops.map((stop) => stop()))
}
