import type { Frame } from "playwright-core"
import type { Finder } from "../../core/domain/Locator.js"
import { frameOf } from "../../core/domain/Target.js"
import type { Look } from "../../page/query/Look.js"
import type { Call } from "../Call.js"
import { failure, ignoreGone } from "../Failures.js"
import { siteOf } from "../outcome/Site.js"
import { aimed } from "../PageScript.js"

export const frameFinderOf = (finder: Finder): Finder | undefined =>
  "locators" in finder ? finder.frame : frameOf(finder)

/** A look that found nothing, or too much, and where. */
export interface Miss {
  readonly finder: Finder
  readonly frame: Frame
  readonly look: Exclude<Look<unknown>, { readonly status: "found" }>
}

export const MISSING = { status: "missing" } as const

/** The frame in which to look for an element, or what stood in the way. */
export const frameFor = async (call: Call, finder: Finder): Promise<Frame | Miss> => {
  const { session } = call
  const iframe = frameFinderOf(finder)
  if (!iframe) return session.check().mainFrame()
  const parent = await frameFor(call, iframe)
  if ("look" in parent) return parent
  const look = (await call.ask(parent, "aim", iframe, "frame", "frame")) ?? MISSING
  if (look.status !== "found") return { finder: iframe, frame: parent, look }
  const [handle] = (await aimed(parent, "frame").elementHandles().catch(ignoreGone)) ?? []
  const frame = await handle?.contentFrame()
  if (handle && !frame) throw failure("target_invalid", "the target under frame is not an iframe.")
  // One that is loaded lazily has no document until it is scrolled to.
  if (frame?.url() === "") await handle?.scrollIntoViewIfNeeded({ timeout: call.remaining })
  await handle?.dispose()
  if (!frame || frame.url() === "") return { finder: iframe, frame: parent, look: MISSING }
  session.tabs.adopt(frame)
  if (siteOf(frame.url()) !== siteOf(parent.url())) await session.gate.guard(frame)
  return frame
}
