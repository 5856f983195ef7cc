import * as Effect from "effect/Effect"
import { type RecordedOp, substitute } from "../../../packages-std/browser/authoring.js"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import type { Target } from "../../core/domain/Target.js"
import { loosen } from "../../core/domain/Text.js"
import { type Break, type Job, mend, SHORT_WAIT_MS } from "./Mend.js"
import type { Part } from "./Parts.js"

/*
 * A branch none of whose cases shows. Nothing says which case this page is, and "No customers found" is much like
 * "3 customers found". So only a person may give a case other words.
 */

type Cases = NonNullable<RecordedOp["cases"]>

export interface MendedCase {
  readonly part: Part
  readonly target: Target
  readonly cases: Cases
}

const wordsOf = ({ text, name, label, placeholder }: Target): string | undefined => text ?? name ?? label ?? placeholder

/** But for letter case and punctuation. An input's value may show on any page, so it says nothing. */
const saysTheSame = ({ part: { target: old }, proposals: [first] }: Break): boolean => {
  const now = first?.candidate.rewrites?.[0]?.target
  const [before, after] = [wordsOf(old), now && wordsOf(now)]
  if (!before || !after || !/\p{L}/u.test(before.replace(/\$\{\{.*?\}\}/gs, ""))) return false
  return loosen(before) === loosen(after) && (old.role === undefined || old.role === now?.role)
}

const PUT_OFF = new Diagnostic({ code: "tool.browser.locator_missing", message: "it has yet to be judged." })

const unlessLost = <A>(work: Work<A>): Work<A | undefined> =>
  Effect.catchIf(
    work,
    (failure) => hasCode(failure, ...LOCATOR_CODES),
    () => Effect.succeed(undefined),
  )

/** Gives nothing where a case shows. Those that have `shown` in an earlier round are sound, and one that shows now joins them. */
export const mendCases = (cases: Cases, shown: Set<string>, job: Job): Work<MendedCase | undefined> =>
  Effect.gen(function* () {
    const { browser, values } = job
    const timeout = job.hasFailedHere ? Math.min(job.timeout ?? SHORT_WAIT_MS, SHORT_WAIT_MS) : job.timeout
    const targets = yield* attempt(() => cases.map(({ shows }) => substitute(shows, values)))
    const { showing = [] } = yield* browser.act({ op: "choose", targets, timeout })
    for (const index of showing) shown.add(cases[index]?.name ?? "")
    if (showing.length > 0) return undefined

    const suspects: Array<{ readonly name: string; readonly broken: Break }> = []
    for (const { name, shows: target } of cases.filter(({ name }) => !shown.has(name))) {
      const part: Part = { key: `cases.${name}.shows`, use: "waitFor", purpose: "region", target, isMeant: true }
      const choose: Job["choose"] = (broken) => {
        if (broken.proposals.length > 0) suspects.push({ name, broken })
        return PUT_OFF
      }
      yield* unlessLost(mend(part, { ...job, timeout: 0, choose }))
    }
    const scoreOf = ({ broken }: (typeof suspects)[number]): number => broken.proposals[0]?.score ?? 0
    const clear = suspects.filter(({ broken }) => broken.isClear && saysTheSame(broken))
    const [winner] = clear.length === 1 ? clear : []
    const obstacle = "only a person can say which case this page is"
    for (const { name, broken } of winner ? [winner] : suspects.toSorted((a, b) => scoreOf(b) - scoreOf(a))) {
      const { part } = broken
      const choose: Job["choose"] = (again) => job.choose(winner ? again : { ...again, isClear: false, obstacle })
      const mended = yield* unlessLost(mend(part, { ...job, timeout: 0, choose }))
      if (mended?.state !== "mended") continue
      const { target } = mended
      shown.add(name)
      return { part, target, cases: cases.map((each) => (each.name === name ? { ...each, shows: target } : each)) }
    }
    return undefined
  })
