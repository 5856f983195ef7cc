import {
  type Node,
  namesIn,
  nodesOf,
  type Place,
  type RecordedOp,
  traitsOf,
} from "../../../packages-std/browser/authoring.js"

/** So many rounds are done in search of one that comes to the ops which the others passed by. */
const MOST_ROUNDS = 50

/** What is mended in one round is tried in another, so that it holds for more than its row. */
const ROUNDS_FOR_MENDED = 2

/** Which ops a repair has come to, and so how far each loop must go. */
export class Progress {
  private readonly nodes: ReadonlyArray<Node<RecordedOp>>
  private readonly visits = new Map<string, number>()
  private readonly rounds = new Map<string, number>()
  private readonly mended = new Set<string>()

  /** `failed` is where a Run stopped, until the repair has been there. */
  constructor(
    private readonly ops: ReadonlyArray<RecordedOp>,
    private failed: Place | undefined,
  ) {
    this.nodes = nodesOf(ops)
  }

  /** The ops that it has not come to. */
  get unvisited(): ReadonlyArray<string> {
    return this.nodes.flatMap(({ number }) => (this.visits.has(number) ? [] : number))
  }

  get hasBeenAtFailure(): boolean {
    return this.failed === undefined
  }

  /** Whether going on past this op could lead to one that has yet to be checked. */
  goesPast(number: string): boolean {
    const at = this.nodes.findIndex((node) => node.number === number)
    const own = this.nodes[at]
    const mayFollow = ({ path, loops }: Node<RecordedOp>, index: number): boolean => {
      const fork = path.findIndex((key, depth) => key !== own?.path[depth])
      return loops.some((loop) => own?.loops.includes(loop)) || (index > at && path[fork - 1] !== "cases")
    }
    return this.nodes.some((node, index) => !this.visits.has(node.number) && mayFollow(node, index))
  }

  visit(number: string, { round }: Place): void {
    this.visits.set(number, (this.visits.get(number) ?? 0) + 1)
    this.rounds.delete(number)
    if (this.failed?.nested === number && this.failed.round === round) this.failed = undefined
  }

  noteMended(number: string): void {
    this.mended.add(number)
  }

  /** Asked before each round. */
  goesOn(loop: string): boolean {
    const done = this.rounds.get(loop) ?? 0
    this.rounds.set(loop, done + 1)
    const isInside = (number: string): boolean => number.startsWith(`${loop}.`)
    if (this.isBuiltOn(loop) || (this.failed?.round !== undefined && isInside(this.failed.nested ?? ""))) return true
    const lacksRounds = ({ number }: Node<RecordedOp>): boolean =>
      isInside(number) && (this.visits.get(number) ?? 0) < (this.mended.has(number) ? ROUNDS_FOR_MENDED : 1)
    return done < MOST_ROUNDS && this.nodes.some(lacksRounds)
  }

  /** Whether a later op may need all its rounds: for what they read, or for what a `forEach` leaves on the page. */
  private isBuiltOn(loop: string): boolean {
    const operation = this.nodes.find(({ number }) => number === loop)?.operation
    if (!operation) return false
    if (traitsOf(operation).repeats === "item") return !`${this.nodes.at(-1)?.number}.`.startsWith(`${loop}.`)
    return "as" in operation && namesIn(this.ops).some((name) => name === "output" || name === `output.${operation.as}`)
  }
}
