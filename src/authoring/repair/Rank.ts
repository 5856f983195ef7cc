import type { Candidate, Standing } from "../../page/repair/Protocol.js"
import { scoreOf, signsOf } from "./Likeness.js"
import { vetoesOf } from "./Vetoes.js"
import { isField, isPassword, isRead, type Wanted } from "./Wanted.js"

/* Ranking: a pure function of the old evidence and of what the page has now. */

const CLEAR_SCORE = 0.6
const CLEAR_MARGIN = 0.2
const LEAST_SHOWN = 0.1
const MOST_SHOWN = 5
/** What is left of a score after a firm veto, and after any other. */
const AFTER_FIRM = 0.35
const AFTER_DOUBT = 0.7

export interface Proposal {
  readonly candidate: Candidate
  /** From 0 to 1. */
  readonly score: number
  readonly reasons: ReadonlyArray<string>
  readonly vetoes: ReadonlyArray<string>
}

export interface Ranking {
  /** Best first. */
  readonly proposals: ReadonlyArray<Proposal>
  /** The first has a high score, a margin over all others, and no veto. */
  readonly isClear: boolean
  /** Otherwise, why not. */
  readonly obstacle?: string | undefined
}

/** Those that the op could mean for their kind alone: free fields, sums of money, dates. */
const isOfKind = (wanted: Wanted, candidate: Candidate): boolean => {
  if (candidate.isTaken) return false
  if (isField(wanted)) return isPassword(candidate) === isPassword(wanted)
  const isMoney = wanted.type === "money" && /\p{Sc}|\b[A-Z]{3}\b/u.test(`${candidate.cell}`)
  return isRead(wanted) && (wanted.type === "date" || isMoney)
}

const obstacleTo = ({ status, matches }: Standing, [first, ...others]: ReadonlyArray<Proposal>): string | undefined => {
  if (!first) return "nothing on the page is like it"
  if (status === "disputed") return "the recorded locators disagree"
  const [veto] = first.vetoes
  if (veto) return `the nearest is in doubt, because ${veto}`
  if (status === "drifted" && matches.includes(first.candidate.id)) return undefined
  if (first.score < CLEAR_SCORE) return "nothing is enough like it"
  const isRival = ({ score, vetoes, candidate }: Proposal): boolean =>
    vetoes.length > 0
      ? first.score - score < CLEAR_MARGIN / 2
      : first.score - score < CLEAR_MARGIN || matches.includes(candidate.id)
  return others.some(isRival) ? "several are about as likely" : undefined
}

export const rank = (wanted: Wanted, candidates: ReadonlyArray<Candidate>, standing: Standing): Ranking => {
  const ofKind = new Set(candidates.filter((each) => isOfKind(wanted, each)).map(({ identity }) => identity))
  const propose = (candidate: Candidate): Proposal => {
    const isOnly = ofKind.size === 1 && ofKind.has(candidate.identity)
    // A Run takes this one already, so only proof that it is another thing counts against it.
    const isInUse = standing.status === "drifted" && standing.matches.includes(candidate.id)
    const signs = [
      ...signsOf(wanted, candidate, isOnly).toSorted((a, b) => b.weight - a.weight),
      ...(isInUse ? [{ weight: 1, reason: "Runs find it by their other locators" }] : []),
    ]
    const vetoes = vetoesOf(wanted, candidate, isOnly).filter(({ isFirm }) => isFirm || !isInUse)
    const left = Math.min(1, ...vetoes.map(({ isFirm }) => (isFirm ? AFTER_FIRM : AFTER_DOUBT)))
    return {
      candidate,
      score: scoreOf(signs) * left,
      reasons: signs.flatMap(({ reason }) => reason || []),
      vetoes: vetoes.map(({ reason }) => reason),
    }
  }
  const ranked = candidates
    .map(propose)
    .filter(({ score }) => score > LEAST_SHOWN)
    .sort((a, b) => b.score - a.score)
  const seen = new Set<Candidate["identity"]>()
  const proposals = ranked.filter(({ candidate: { identity } }) => !seen.has(identity) && seen.add(identity))
  const obstacle = obstacleTo(standing, proposals)
  return { proposals: proposals.slice(0, MOST_SHOWN), isClear: obstacle === undefined, obstacle }
}
