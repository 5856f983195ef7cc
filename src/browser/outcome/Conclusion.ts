import type { Learned, Lesson, Taken } from "../../core/capability/Browser.js"
import { hasTrait } from "../../core/capability/Traits.js"
import type { Confirmation } from "../../core/domain/Proof.js"
import type { Holding } from "../../page/Protocol.js"
import type { Session } from "../Session.js"
import { commitFailure, endingOf } from "./Commit.js"
import { type Exchange, isDiverted, isOver } from "./Exchange.js"
import { learnQuestions } from "./Questions.js"
import { learnSigns, type Setting } from "./Signs.js"
import { isError, judge } from "./Verdict.js"

/* What a whole recording has taught, by hand or from ops. Only at its end is it known what each action led to. */

const settingOf = ({ setting }: Session, { values = setting.values }: Taken): Setting => ({ ...setting, values })

const holdingsAt = ({ answers }: Session, { numbers }: Taken): ReadonlyArray<Holding> => {
  const own = numbers.flatMap((number) => answers.holdingsAt(number))
  // A person's Enter is heard of here a moment before it gets its number.
  return own.length > 0 || numbers.length === 0 ? own : answers.holdingsAt(Math.min(...numbers) - 1)
}

/** What became of the value that an op entered, by the next op and by the next commit. */
const entryOf = (
  session: Session,
  { op, element }: Taken,
  later: ReadonlyArray<Taken>,
  commits: ReadonlyArray<Taken>,
): Lesson["proof"] => {
  if (!element || !hasTrait(op, "enters")) return {}
  const commit = later.find((each) => commits.includes(each))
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
  const setting = settingOf(session, taken)
  const ending = await endingOf(session, numbers)
  const { writes, answer } = ending
  // The page that it led to has sent something by itself, which says nothing of how this op ends.
  if (writes.length === 0 && !commit) return { proof: {} }
  const verdict = judge(
    { ...ending, answer: { ...answer, hasExpected: true } },
    { confirmation: undefined, expect: hasExpect ? "" : undefined, allowStatus, trustsWords: true },
    setting,
  )
  if (verdict.is !== "confirmed") return { proof: {}, refusal: commitFailure(session, verdict, ending).toJSON() }
  const signs =
    hasExpect || writes.some((write) => isError(write) || !isOver(write))
      ? { shows: [] }
      : learnSigns(answer, setting, { outputs, isEntry: hasTrait(op, "enters") })
  const confirmation: Confirmation = {
    writes: [...new Set(writes.map(({ key }) => key))].sort(),
    ...signs,
    isDiverted: writes.some(isDiverted) || undefined,
    isAnswered: writes.some(({ isAnswered }) => isAnswered) || undefined,
  }
  return { proof: { confirmation } }
}

/** What only an op that was undone has sent must not pass for a request that changes nothing. */
const undoneWrites = ({ ledger }: Session, ops: ReadonlyArray<Taken>): ReadonlyArray<Exchange> => {
  const taken = new Set(ops.flatMap(({ numbers }) => numbers))
  const keys = new Set(ledger.after([...taken]).map(({ key }) => key))
  return ledger.commits.flatMap((action) =>
    taken.has(action) ? [] : ledger.writesOf([action]).filter(({ key }) => !keys.has(key)),
  )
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
    const entry = entryOf(session, taken, later, commits)
    const isCommit = commits.includes(taken)
    const { proof, refusal } = isCommit ? await commitOf(session, taken, outputs) : { proof: {} }
    const asks = learnQuestions(session.answers.questionsTo(taken.numbers), settingOf(session, taken))
    return { commits: isCommit, proof: { ...entry, ...proof, ...(asks && { asks }) }, refusal }
  })
  const writes = [...commits.flatMap(({ numbers }) => ledger.writesOf(numbers)), ...undoneWrites(session, ops)]
  return { requests: session.requests.learn(ledger.exchanges, writes), ops: await Promise.all(lessons) }
}
