import type { Session } from "../../browser/Session.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse } from "../../core/domain/Text.js"
import type { Mark, Meaning, Panel, Sign } from "../../page/capture/Protocol.js"
import { isOneOf, isStart, type Marking, type Move, type Whereabouts } from "./Move.js"
import { wholeWords } from "./RowWording.js"
import type { Timeline } from "./Timeline.js"
import type { Transcript } from "./Transcript.js"

const PROMPTS: Readonly<Record<Meaning, readonly [string, string]>> = {
  expect: ["Click the text that says that it has worked", "A Run goes on only if it sees these words"],
  failIf: ["Click the message that is to fail a Run", "A Run fails if it sees these words"],
  empty: ["Click the text that says that there are no rows", "The list is empty if a Run sees these words"],
}

/** A quotation, or a word with a figure in it. A zero is what "0 results" means. */
const CHANGING = /“.*?”|„.*?“|«.*?»|".*?"|(?<!\S)(?!0(?!\S))\S*\d\S*/u

/** The longest stretch of a message that will be the same in another Run. */
export const lastingWords = (text: string, values: ReadonlyArray<string>): string => {
  const stretches = text
    .split(wholeWords(values.map(collapse).filter(Boolean)))
    .flatMap((stretch) => stretch.split(CHANGING))
  if (stretches.length === 1) return text
  const [longest = ""] = stretches
    .map((stretch) => stretch.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}.!]+$/gu, ""))
    .toSorted((a, b) => b.length - a.length)
  return longest
}

const isList = ({ intent, round }: Move): boolean =>
  !round && intent.op === "extract" && Boolean(intent.operation.each ?? intent.operation.all)

/** The toolbar's way to `expect`, `failIf` and `empty`: point at a text, and say which of its words count. */
export class Marker {
  mode: Meaning | undefined
  private draft: { readonly id: number; readonly sign: Sign; readonly where: Whereabouts } | undefined
  private complaint: string | undefined
  private drafts = 0

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
    private readonly transcript: () => Transcript,
  ) {}

  point(mode: Meaning | undefined): void {
    this.mode = mode
    this.draft = this.complaint = undefined
  }

  /** To bring a failure or an empty list about, a person does what no Run is to do. */
  private get detour(): ReadonlyArray<Move> {
    const { tidied, isCommit } = this.timeline
    const isAction = (move: Move): boolean => move.numbers.length > 0 && !isStart(move) && !isOneOf(move, "leaveRow")
    if (this.mode === "failIf")
      return tidied
        .filter((move) => !isOneOf(move, "mark"))
        .slice(-1)
        .filter(isAction)
    if (this.mode !== "empty") return []
    const isResult = (move: Move): boolean =>
      isStart(move) || isOneOf(move, "extract", "mark", "leaveRow") || isCommit(move) || move.file !== undefined
    // A search may well be sent by POST.
    const start = tidied.findLastIndex(
      (move, index) => isResult(move) && !(index === tidied.length - 1 && isAction(move)),
    )
    return tidied.slice(start + 1)
  }

  private targetOf({ text, tag, box }: Sign, words: string): Target | string {
    if (words === "") return box ?? "Nothing tells this message from other text but its words. Keep some"
    if (this.transcript().wording.scrubber.text(words) !== words) return "Those words hold a secret. Leave it out"
    if (words === text) return { text }
    if (!text.includes(words)) return "The text does not have those words. Keep a part of it, as it is written"
    // "10 results" holds "0 results" too.
    const [figure] = /^\d+ /.exec(words) ?? []
    const xpath = `//${tag}[contains(concat(" ", normalize-space()), " ${figure}")]`
    return { ...(figure ? { xpath } : (box ?? { css: tag })), hasText: words }
  }

  private showedBefore(words: string): boolean {
    const { latest, isCommit } = this.timeline
    if (!latest || !isCommit(latest) || words === "") return false
    const { before, appeared } = this.session.answers.to(latest.numbers)
    return [...before].some((text) => text.includes(words)) && !appeared.some(({ text }) => text.includes(words))
  }

  private mark({ words: typed, dropsDetour, isRejection }: Mark): void {
    const { draft, mode: meaning, timeline, detour } = this
    if (!draft || !meaning) return
    const words = collapse(typed)
    const target = this.targetOf(draft.sign, words)
    if (typeof target === "string") {
      this.complaint = target
      return
    }
    const marking: Marking = { op: "mark", meaning, target, isRejection, isOld: this.showedBefore(words) }
    const [[cause], { list, empties }] = [detour, timeline.kept]
    if (meaning === "failIf" && cause) timeline.addBefore(cause, marking, draft.where)
    else if (meaning === "empty" && list && !timeline.tidied.some(isList))
      empties.set(list, this.transcript().targetOf(marking, draft.where))
    else timeline.add(marking, draft.where)
    if (dropsDetour) timeline.remove(detour)
    this.point(undefined)
  }

  hear(message: Sign | Mark, where: Whereabouts): void {
    this.complaint = undefined
    if (message.kind === "mark") this.mark(message)
    else if (this.mode) this.draft = { id: ++this.drafts, sign: message, where }
  }

  private get signPanel(): Panel["sign"] {
    const { draft, detour, mode, timeline } = this
    if (!draft) return undefined
    const { origins, wording } = this.transcript()
    const [first, ...more] = [...origins].flatMap(([number, { moves }]) =>
      detour.some(({ at, intent }) => moves[0]?.at === at && moves[0].intent.op === intent.op) ? number : [],
    )
    const ops = more.length > 0 ? `ops ${first} to ${more.at(-1)}` : `op ${first}`
    // A commit that has emptied a list, and the ops before a kept list, may be meant to stay.
    const isLikely = mode === "failIf" || (timeline.tidied.some(isList) && !detour.some(timeline.isCommit))
    return {
      id: draft.id,
      words: lastingWords(wording.scrubber.text(draft.sign.text), this.session.setting.values),
      detour: first === undefined ? undefined : { ops, isLikely },
      mayReject: mode === "failIf" && detour.some(timeline.isCommit),
    }
  }

  get panel(): Pick<Panel, "meanings" | "sign"> & Partial<Pick<Panel, "status">> {
    const { mode, draft, timeline } = this
    const hasList = !timeline.round && (timeline.kept.list !== undefined || timeline.tidied.some(isList))
    return {
      meanings: hasList ? ["expect", "failIf", "empty"] : ["expect", "failIf"],
      sign: this.signPanel,
      ...(mode && { status: this.complaint ?? PROMPTS[mode][draft ? 1 : 0] }),
    }
  }
}
