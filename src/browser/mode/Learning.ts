import { DEFAULT_TIMEOUT_MS } from "../../core/capability/Browser.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { showFinder } from "../../core/domain/Locator.js"
import { sitOutTimers } from "../actions/Guards.js"
import { lastingPager } from "../actions/Turn.js"
import type { Op } from "../Op.js"
import { learnFace, wrongPage } from "../outcome/Barrier.js"
import { notSettled } from "../outcome/Settle.js"
import { ANSWER_MS, LONGEST_TIMER_MS, learnSources, mayStillChange } from "../outcome/Sources.js"
import type { Mode } from "./Mode.js"

const isAsking = ({ session: { ledger } }: Op): boolean =>
  ledger.writesOf([ledger.action]).some(({ kind, isAnswered }) => kind === "message" && !isAnswered)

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

    meetError: (op, _, warning, hint) => op.warn("http_status", warning, hint),

    meetFace: (op, face) => void op.learn(learnFace(face, op.session.setting.values)),

    hintFor: ({ status }) => {
      const allow = `If that is as it should be, give the op allowStatus: [${status}].`
      if (status === 0) return `If the site is only slow, give the op a longer timeout. ${allow}`
      const otherwise = status === undefined ? "If it did take this one, name what then shows with expect." : allow
      return `Record it with an example that the site takes. ${otherwise}`
    },

    additions: () => true,

    mayTake: (_, { mayBeTaken, before }) => mayBeTaken || before === "",

    hasArrived: (op, provenance) =>
      op.timeout === 0 || op.isOutOfPatience || !mayStillChange(provenance, Date.now() - firstRead.at),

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
    beforeVerdict: async (op) => {
      for (const since = Date.now(); isAsking(op) && Date.now() - since < ANSWER_MS; ) await op.pause()
    },

    // The page's long timers get their turn before the first read, to see whether they change anything.
    beforeRead: async (op) => {
      const { action } = op.session.ledger
      if (op.timeout === 0 || firstRead.action === action) return
      firstRead = { action, at: Date.now() }
      const longest = op.patience > DEFAULT_TIMEOUT_MS ? op.patience : LONGEST_TIMER_MS
      await sitOutTimers(op, ({ delay = 0 }) => delay <= longest)
    },

    onValue: async (op, { provenance, isMoving, isGrowing, isGlimpse }) => {
      // A Run must know the page, before it takes the lack of this value for a fact.
      if (op.known.isOptional) await wrongPage(op)
      if (!provenance) return
      const { sources, pace } = learnSources(op.session, provenance)
      if (pace === "restless" && isGrowing) throw notSettled(op, ["the text, which is still growing"])
      op.learn({ sources, pace: isGlimpse ? "fleeting" : isMoving ? "restless" : pace })
    },

    onRows: async (op, frame, request, provenance) => {
      const sources = provenance && learnSources(op.session, provenance)
      if (request.continued) return undefined
      if (sources) op.learn(sources)
      const learned = await op.ask(frame, "learnFields", request)
      const proofs = (learned ?? []).flatMap((proof, index) =>
        proof && Object.values(proof).some(Boolean) ? [[request.fields[index]?.name ?? "", proof] as const] : [],
      )
      if (proofs.length > 0) op.learn({ fields: Object.fromEntries(proofs) })
      return learned
    },

    onNext: async (op, frame, rows) =>
      op.learn({ pager: lastingPager(await op.ask(frame, "pager", rows), op.session.setting.values) }),
  }
}
