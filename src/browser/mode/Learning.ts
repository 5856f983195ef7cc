import { DEFAULT_TIMEOUT_MS } from "../../core/capability/Browser.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { showFinder } from "../../core/domain/Locator.js"
import { sitOutTimers } from "../actions/Guards.js"
import { lastingPager } from "../actions/Turn.js"
import type { Call } from "../Call.js"
import { learnFace, wrongPage } from "../outcome/Barrier.js"
import { notSettled } from "../outcome/Settle.js"
import { ANSWER_MS, LONGEST_TIMER_MS, learnSources, mayStillChange } from "../outcome/Sources.js"
import type { Mode } from "./Mode.js"

const isAsking = ({ session: { ledger } }: Call): boolean =>
  ledger.latestWrites.some(({ kind, isAnswered }) => kind === "message" && !isAnswered)

/** A recording: what happens becomes the evidence of its op. */
export const learning = (): Mode => {
  /** When the first read after an action began. */
  let firstRead = { action: -1, at: 0 }
  return {
    seesAll: true,
    holdsWrites: false,
    isWatched: true,
    findsEndless: true,

    heed: () => "for the timeout",

    mayWriteLate: ({ known }, { op }) => op !== "navigate" && !known.isHarmless,

    meetError: (call, _, warning, hint) => call.warn("http_status", warning, hint),

    meetFace: (call, face) => void call.learn(learnFace(face, call.session.setting.values)),

    hintFor: ({ status }) => {
      const allow = `If that is as it should be, give the op allowStatus: [${status}].`
      if (status === 0) return `If the site is only slow, give the op a longer timeout. ${allow}`
      const otherwise = status === undefined ? "If it did take this one, name what then shows with expect." : allow
      return `Record it with an example that the site takes. ${otherwise}`
    },

    additions: () => true,

    mayTake: (_, { mayBeTaken, before }) => mayBeTaken || before === "",

    hasArrived: (call, provenance) =>
      call.timeout === 0 || call.isOutOfPatience || !mayStillChange(provenance, Date.now() - firstRead.at),

    mayEndIn: ({ known, isOver }, end) => end === "repeat" || known.end === end || isOver,

    beforeEntry: ({ known }, { isPassword }, { target, value }) => {
      if (isPassword && known.isGiven && typeof value === "string" && value !== "")
        throw new Diagnostic({
          code: "secret.literal",
          message: `${showFinder(target)} is a password field, and this value is no secret, so every Journal would hold it.`,
          hint: "Write ${{ input.password }} as the value, and record with --secret password.",
        })
    },

    // Only time tells whether a socket answers.
    beforeVerdict: async (call) => {
      for (const since = Date.now(); isAsking(call) && Date.now() - since < ANSWER_MS; ) await call.pause()
    },

    // The page's long timers get their turn before the first read, to see whether they change anything.
    beforeRead: async (call) => {
      const { action } = call.session.ledger
      if (call.timeout === 0 || firstRead.action === action) return
      firstRead = { action, at: Date.now() }
      const longest = call.patience > DEFAULT_TIMEOUT_MS ? call.patience : LONGEST_TIMER_MS
      await sitOutTimers(call, ({ delay = 0 }) => delay <= longest)
    },

    onValue: async (call, { provenance, isMoving, isGrowing, isGlimpse }) => {
      // A Run must know the page, before it takes the lack of this value for a fact.
      if (call.known.isOptional) await wrongPage(call)
      if (!provenance) return
      const { sources, pace } = learnSources(call.session, provenance)
      if (pace === "restless" && isGrowing) throw notSettled(call, ["the text, which is still growing"])
      call.learn({ sources, pace: isGlimpse ? "fleeting" : isMoving ? "restless" : pace })
    },

    onRows: async (call, frame, request, provenance) => {
      const sources = provenance && learnSources(call.session, provenance)
      if (request.continued) return undefined
      if (sources) call.learn(sources)
      const learned = await call.ask(frame, "learnFields", request)
      const proofs = (learned ?? []).flatMap((proof, index) =>
        proof && Object.values(proof).some(Boolean) ? [[request.fields[index]?.name ?? "", proof] as const] : [],
      )
      if (proofs.length > 0) call.learn({ fields: Object.fromEntries(proofs) })
      return learned
    },

    onNext: async (call, frame, rows) =>
      call.learn({ pager: lastingPager(await call.ask(frame, "pager", rows), call.session.setting.values) }),
  }
}
