import type { Finder } from "../core/domain/Locator.js"
import type { Proof } from "../core/domain/Proof.js"
import type { Target } from "../core/domain/Target.js"
import {
  dropSentEntries,
  guardEntries,
  held,
  idOf,
  lostEntry,
  noteEntry,
  readBack,
  watchEntries,
} from "./controls/Entries.js"
import { losesFocus, placeCaret, placeCaretAt, restoreFocus, watchFocus } from "./controls/Focus.js"
import { hasMissed, pointAt, screenPresses, selectText } from "./controls/Ready.js"
import { beginSetting, controlFor, nextGesture } from "./controls/Setting.js"
import { answer, lookIfDue, unwatch, type Watch, watch, watchAnswers } from "./outcome/Answer.js"
import { face } from "./outcome/Face.js"
import { announcePrinting, watchPrinting } from "./Printing.js"
import { type Provenance, RUNTIME, type Settings } from "./Protocol.js"
import { aim, aimedElement, type Slot, surfaceAt, type Traits, traitsOf } from "./query/Aim.js"
import { openShadowRoots, reveal } from "./query/ClosedRoots.js"
import { fingerprint, learnFields, listState, readRows, scrollList, scrollToEnd } from "./query/Lists.js"
import { type Look, look, MOST_LISTED } from "./query/Look.js"
import { nearMisses, type Sketch } from "./query/NearMisses.js"
import { pagerOf, wayOnward } from "./query/Pager.js"
import { query } from "./query/Query.js"
import { listPlace, openBlankTab, stayOpen, traverseTo, wouldHaveOpened } from "./query/Return.js"
import { watchRows } from "./query/RowParts.js"
import { Scan } from "./query/Scan.js"
import { aimAtPager, beginSeeking, pageOfList, pagerOfElement, seekOn } from "./query/Seek.js"
import { beginSweep, sweepOn } from "./query/Sweep.js"
import {
  awaitGlimpses,
  describeElement,
  glance,
  readValue,
  revealValue,
  surroundings,
  type Wish,
} from "./query/Values.js"
import { activity, nextTurn, watchActivity } from "./work/Activity.js"
import { noteAction, setAside, watchActions } from "./work/Cause.js"
import { watchChanges } from "./work/Changes.js"
import { watchChannels } from "./work/Channels.js"
import { provenanceOf } from "./work/Provenance.js"
import { connect } from "./work/Report.js"
import { watchRequests } from "./work/Requests.js"
import { watchServiceWorkers } from "./work/ServiceWorkers.js"
import { watchTimers } from "./work/Timers.js"
import { watchView } from "./work/View.js"

/* The entry of the script that every document gets before its own. */

let hasStarted = false

const start = (settings: Settings): void => {
  if (hasStarted) return
  hasStarted = true
  connect(settings)
  openShadowRoots()
  screenPresses()
  watchActions()
  watchEntries()
  watchAnswers()
  watchFocus()
  watchRows()
  watchTimers(() => {
    lookIfDue()
    glance()
  })
  watchRequests()
  watchChannels()
  watchServiceWorkers()
  watchView()
  watchPrinting()
  if (settings.traces) watchChanges()
  watchActivity()
}

const runtime = {
  start,
  reveal,
  setAside,
  idOf,
  activity,
  nextTurn,
  aim: (
    finder: Finder,
    op: string,
    slot: Slot,
  ): Look<Traits & { readonly held: string; readonly hasPattern: boolean }> =>
    look(finder, op, (scan, element) => {
      // A Next that is only looked at has not turned anything.
      if (op !== "frame" && op !== "turn") noteAction()
      aim(scan, slot, finder, op, element)
      const hasPattern = (op === "fill" || op === "select") && controlFor(element, op, undefined) !== undefined
      return { ...traitsOf(element, op), held: (op === "fill" && held(slot)) || "", hasPattern }
    }),
  read: readValue,
  revealValue,
  describe: describeElement,
  provenance: (elements: ReadonlyArray<Element>): Provenance | undefined => provenanceOf(() => elements),
  /** The text of each element that a target matches. */
  texts: (target: Target): ReadonlyArray<string> => {
    const scan = new Scan()
    return query(scan, target)
      .slice(0, MOST_LISTED)
      .map((element) => scan.text(element) || scan.name(element))
  },
  nearMisses: (finder: Finder): ReadonlyArray<Sketch> => nearMisses(new Scan(), finder),
  wayOnward: (next: Target, each: Target, pager: Proof["pager"]): Sketch | undefined =>
    wayOnward(new Scan(), next, each, pager),
  pager: (each: Target): Proof["pager"] => {
    const scan = new Scan()
    const next = aimedElement("target")
    return next && pagerOf(scan, next, query(scan, each))
  },
  /** Just before an action. */
  watch: (wanted: Watch, wishes: ReadonlyArray<Wish>): void => {
    watch(wanted)
    guardEntries(wanted.isCommit)
    awaitGlimpses(wishes, true)
  },
  /** After it, in each document that there is by then. */
  answer: (expect: Target | undefined, newSince: number, wishes: ReadonlyArray<Wish>): void => {
    answer(expect, newSince)
    awaitGlimpses(wishes, false)
  },
  unwatch: (): void => {
    unwatch()
    guardEntries(false)
    dropSentEntries()
  },
  announcePrinting,
  face,
  held,
  beginSetting,
  nextGesture,
  noteEntry,
  readBack,
  lostEntry,
  surroundings,
  surfaceAt,
  pointAt,
  hasMissed,
  selectText,
  losesFocus,
  placeCaret,
  placeCaretAt,
  restoreFocus,
  beginSeeking,
  seekOn,
  aimAtPager,
  pageOfList,
  pagerOfElement,
  beginSweep,
  sweepOn,
  listState,
  readRows,
  learnFields,
  fingerprint,
  listPlace,
  traverseTo,
  stayOpen,
  wouldHaveOpened,
  openBlankTab,
  scrollList,
  scrollToEnd: (): void => scrollToEnd(),
}

export type Runtime = typeof runtime

if (!Reflect.has(window, Symbol.for(RUNTIME))) Object.defineProperty(window, Symbol.for(RUNTIME), { value: runtime })
