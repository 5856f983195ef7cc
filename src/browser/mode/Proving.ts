import { checkTurnRequests } from "../actions/Turn.js"
import { standIn } from "../outcome/Barrier.js"
import { notSettled } from "../outcome/Settle.js"
import { awaitedBy } from "../outcome/Sources.js"
import type { Mode } from "./Mode.js"

/** A Run: what happens is held to what recording saw. */
export const proving: Mode = {
  seesAll: false,
  holdsWrites: true,
  isWatched: false,
  findsEndless: false,

  // Where recording saw that it did not matter, a read goes ahead. An action gives it time, since it may be what listens.
  heed: ({ session, isAiming }, isRemote) => {
    if (isRemote) return undefined
    return session.requests.areKnown ? (isAiming ? "for the timeout" : undefined) : "until it ends"
  },

  mayWriteLate: ({ known, hasCommitted }, { commit }) =>
    hasCommitted && !known.confirmation && Boolean(commit || known.isLast),

  meetError: (_, error) => {
    throw error
  },

  meetFace: standIn,

  hintFor: ({ is, status }) => {
    // Only the Journal knows whether an earlier commit was sent, and so what is to be done.
    if (is === "rejected") return undefined
    const renew =
      status === undefined ? " If this is how a success looks now, record again, or give the op expect." : ""
    return `It may or may not have been done, so look at the site.${renew}`
  },

  additions: ({ known }) => known.adds,

  mayTake: ({ session, known }, { mayBeTaken }) =>
    (session.requests.areKnown && known.isRecorded ? known.isTaken : mayBeTaken) === true,

  hasArrived: (call, provenance) => {
    const awaited = awaitedBy(call, provenance, call.timers)
    if (!awaited) return true
    if (awaited.isNeeded && call.isOutOfPatience) throw notSettled(call, [awaited.what])
    call.waitsFor(awaited.what)
    return call.isOutOfPatience
  },

  mayEndIn: ({ known }, end) => known.end === end,

  onValue: async (call, { isMoving }) => {
    if (isMoving) throw notSettled(call, ["the value, which keeps changing"])
  },

  onAbsence: async (call, frame) => {
    const provenance = call.known.sources && (await call.ask(frame, "provenance", []))
    const awaited = provenance && awaitedBy(call, { ...provenance, hasChangedSinceAction: true }, [])
    if (awaited?.isNeeded && !awaited.isTimer) throw notSettled(call, [awaited.what])
  },

  onIdleTurn: checkTurnRequests,
}

/** As a Run, in a context where recording may follow. */
export const playing: Mode = { ...proving, seesAll: true }
