import type { Session } from "../../browser/Session.js"
import type { Target } from "../../core/domain/Target.js"
import { collapse } from "../../core/domain/Text.js"
import type { Mark, Meaning, Panel, Sign } from "../../page/capture/Protocol.js"
import { lastingWords, messageWith, stretchesOf } from "./Messages.js"
import { isOneOf, isStart, type Marking, type Move, type Whereabouts } from "./Move.js"
import type { Timeline } from "./Timeline.js"
import type { Transcript } from "./Transcript.js"

const PROMPTS: Readonly<Record<Meaning, readonly [string, string]>> = {
  expect: ["Click the text that says that it has worked", "A Run goes on only if it sees these words"],
  failIf: ["Click the message that is to fail a Run", "A Run fails if it sees these words"],
  empty: ["Click the text that says that there are no rows", "The list is empty if a Run sees these words"],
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

  private targetOf(sign: Sign, words: string): Target | string {
    const { text, box } = sign
    const stretches = stretchesOf(words)
    if (stretches.length === 0) return box ?? "Nothing tells this message from other text but its words. Keep some"
    if (this.transcript().wording.scrubber.text(words) !== words) return "Those words hold a secret. Leave it out"
    if (words === text) return { text }
    return stretches.every((stretch) => text.includes(stretch))
      ? messageWith(sign, stretches)
      : "The text does not have those words. Keep a part of it, as it is written"
  }

  private showedBefore(words: string): boolean {
    const { latest, isCommit } = this.timeline
    const stretches = stretchesOf(words)
    if (!latest || !isCommit(latest) || stretches.length === 0) return false
    const { before, appeared } = this.session.answers.to(latest.numbers)
    const areIn = (texts: ReadonlyArray<string>): boolean =>
      stretches.every((stretch) => texts.some((text) => text.includes(stretch)))
    return areIn([...before]) && !areIn(appeared.map(({ text }) => text))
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
