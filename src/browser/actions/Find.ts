import type { Frame } from "playwright-core"
import { hasCode } from "../../core/domain/Codes.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { type Finder, showFinder, showLocator } from "../../core/domain/Locator.js"
import { duration } from "../../core/domain/Text.js"
import type { Look } from "../../page/query/Look.js"
import type { Sketch } from "../../page/query/NearMisses.js"
import type { Call } from "../Call.js"
import { failure, ignoreGone, withList } from "../Failures.js"
import { barrierNote } from "../outcome/Barrier.js"
import { revealIfDue } from "../session/DeclaredRoots.js"
import { frameFinderOf, frameFor, MISSING, type Miss } from "./Frames.js"
import { prepare } from "./Guards.js"
import { Search } from "./Seek.js"

/** Two matches are often one that fades out and one that fades in. Longer than this, they are two. */
export const AMBIGUITY_PATIENCE_MS = 1500

export const showSketch = ({ session }: Call, { kind, name, beside, note }: Sketch): string =>
  [kind, name && session.quote(name, 60), beside && `beside ${session.quote(beside, 40)}`, note && `(${note})`]
    .filter(Boolean)
    .join(" ")

export const showSketches = (call: Call, sketches: ReadonlyArray<Sketch> = []): ReadonlyArray<string> =>
  sketches.map((sketch) => showSketch(call, sketch))

/** The element may be in a frame that the author did not think of. */
const inOtherFrames = async (call: Call, { finder, frame }: Miss): Promise<ReadonlyArray<string>> => {
  if ("locators" in finder || frameFinderOf(finder)) return []
  const children = frame.childFrames().filter((child) => call.session.tabs.isOwn(child.url()))
  const texts = await Promise.all(children.map((child) => call.ask(child, "texts", finder).catch(ignoreGone)))
  return children
    .filter((_, index) => texts[index]?.length)
    .map((child) => `a match in the iframe ${child.url()} (name that with frame)`)
}

export const explain = async (call: Call, miss: Miss, pages = 1): Promise<Diagnostic> => {
  const { finder, frame, look } = miss
  const isRecorded = "locators" in finder

  if (look.status === "missing" && look.renamedTo !== undefined && isRecorded) {
    // It is there, so `optional` does not excuse it.
    return failure(
      call.known.isOptional ? "locator_ambiguous" : "locator_missing",
      `the element that was recorded as ${call.session.quote(finder.named ?? "")} is now named ${call.session.quote(look.renamedTo)} on ${frame.url()}. It may do something else, so it was left alone.`,
    )
  }
  if (look.status === "missing") {
    const near = [
      ...(await inOtherFrames(call, miss)),
      ...showSketches(call, await call.ask(frame, "nearMisses", finder)),
    ]
    const message = `nothing on ${pages > 1 ? `the ${pages} pages of the list at ` : ""}${frame.url()} matched ${showFinder(finder)}${call.timeout > 0 ? ` within ${duration(call.timeout)}` : ""}${call.known.isOptional ? "" : await barrierNote(call)}.`
    const isWorded = !isRecorded && finder.css === undefined && finder.xpath === undefined
    const hint = isWorded ? "Text matches whole, in its own letter case; hasText matches a part." : undefined
    return failure("locator_missing", withList(message, "Near", near), hint)
  }
  if (look.status === "ambiguous") {
    const matches = [...showSketches(call, look.matches), ...(look.count > look.matches.length ? ["…"] : [])]
    const message = `${look.count} elements on ${frame.url()} match ${showFinder(finder)}.`
    const hint = isRecorded ? undefined : "Narrow it with within, has or hasText, or pick one with nth."
    return failure("locator_ambiguous", withList(message, "Matches", matches), hint)
  }
  const locators = isRecorded ? finder.locators : []
  const votes = locators.flatMap((locator, index) => {
    const vote = look.votes[index]
    return vote ? `${showLocator(locator)} finds ${showSketch(call, vote)}` : []
  })
  return failure(
    "locator_ambiguous",
    withList(`the recorded locators disagree on ${frame.url()}, so none was followed.`, "Votes", votes),
  )
}

const noteDrift = (call: Call, finder: Finder, abstained: ReadonlyArray<number>): void => {
  call.abstained = abstained
  const isTold = call.warnings.some((each) => hasCode(each, "tool.browser.locator_drifted"))
  if (!("locators" in finder) || abstained[0] !== 0 || isTold) return
  const used = finder.locators.filter((_, index) => !abstained.includes(index)).map(showLocator)
  call.warn(
    "locator_drifted",
    `${showFinder(finder)} no longer matches. The element was found by ${used.join(" and ")}.`,
    'Mend it with "browserflow repair" before those change too.',
  )
}

export type Found<A> = A & { readonly frame: Frame; readonly abstained: ReadonlyArray<number> }

/** Looks, on a settled page, until exactly one element is found or the op's time is up. */
export const find = async <A extends object>(
  call: Call,
  finder: Finder,
  ask: (frame: Frame) => Promise<Look<A> | undefined>,
  vouchForAbsence?: (call: Call, frame: Frame) => Promise<void>,
  op?: string,
): Promise<Found<A>> => {
  const search = new Search(call, finder, op)
  let inDoubtSince: number | undefined
  for (; ; await call.pause()) {
    const frame = await settledFrameFor(call, finder)
    let miss: Miss
    if ("look" in frame) miss = frame
    else {
      const look = (await ask(frame)) ?? MISSING
      if (look.status === "found") {
        noteDrift(call, finder, look.abstained)
        if (call.session.mode.isWatched) call.learn({ pagedBy: await call.ask(frame, "pagerOfElement", finder, op) })
        await call.onFound?.()
        return { ...look, frame }
      }
      miss = { finder, frame, look }
    }
    call.waitsFor(showFinder(finder))
    if (miss.look.status === "missing" && !miss.look.renamedTo && (await search.widen())) continue
    inDoubtSince = miss.look.status === "missing" ? undefined : (inDoubtSince ?? Date.now())
    if (!call.isOver && Date.now() - (inDoubtSince ?? Date.now()) <= AMBIGUITY_PATIENCE_MS) continue
    if (call.known.isOptional) await vouchForAbsence?.(call, miss.frame)
    throw await explain(call, miss, search.pages)
  }
}

/** Once an op works in another site's frame, that frame's work counts, and must have finished too. */
export const settledFrameFor = async (call: Call, finder: Finder): Promise<Frame | Miss> => {
  const { tabs } = call.session
  await prepare(call)
  const known = tabs.adoptedSites
  const frame = await frameFor(call, finder)
  if (tabs.adoptedSites !== known) return settledFrameFor(call, finder)
  await revealIfDue(call, "look" in frame ? frame.frame : frame)
  return frame
}
