import type { Frame, Request } from "playwright-core"
import { isSafeMethod } from "../../core/capability/Net.js"
import { isWebAddress, originOf } from "../../core/domain/Address.js"
import type { Activity, Work } from "../../page/Protocol.js"
import type { Call } from "../Call.js"
import { ifInTime } from "../Failures.js"
import type { Mode } from "../mode/Mode.js"
import type { Session } from "../Session.js"
import { showRequest } from "./Keys.js"
import type { Load } from "./Traffic.js"

/** Something that a page has not finished, and that an op waits for. */
export interface Pending {
  readonly what: string
  /** Where the op's time runs out, the Run stops. Anything else was seen not to matter, and is then given up. */
  readonly isNeeded: boolean
  readonly age: number
  /** By which it is given up: a request's key, or another site's origin. */
  readonly key?: string | undefined
  /** It is the active page itself. */
  readonly isDocument?: boolean | undefined
  /** A file of the site's, whose end the browser tells of by itself. */
  readonly request?: Request | undefined
  /** Recording may find that it never ends. */
  readonly mayBeEndless?: boolean | undefined
}

export interface Look {
  readonly pending: ReadonlyArray<Pending>
  /** The timers that are too long to be waited for without a reason. */
  readonly timers: ReadonlyArray<Work>
}

const BLANK_FRAME_PATIENCE_MS = 250
const LOAD_EVENT = "the load event"
const IDLE: Activity = {
  isParsed: true,
  isLoaded: true,
  loadListeners: [],
  asyncScripts: [],
  sharedWorkers: [],
  pagesOpened: 0,
  pending: [],
}

const needed = (what: string): Pending => ({ what, isNeeded: true, age: 0 })

const foreign = (heed: ReturnType<Mode["heed"]>, what: string, url: string, age: number): ReadonlyArray<Pending> => {
  const isNeeded = heed === "until it ends"
  return heed ? [{ what, isNeeded, age, key: isNeeded ? undefined : originOf(url) }] : []
}

const fromLoad = (
  call: Call,
  { request, frame, since }: Load,
  activities: ReadonlyArray<Activity>,
): ReadonlyArray<Pending> => {
  const { session, known } = call
  const { tabs, requests } = session
  const [method, url, type, age] = [request.method(), request.url(), request.resourceType(), Date.now() - since]
  const what = showRequest({ method, url })
  const isDocument = request.isNavigationRequest() && frame === session.page.mainFrame()
  if (isDocument) return [{ what, isNeeded: true, age, isDocument, request }]
  // A frame that has yet to get its first document has nothing to misread, and an op that needs it waits for it.
  const isNewFrame =
    request.isNavigationRequest() && frame?.parentFrame() && !isWebAddress(frame.url()) && method === "GET"
  if (isNewFrame && tabs.isOwn(url) && requests.areKnown && !known.isOptional && !known.sources)
    return [{ what, isNeeded: false, age, key: session.keyOf(method, url) }]
  if (tabs.isOwn(url))
    return /^(script|stylesheet|document)$/.test(type) ? [{ what, isNeeded: true, age, request }] : []
  if (type !== "script") return []
  const isModule =
    activities.length > 0 &&
    !activities.some(({ asyncScripts }) => asyncScripts.includes(url)) &&
    !request.redirectedFrom()
  const isAwaited = requests.isAwaited(session.keyOf(method, url)) || (isModule && "origin" in request.headers())
  return foreign(isAwaited ? "until it ends" : session.mode.heed(call, false), what, url, age)
}

const fromWork = (call: Call, { kind, method, url, age, scripts }: Work): ReadonlyArray<Pending> => {
  const { session } = call
  const { requests, ledger } = session
  if (kind === "later") return []
  if (method === undefined || url === undefined) return [{ what: `a ${kind}`, isNeeded: true, age }]
  const [key, what] = [session.keyOf(method, url), showRequest({ method, url })]
  if (kind === "worker") {
    const isNeeded = requests.isAwaited(key)
    return [{ what: `the service worker ${url}`, isNeeded, age, key: isNeeded ? undefined : key }]
  }
  const hasAnswered = (): boolean =>
    ledger.exchanges.some((each) => each.key === key && each.action >= ledger.lastQuestion && each.status !== undefined)
  if (requests.isAwaited(key)) return requests.isLongPoll(key) && hasAnswered() ? [] : [{ what, isNeeded: true, age }]
  if (requests.isBackground(key) || kind === "beacon") return []
  if (session.tabs.isOwn(url))
    return [{ what, isNeeded: !requests.isAside(key), age, key, mayBeEndless: session.mode.findsEndless }]
  // What another site's script asks of its own servers is its own affair, unless a value is seen to come of it.
  const isOthers = scripts.some((script) => !session.tabs.isOwn(script))
  const isUnknown = !requests.areKnown && (call.known.isRecorded || !isSafeMethod(method))
  return foreign(session.mode.heed(call, isOthers || isUnknown), what, url, age)
}

/** Pictures and frames matter only because the load event waits for them, and the site's code for that event. */
const fromLoading = (call: Call, { isParsed, isLoaded, loadListeners }: Activity): ReadonlyArray<Pending> => {
  const { session, known } = call
  if (!isParsed) return [needed("the document")]
  if (isLoaded || !loadListeners.some((script) => script === "" || session.tabs.isOwn(script))) return []
  const isNeeded = known.sources?.some(({ by }) => by === "load") || session.mode.heed(call, false) === "until it ends"
  return [{ what: LOAD_EVENT, isNeeded, age: call.elapsed, key: isNeeded ? undefined : LOAD_EVENT }]
}

/** A worker may answer the page at once, and ask the site a moment later. */
const fromRelayed = ({ session: { ledger }, elapsed, known, hasActed }: Call): ReadonlyArray<Pending> =>
  [...ledger.relayed.kept]
    .filter((write) => !known.isHarmless && hasActed && ledger.latestWrites.includes(write))
    .map((write) => ({
      what: `${showRequest(write)}, which a service worker has yet to pass on`,
      isNeeded: false,
      age: elapsed,
      key: `kept ${write.key}`,
    }))

const activityOf = async (call: Call, frame: Frame): Promise<Activity | undefined> => {
  const asked = call.ask(frame, "activity")
  if (isWebAddress(frame.url()) || !frame.parentFrame()) return asked
  // A frame that waits to be scrolled to has no document that could answer.
  return (await ifInTime(BLANK_FRAME_PATIENCE_MS, asked)) ?? IDLE
}

/** The site's own frames that have a document to ask. */
export const ownFrames = ({ context, tabs, traffic: { arriving } }: Session): ReadonlyArray<Frame> =>
  context
    .pages()
    .flatMap((page) => page.frames())
    .filter((frame) => frame.url() !== "" && tabs.isOwnFrame(frame) && !arriving.some((load) => load.frame === frame))

/** One look at all that is under way in the site's own frames, in the browser and in their scripts. */
export const lookAtWork = async (call: Call): Promise<Look> => {
  const { session } = call
  const { traffic, tabs } = session
  const isOurs = ({ request, frame }: Load): boolean => {
    const owner = request.isNavigationRequest() ? frame?.parentFrame() : frame
    return owner ? tabs.isOwnFrame(owner) : frame === session.page.mainFrame() || tabs.isOwn(request.url())
  }
  const leaving = traffic.navigations.filter(({ frame }) => frame === session.page.mainFrame())
  if (leaving.some(({ request }) => !request.existingResponse()))
    return { pending: leaving.flatMap((load) => fromLoad(call, load, [])), timers: [] }

  const frames = ownFrames(session)
  const answers = await Promise.all(frames.map((frame) => activityOf(call, frame)))
  const activities = answers.filter((activity) => activity !== undefined)
  call.pagesRequested += activities.reduce((sum, { pagesOpened }) => sum + pagesOpened, 0)
  traffic.forget(activities.flatMap(({ sharedWorkers }) => sharedWorkers))
  const works = activities.flatMap(({ pending }) => pending)
  // A script has arrived a moment before it has run.
  const justEnded = traffic.takeEnded().flatMap((load) => (isOurs(load) ? fromLoad(call, load, activities) : []))
  const isChanging = answers.some((activity, index) => !activity && isWebAddress(frames[index]?.url() ?? ""))
  const pending = [
    ...traffic.inFlight.filter(isOurs).flatMap((load) => fromLoad(call, load, activities)),
    ...works.flatMap((work) => fromWork(call, work)),
    ...activities.flatMap((activity) => fromLoading(call, activity)),
    ...fromRelayed(call),
    ...justEnded.map((work) => ({ ...work, age: 0, isDocument: false })),
    ...(isChanging ? [needed("a document that is starting")] : []),
  ]
  const timers = works.filter(({ kind }) => kind === "later")
  const isIdle = pending.length + traffic.inFlight.length === 0 && works.length === timers.length
  if (isIdle && call.hasActed && activities.every(({ isLoaded }) => isLoaded)) traffic.noteIdle(timers)
  return {
    pending: pending.filter(({ key }) => key === undefined || !session.requests.givenUp.has(key)),
    timers,
  }
}
