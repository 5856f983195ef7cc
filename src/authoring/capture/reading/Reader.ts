import * as Either from "effect/Either"
import { lastingPager } from "../../../browser/actions/Turn.js"
import { isGeneric, learnFace } from "../../../browser/outcome/Barrier.js"
import { learnSources } from "../../../browser/outcome/Sources.js"
import type { Session } from "../../../browser/Session.js"
import type { Proof } from "../../../core/domain/Proof.js"
import type { Target } from "../../../core/domain/Target.js"
import type {
  Background,
  Choice,
  Command,
  Meaning,
  Mode,
  Panel,
  Picked,
  RowsShown,
} from "../../../page/capture/Protocol.js"
import type { Whereabouts } from "../Move.js"
import { faultOfName, unused } from "../Names.js"
import type { Timeline } from "../Timeline.js"
import { type Column, nameFor, type Privacy, proposed, TYPES } from "./Column.js"
import { ListDraft } from "./ListDraft.js"

type ReadingMode = Exclude<Mode, Meaning>

const PROMPTS: Readonly<Record<ReadingMode, string>> = {
  value: "Click the value to read",
  row: "Click any row of the list",
  field: "Click a field to add it, or press Done",
  next: "Click what turns the page: Next, or a page's number",
}

interface Draft {
  readonly id: number
  readonly background: Background
  readonly where: Whereabouts
  column: Column
}

/** The toolbar's way to an `extract`: point, name, and for a list do so again. */
export class Reader {
  mode: ReadingMode | undefined
  private draft: Draft | undefined
  private list: ListDraft | undefined
  private complaint: string | undefined
  private drafts = 0

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
    private readonly scrub: (text: string) => string,
  ) {}

  private get privacy(): Privacy {
    return { scrub: this.scrub, values: this.session.setting.values }
  }

  private get taken(): ReadonlyArray<string> {
    return this.list?.takenNames ?? this.timeline.outputs
  }

  /** What a driver would learn by reading the same. */
  private proofOf({ provenance, face }: Background, target: Target = {}): Proof {
    const { session } = this
    return {
      ...(provenance && learnSources(session, provenance)),
      ...(isGeneric(target) && learnFace(face, session.setting.values)),
    }
  }

  private addValue(as: string, { column, background, where }: Draft): void {
    const { source, values } = column
    const { optional, ...field } = column.field
    const every = field.all ? source.every : undefined
    const value = Either.getOrNull(values[0] ?? Either.right(null))
    const on = every ? undefined : source.on
    const move = this.timeline.add(
      { op: "extract", operation: { as, ...field }, on, inRow: every?.inRow, value },
      where,
    )
    move.isOptional = optional
    move.proof = this.proofOf(background, field.target ?? on?.targets[0])
    move.face = learnFace(background.face, this.privacy.values)
  }

  private add(name: string, choice: Choice): void {
    const { draft, list } = this
    this.complaint = faultOfName(name, this.taken)
    if (!draft || this.complaint) return
    draft.column = draft.column.with(choice)
    if (!draft.column.isValid) return
    if (list) list.add(name, draft.column)
    else this.addValue(name, draft)
    this.draft = undefined
    this.mode = list && "field"
  }

  /** Under the name that was offered, and as it was offered if the person's choice cannot be read. */
  private keepDraft(): void {
    const { draft } = this
    if (!draft) return
    const { choice } = draft.column.isValid ? draft.column : proposed(draft.column.pointed, this.privacy)
    this.add(this.nameOf(draft), choice)
  }

  private addList(as: string): void {
    const { list, timeline } = this
    this.complaint = list?.fault ?? faultOfName(as, timeline.outputs)
    if (!list || this.complaint) return
    const { fields, next, where, proof, rows } = list
    // With no field, a row is read whole.
    const operation = { as, each: rows.each, fields: Object.keys(fields).length > 0 ? fields : { text: {} } }
    timeline.add({ op: "extract", operation, next, inRow: rows.inRow, value: [] }, where).proof = proof
    this.clear()
  }

  /** Adds the list, and begins what is to be done for each of its rows. */
  private repeat(name: string): void {
    const { list, timeline } = this
    if (!list || timeline.round) return
    this.keepDraft()
    if (this.mode === "next") this.complaint = "First click what turns the page, or Cancel"
    else if (Object.keys(list.fields).length === 0) this.complaint = "First click a field that tells the rows apart"
    else this.addList(name)
    if (!this.list) timeline.add({ op: "enterRow", list: list.asRowList(name) }, list.where)
  }

  /** Pages know a list from its first field on, since the first click in a row may come before they hear of the round. */
  get rows(): RowsShown | undefined {
    const { list } = this
    const shown = this.timeline.round?.list ?? (list && { each: list.rows.each, fields: list.fields })
    return shown && { each: shown.each, fields: shown.fields }
  }

  get isBusy(): boolean {
    return Boolean(this.mode ?? this.draft ?? this.list)
  }

  private clear(): void {
    this.mode = this.draft = this.list = undefined
  }

  /** Keeps what was pointed at and not yet added, and stops pointing. */
  complete(): void {
    this.keepDraft()
    this.list?.mend()
    if (this.list) this.addList(this.listName)
    this.clear()
    this.complaint = undefined
  }

  point(mode: ReadingMode): void {
    if (mode === "next") this.keepDraft()
    else this.complete()
    this.complaint = undefined
    this.mode = mode
  }

  private take(picked: Picked, where: Whereabouts): void {
    const { list, privacy } = this
    if (picked.kind === "pointed") {
      this.draft = { id: ++this.drafts, column: proposed(picked.pointed, privacy), background: picked, where }
      return
    }
    if (picked.kind === "rows") this.list = new ListDraft(picked, where, this.proofOf(picked, picked.each), privacy)
    else if (picked.on)
      list?.turnBy(
        { on: picked.on, document: where.document },
        lastingPager(picked.pager, privacy.values),
        picked.numbering,
      )
    else this.complaint = "That number leads to one page only. Click Next or its arrow, or Cancel"
    if (!this.complaint) this.mode = this.list && "field"
  }

  hear(message: Picked | Exclude<Command, { readonly kind: "point" }>, where: Whereabouts): void {
    const { draft, list } = this
    this.complaint = undefined
    switch (message.kind) {
      case "choose":
        if (draft) draft.column = draft.column.with(message.choice)
        break
      case "add":
        this.add(message.name, message.choice)
        break
      case "field":
        list?.change(message)
        break
      case "scrolls":
        list?.turnBy("scroll")
        this.mode = list && "field"
        break
      case "done":
        this.keepDraft()
        this.addList(message.name)
        break
      case "repeat":
        this.repeat(message.name)
        break
      case "cancel":
        if (list && (draft || this.mode === "next")) [this.draft, this.mode] = [undefined, "field"]
        else this.clear()
        break
      default:
        this.take(message, where)
    }
  }

  private nameOf({ column }: Draft): string {
    return unused(nameFor(column.pointed, this.privacy) ?? "value", this.taken)
  }

  private get listName(): string {
    return unused("items", this.timeline.outputs)
  }

  private get draftPanel(): Panel["draft"] {
    const { draft } = this
    if (!draft) return undefined
    const { column } = draft
    const { sources, row } = column.pointed
    return {
      id: draft.id,
      name: this.nameOf(draft),
      choice: column.choice,
      sources: sources.map(({ label, every }) => ({ label, matches: every?.cells[row]?.length })),
      previews: Object.fromEntries(TYPES.map((type) => [type, column.with({ type }).preview])),
    }
  }

  private get prompt(): string {
    const { list, mode, draft } = this
    if (draft) return "Name it, and say what it is"
    if (mode === "field" && list?.isProposal) return "Keep these fields, or click your own in any row"
    return mode ? PROMPTS[mode] : "Recording"
  }

  get panel(): Pick<Panel, "status" | "draft" | "list"> {
    return { status: this.complaint ?? this.prompt, draft: this.draftPanel, list: this.list?.panel(this.listName) }
  }
}
