import type { Page } from "playwright-core"
import type { ActionOf } from "../../core/capability/Browser.js"
import type { Target } from "../../core/domain/Target.js"
import type { ListPlace } from "../../page/query/Return.js"
import type { Call } from "../Call.js"
import type { Session } from "../Session.js"
import type { Actor } from "./Actor.js"
import { frameFor } from "./Frames.js"
import { letPageAnswer, prepare, textsOf } from "./Guards.js"
import { goTo, mayRevisit } from "./Navigation.js"
import { Search } from "./Seek.js"

/* Going from a list into one of its rows, and back to the same place. */

interface Mark {
  readonly page: Page
  readonly url: string
  readonly rows: Target
  readonly place: ListPlace | undefined
  readonly mayRevisit: boolean
  readonly staysOpen: boolean
}

/** One for each list that a row has been entered of, the innermost last. */
const marks = new WeakMap<Session, ReadonlyArray<Mark>>()

/** Chromium keeps hundreds of the documents that a tab has left before it frees any by itself. */
const ROWS_BETWEEN_COLLECTIONS = 40
const rowsEntered = new WeakMap<Session, number>()

const freeLeftDocuments = async (session: Session): Promise<void> => {
  const count = (rowsEntered.get(session) ?? 0) + 1
  rowsEntered.set(session, count)
  if (count % ROWS_BETWEEN_COLLECTIONS === 0) await session.page.requestGC()
}

const placeOf = async (call: Call, rows: Target): Promise<ListPlace | undefined> => {
  const frame = await frameFor(call, rows)
  return "look" in frame ? undefined : call.ask(frame, "listPlace", rows)
}

/** With a `timeout`, the list may still be on its way. */
export const enterRow = async (
  call: Call,
  { rows, row, staysOpen = false }: ActionOf<"enterRow">,
): Promise<boolean> => {
  const { session } = call
  for (; ; await call.pause()) {
    await prepare(call)
    const hasRows = call.isOver || (await textsOf(call, rows))?.length
    if ((await textsOf(call, row))?.length) break
    if (!hasRows) continue
    if (await new Search(call, row).scroll()) break
    return false
  }
  await freeLeftDocuments(session)
  const { page, url } = session
  const mark = { page, url, rows, place: await placeOf(call, rows), mayRevisit: mayRevisit(session, url), staysOpen }
  marks.set(session, [...(marks.get(session) ?? []), mark])
  return true
}

export const leaveRow = async (actor: Actor, { hasAddress }: ActionOf<"leaveRow">): Promise<boolean> => {
  const { call } = actor
  const { session } = call
  const [mark, ...outer] = marks.get(session)?.toReversed() ?? []
  if (!mark) return false
  marks.set(session, outer.toReversed())
  await session.tabs.returnTo(mark.page)
  const now = await placeOf(call, mark.rows)
  const isSameDocument = now?.document === mark.place?.document
  const canReopen = hasAddress && mark.mayRevisit
  if (session.url === mark.url)
    return now?.hasRows === true && (isSameDocument || canReopen || now.rows === mark.place?.rows)
  if (!isSameDocument && !canReopen) return false
  await actor.begin()
  const hasTraversed = isSameDocument && (await call.ask(session.page.mainFrame(), "traverseTo", mark.place?.entry))
  if (!hasTraversed && !canReopen) return false
  if (!hasTraversed) await goTo(call, mark.url)
  else while (session.url !== mark.url && !call.isOutOfPatience) await call.pause()
  await letPageAnswer(call)
  call.hasSettled = true
  return canReopen || (await placeOf(call, mark.rows))?.rows === mark.place?.rows
}

/** Whether the active page is that of a list which is to stay open. */
export const mustStayOpen = (session: Session): boolean =>
  marks.get(session)?.some(({ page, staysOpen }) => staysOpen && page === session.tabs.active) === true

/** Makes a new, blank tab the active one. */
export const stepAside = async (call: Call): Promise<void> => {
  const { page, tabs, gate } = call.session
  const [tab] = await Promise.all([
    page.waitForEvent("popup", { timeout: call.patience }),
    call.ask(page.mainFrame(), "openBlankTab"),
  ])
  tabs.activate(tab)
  await gate.guard(tab)
}

/** After an action on a list's page that was told to `stayOpen`: goes, in a second tab, where that would have gone. */
export const followAside = async (call: Call): Promise<void> => {
  const { page } = call.session
  const referer = page.url()
  const url = await call.ask(page.mainFrame(), "wouldHaveOpened")
  if (url === undefined) return
  await stepAside(call)
  // As the browser does by default, another origin is told no more than this one.
  await goTo(call, url, url, new URL(url).origin === new URL(referer).origin ? referer : new URL("/", referer).href)
  await letPageAnswer(call)
}
