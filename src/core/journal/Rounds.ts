import type { EndedRound } from "../tool/Run.js"
import type { EntryOf } from "./Entry.js"

type Commit = EntryOf<"intent">

/** A round that has begun and not ended. */
export interface OpenRound {
  readonly start: EntryOf<"round.start">
  /** Its own, and not those of the rounds inside it. */
  commits: ReadonlyArray<Commit>
  /** Whether one of those has committed. */
  hasDoneRounds: boolean
}

/** The rounds of a step's loops. Those that have ended outlast the attempt that did them. */
export class Rounds {
  private readonly ended = new Map<string, EndedRound & { readonly attempt: number }>()
  /** The innermost last. */
  private open: ReadonlyArray<OpenRound> = []
  private found: { readonly attempt: number; readonly rounds: ReadonlyMap<string, EndedRound> } | undefined
  /** How many have committed and ended. */
  done = 0

  get hasBegun(): boolean {
    return this.ended.size > 0
  }

  /** The one that was cut off after it had begun a commit. */
  get inDoubt(): OpenRound | undefined {
    return this.open.findLast(({ commits }) => commits.length > 0)
  }

  /** What an attempt finds of those before it. With nothing committed, it starts afresh. */
  before(attempt: number): ReadonlyMap<string, EndedRound> {
    if (this.found?.attempt !== attempt) {
      const earlier = [...this.ended].filter(([, round]) => round.attempt < attempt)
      this.found = { attempt, rounds: new Map(earlier.some(([, { hasCommitted }]) => hasCommitted) ? earlier : []) }
    }
    return this.found.rounds
  }

  nextAttempt(): this {
    this.open = []
    return this
  }

  start(start: EntryOf<"round.start">): void {
    this.open = [...this.open, { start, commits: [], hasDoneRounds: false }]
  }

  noteCommit(commit: Commit): void {
    const round = this.open.at(-1)
    if (round) round.commits = [...round.commits, commit]
  }

  takeBack(commits: ReadonlySet<Commit>): void {
    for (const round of this.open) round.commits = round.commits.filter((commit) => !commits.has(commit))
  }

  /** Gives the commits that are thereby no longer in doubt. */
  end({ round: key, output, attempt }: EntryOf<"round.end">): ReadonlySet<Commit> {
    const index = this.open.findLastIndex(({ start }) => start.round === key)
    const [round, outer] = [this.open[index], this.open[index - 1]]
    if (!round) return new Set()
    const hasCommitted = round.commits.length > 0 || round.hasDoneRounds
    if (outer && hasCommitted) outer.hasDoneRounds = true
    if (round.commits.length > 0) this.done++
    this.ended.set(key, { output, hasCommitted, attempt })
    this.open = this.open.slice(0, index)
    return new Set(round.commits)
  }
}
