import type { Learned, Lesson, Taken } from "../../core/capability/Browser.js"
import { hasTrait } from "../../core/capability/Traits.js"
import type { Confirmation } from "../../core/domain/Proof.js"
import type { Holding } from "../../page/Protocol.js"
import type { Session } from "../Session.js"
import { commitFailure, endingOf } from "./Commit.js"
import { isDiverted, isOver } from "./Exchange.js"
import { learnQuestions } from "./Questions.js"
import { learnSigns } from "./Signs.js"
import { isError, judge } from "./Verdict.js"

/* What a whole recording has taught, by hand or from ops. Only at its end is it known what each action led to. */

const holdingsAt = ({ answers }: Session, { numbers }: Taken): ReadonlyArray<Holding> => {
  const own = numbers.flatMap((number) => answers.holdingsAt(number))
  // A person's Enter is heard of here a moment before it gets its number.
  return own.length > 0 || numbers.length === 0 ? own : answers.holdingsAt(Math.min(...numbers) - 1)
}

const entryOf = (
  session: Session,
  element: string,
  later: ReadonlyArray<Taken>,
  commit: Taken | undefined,
): Lesson["proof"] => {
  const stateAt = (taken: Taken | undefined): Holding["state"] | undefined =>
    taken && holdingsAt(session, taken).find((each) => each.element === element)?.state
  const isEnteredAgain = later.slice(0, commit && later.indexOf(commit)).some((taken) => taken.element === element)
  return {
    lasts: (!isEnteredAgain && stateAt(commit) === "same") || undefined,
    isTaken: (!isEnteredAgain && stateAt(later[0]) === "empty") || undefined,
  }
}

const commitOf = async (
  session: Session,
  taken: Taken,
  outputs: ReadonlyArray<string>,
): Promise<Omit<Lesson, "commits">> => {
  const { op, numbers, commit, hasExpect, allowStatus = [] } = taken
  const ending = await endingOf(session, numbers)
  const { writes, answer } = ending
  // The page that it led to has sent something by itself, which says nothing of how this op ends.
  if (writes.length === 0 && !commit) return { proof: {} }
  const verdict = judge(
    { ...ending, answer: { ...answer, hasExpected: true } },
    { confirmation: undefined, expect: hasExpect ? "" : undefined, allowStatus, trustsWords: true },
    session.setting,
  )
  if (verdict.is !== "confirmed") return { proof: {}, refusal: commitFailure(session, verdict, ending).toJSON() }
  const signs =
    hasExpect || writes.some((write) => isError(write) || !isOver(write))
      ? { shows: [] }
      : learnSigns(answer, session.setting, { outputs, isEntry: hasTrait(op, "enters") })
  const confirmation: Confirmation = {
    writes: [...new Set(writes.map(({ key }) => key))].sort(),
    ...signs,
    isDiverted: writes.some(isDiverted) || undefined,
    isAnswered: writes.some(({ isAnswered }) => isAnswered) || undefined,
  }
  return { proof: { confirmation } }
}

export const conclude = async (
  session: Session,
  ops: ReadonlyArray<Taken>,
  outputs: ReadonlyArray<string>,
): Promise<Learned> => {
  const { ledger } = session
  const wrote = ledger.commits
  const commits = ops.filter(
    ({ numbers, commit }) => numbers.length > 0 && (commit ?? numbers.some((number) => wrote.includes(number))),
  )
  const lessons = ops.map(async (taken, index): Promise<Lesson> => {
    const later = ops.slice(index + 1).filter(({ numbers }) => numbers.length > 0)
    const { element } = taken
    const entry =
      element &&
      hasTrait(taken.op, "enters") &&
      entryOf(
        session,
        element,
        later,
        later.find((each) => commits.includes(each)),
      )
    const { proof, refusal } = commits.includes(taken)
      ? await commitOf(session, taken, outputs)
      : { proof: {}, refusal: undefined }
    const asks = learnQuestions(session.answers.questionsTo(taken.numbers), session.setting)
    return { commits: commits.includes(taken), proof: { ...entry, ...proof, ...(asks && { asks }) }, refusal }
  })
  const writes = commits.flatMap(({ numbers }) => ledger.writesOf(numbers))
  return { requests: session.requests.learn(ledger.exchanges, writes), ops: await Promise.all(lessons) }
}
