import type { Frame } from "playwright-core"
import { isWebAddress, originOf } from "../../domain/Address.js"
import { TIMED_OUT, within } from "../Promises.js"
import type { Op } from "./Op.js"
import type { Activity } from "./page/Protocol.js"
import type { Session } from "./Session.js"
import type { Load } from "./Traffic.js"

/** Something that a page has not finished. */
export interface Pending {
  readonly what: string
  /** The page needs it: it gets the whole timeout, and then the Run stops. Anything else gets a few seconds. */
  readonly needed: boolean
  readonly age: number
  /** For a request. */
  readonly key?: string | undefined
  readonly origin?: string | undefined
  /** The page has read replies from this other origin before, so it is no mere beacon. */
  readonly heeded?: boolean | undefined
  /** A script asked for it, and so may read the reply. */
  readonly mayBeRead?: boolean | undefined
  /** It is the active page itself. */
  readonly isDocument?: boolean | undefined
}

const BLANK_FRAME_PATIENCE_MS = 250

const isNeeded = (session: Session, { request, frame }: Load): boolean => {
  if (request.isNavigationRequest()) return frame === session.page.mainFrame() || session.isOwn(request.url())
  return /^(script|stylesheet)$/.test(request.resourceType()) && session.isOwn(request.url())
}

const fromRequest = (
  session: Session,
  method: string,
  url: string,
  age: number,
): Pick<Pending, "what" | "key" | "origin" | "age"> => ({
  what: `${method} ${url.replace(/[?#].*/, "")}`,
  key: session.keyOf(method, url),
  origin: originOf(url),
  age,
})

const fromLoad = (session: Session, load: Load): Pending => ({
  ...fromRequest(session, load.request.method(), load.request.url(), Date.now() - load.since),
  needed: isNeeded(session, load),
  isDocument: load.frame === session.page.mainFrame() && load.request.isNavigationRequest(),
})

const fromActivity = (session: Session, { kind, method, url, age, heeded }: Activity["pending"][number]): Pending => {
  if (method === undefined || url === undefined) return { what: `a ${kind}`, needed: true, age }
  const request = fromRequest(session, method, url, age)
  return {
    ...request,
    heeded,
    mayBeRead: true,
    needed: (kind === "request" && session.isOwn(url)) || session.awaited.has(request.key ?? ""),
  }
}

const activityOf = async (op: Op, frame: Frame): Promise<Activity | undefined> => {
  const asked = op.ask(frame, "activity")
  if (isWebAddress(frame.url()) || !frame.parentFrame()) return asked
  // A frame that waits to be scrolled to has no document that could answer.
  const answer = await within(
    BLANK_FRAME_PATIENCE_MS,
    asked.catch(() => undefined),
  )
  return (answer !== TIMED_OUT && answer) || { loaded: true, pagesOpened: 0, pending: [], mishaps: [] }
}

/** One look at all that is under way in the site's own frames, in the browser and in their scripts. */
export const pendingIn = async (op: Op): Promise<ReadonlyArray<Pending>> => {
  const { session } = op
  const { traffic } = session
  const isOurs = ({ request, frame }: Load): boolean => {
    const owner = request.isNavigationRequest() ? frame?.parentFrame() : frame
    return owner ? session.isOwnFrame(owner) : frame === session.page.mainFrame() || session.isOwn(request.url())
  }
  const leaving = traffic.inFlight.filter(
    ({ request, frame }) => request.isNavigationRequest() && frame === session.page.mainFrame(),
  )
  if (leaving.some(({ request }) => !request.existingResponse())) return leaving.map((load) => fromLoad(session, load))

  const frames = session.context
    .pages()
    .flatMap((page) => page.frames())
    .filter((frame) => frame.url() !== "" && session.isOwnFrame(frame))
  const isArriving = (frame: Frame): boolean =>
    traffic.inFlight.some(
      (load) => load.frame === frame && load.request.isNavigationRequest() && !load.request.existingResponse(),
    )
  const present = frames.filter((frame) => !isArriving(frame))
  const activities = await Promise.all(present.map((frame) => activityOf(op, frame)))
  op.pagesRequested += activities.reduce((sum, activity) => sum + (activity?.pagesOpened ?? 0), 0)

  op.mishaps = activities.flatMap((activity) => activity?.mishaps ?? [])

  const isLoaded = activities.every((activity) => activity?.loaded)
  const isCode = ({ request }: Load): boolean => /^(script|stylesheet|document)$/.test(request.resourceType())
  // Images matter only because the load event waits for them, and scripts for that event.
  const loads = traffic.inFlight.filter((load) => isOurs(load) && (isCode(load) || !isLoaded))
  // A script has arrived a moment before it has run.
  const justEnded = traffic.takeEnded().filter((load) => isCode(load) && isNeeded(session, load))
  const isChanging = activities.some(
    (activity, index) => activity === undefined && isWebAddress(present[index]?.url() ?? ""),
  )
  return [
    ...loads.map((load) => fromLoad(session, load)),
    ...activities.flatMap((activity) => activity?.pending ?? []).map((work) => fromActivity(session, work)),
    ...(justEnded.length > 0 || isChanging
      ? [{ what: "a document or a script that is starting", needed: true, age: 0 }]
      : []),
    ...(!isLoaded && traffic.inFlight.length === 0 && activities.some((activity) => activity?.loaded === false)
      ? [{ what: "the load event", needed: false, age: op.elapsed, origin: "load" }]
      : []),
  ]
}
