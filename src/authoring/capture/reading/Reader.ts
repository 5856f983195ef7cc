import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Field, Name, toValue } from "../../../packages-std/browser/authoring.js"
import { lastingPager } from "../../browser/actions/Turn.js"
import { isGeneric, learnFace } from "../../browser/outcome/Barrier.js"
import { learnSources } from "../../browser/outcome/Sources.js"
import type { Session } from "../../browser/Session.js"
import { messageOf } from "../../core/domain/Diagnostic.js"
import { isRecord, type Json, mapValues } from "../../core/domain/Json.js"
import type { Proof } from "../../core/domain/Proof.js"
import type { Target } from "../../core/domain/Target.js"
import { clip, plural } from "../../core/domain/Text.js"
import type {
  Background,
  Cells,
  Command,
  InRow,
  Mode,
  Panel,
  Picked,
  Pointed,
  RowsShown,
  Source,
} from "../../page/capture/Protocol.js"
import type { Reading, Whereabouts } from "./Move.js"
import { nameFrom, unused } from "./Names.js"
import type { Timeline } from "./Timeline.js"

type ValueType = NonNullable<Field["type"]>

const TYPES: ReadonlyArray<ValueType> = ["text", "number", "money", "date", "url", "raw"]

const PROMPTS: Readonly<Record<Mode, string>> = {
  value: "Click the value to read",
  row: "Click any row of the list",
  field: "Click each field to read, in any row",
  next: "Click what turns the page",
}

interface List {
  readonly each: Target
  readonly count: number
  readonly inRow: InRow | undefined
  readonly where: Whereabouts
  readonly fields: Record<string, Field>
  /** What was pointed at for each field. */
  readonly columns: Record<string, { readonly pointed: Pointed; readonly type: ValueType }>
  next?: Reading["next"]
  proof: Proof
}

const sourceOf = ({ text, link }: Pointed, type: ValueType): Source => (type === "url" && link) || text

const fieldOf = ({ link }: Pointed, type: ValueType): Field => ({
  type: type === "text" ? undefined : type,
  attribute: type === "url" && link ? "href" : undefined,
})

/** As a Run will parse it, or why it cannot. */
const parse = (pointed: Pointed, type: ValueType, scrub: (text: string) => string): Either.Either<Json, string> => {
  const cell = type === "money" || type === "number" ? pointed.figure : sourceOf(pointed, type).cell
  return Either.try({ try: () => toValue(scrub(cell), fieldOf(pointed, type), pointed, "It"), catch: messageOf })
}

const showValue = (value: Json): string =>
  isRecord(value) ? `${value.amount} ${value.currency ?? ""}`.trim() : clip(JSON.stringify(value), 200)

/** The toolbar's way to an `extract`: point, name, and for a list do so again. */
export class Reader {
  mode: Mode | undefined
  private draft: { readonly id: number; readonly pointed: Pointed; readonly where: Whereabouts } | undefined
  private list: List | undefined
  private complaint: string | undefined
  private drafts = 0

  constructor(
    private readonly session: Session,
    private readonly timeline: Timeline,
    private readonly scrub: (text: string) => string,
  ) {}

  private get taken(): ReadonlyArray<string> {
    return this.list ? Object.keys(this.list.fields) : this.timeline.outputs
  }

  private accepts(name: string, taken: ReadonlyArray<string>): boolean {
    if (!Schema.is(Name)(name)) this.complaint = "A name has letters, digits, - and _, and starts with a letter"
    else if (taken.includes(name)) this.complaint = `The name "${name}" is taken`
    return this.complaint === undefined
  }

  /** What a driver would learn by reading the same. */
  private proofOf({ provenance, face }: Background, target: Target = {}): Proof {
    const { session } = this
    return {
      ...(provenance && learnSources(session, provenance)),
      ...(isGeneric(target) && learnFace(face, session.setting.values)),
    }
  }

  private add(name: string, wanted: string): void {
    const type = TYPES.find((each) => each === wanted)
    if (!this.draft || !type || !this.accepts(name, this.taken)) return
    const { pointed, where } = this.draft
    const value = parse(pointed, type, this.scrub)
    if (Either.isLeft(value)) return
    const { on, target, optional, proof } = sourceOf(pointed, type)
    const field = fieldOf(pointed, type)
    const { list } = this
    if (list) list.fields[name] = { target, ...field, optional }
    else
      this.timeline.add({ op: "extract", operation: { as: name, ...field }, on, value: value.right }, where).proof =
        this.proofOf(pointed, on?.targets[0])
    if (list) list.columns[name] = { pointed, type }
    if (list && proof && Object.values(proof).some(Boolean))
      list.proof = { ...list.proof, fields: { ...list.proof.fields, [name]: proof } }
    this.draft = undefined
    this.mode = this.list && "field"
  }

  private addList(as: string): void {
    if (!this.list || !this.accepts(as, this.timeline.outputs)) return
    const { each, fields, next, where, proof, inRow } = this.list
    // With no field, a row is read whole.
    const operation = { as, each, fields: Object.keys(fields).length > 0 ? fields : { text: {} } }
    this.timeline.add({ op: "extract", operation, next, inRow, value: [] }, where).proof = proof
    this.clear()
  }

  /** Adds the list, and begins what is to be done for each of its rows. */
  private repeat(name: string): void {
    const { list, timeline } = this
    const { draft } = this.panel
    if (!list || timeline.round) return
    if (draft) this.add(draft.name, draft.type)
    const { each, fields, columns, count, next, where } = list
    if (this.mode === "next") this.complaint = "First click what turns the page, or Cancel"
    else if (Object.keys(fields).length === 0) this.complaint = "First click a field that tells the rows apart"
    else this.addList(name)
    if (this.list) return
    const rows = Array.from({ length: count }, (_, index) =>
      mapValues(columns, ({ pointed, type }) => sourceOf(pointed, type).cells?.[index] ?? null),
    )
    const valuesOf = (cells: Cells): Record<string, Json> =>
      mapValues(columns, ({ pointed, type }, field) => {
        const cell = cells[field] ?? ""
        return Either.getOrNull(
          parse({ ...pointed, figure: cell, text: { cell }, link: pointed.link && { cell } }, type, (text) => text),
        )
      })
    const turn = typeof next === "object" ? next.on.targets[0] : undefined
    timeline.add(
      { op: "enterRow", list: { name, each, fields, next: turn, where, readAt: Date.now(), rows, valuesOf } },
      where,
    )
  }

  /** Pages know a list from its first field on, since the first click in a row may come before they hear of the round. */
  get rows(): RowsShown | undefined {
    const list = this.timeline.round?.list ?? this.list
    return list && { each: list.each, fields: list.fields }
  }

  get isBusy(): boolean {
    return Boolean(this.mode ?? this.draft ?? this.list)
  }

  private clear(): void {
    this.mode = this.draft = this.list = undefined
  }

  /** Keeps what was pointed at and not yet added, under the names that were offered. */
  complete(listName?: string): void {
    const { draft, list } = this.panel
    this.complaint = undefined
    if (draft) this.add(draft.name, draft.type)
    if (list) this.addList(listName ?? list.name)
  }

  hear(message: Picked | Command, where: Whereabouts): void {
    this.complaint = undefined
    if (message.kind === "add") this.add(message.name, message.type)
    else if (message.kind === "done") this.complete(message.name)
    else if (message.kind === "repeat") this.repeat(message.name)
    else if (message.kind === "pointed") this.draft = { id: ++this.drafts, pointed: message.pointed, where }
    else if (message.kind === "cancel") {
      if (this.list && (this.draft || this.mode === "next")) [this.draft, this.mode] = [undefined, "field"]
      else this.clear()
    } else if (message.kind === "point") {
      if (message.mode !== "next") this.complete()
      this.mode = message.mode
    } else if (message.kind === "next" && !message.on) {
      this.complaint = "That number leads to one page only. Click Next or its arrow, or Cancel"
    } else {
      if (message.kind === "rows")
        this.list = {
          each: message.each,
          count: message.count,
          inRow: message.inRow,
          where,
          fields: {},
          columns: {},
          proof: this.proofOf(message, message.each),
        }
      else if (this.list && message.kind === "next" && message.on) {
        this.list.next = { on: message.on, document: where.document }
        this.list.proof = { ...this.list.proof, pager: lastingPager(message.pager, this.session.setting.values) }
      } else if (this.list) this.list.next = "scroll"
      this.mode = this.list && "field"
    }
  }

  private get draftPanel(): Panel["draft"] {
    if (!this.draft) return undefined
    const { id, pointed } = this.draft
    const previews = Object.fromEntries(
      TYPES.map((type) => [
        type,
        Either.match(parse(pointed, type, this.scrub), {
          onLeft: (text) => ({ text, isValid: false }),
          onRight: (value) => ({ text: showValue(value), isValid: true }),
        }),
      ]),
    )
    const type = /^\W*\p{Sc}|\p{Sc}\W*$/u.test(pointed.figure) && previews.money?.isValid ? "money" : "text"
    const isClean = this.scrub(pointed.caption) === pointed.caption
    return { id, name: unused((isClean && nameFrom(pointed.caption)) || "value", this.taken), type, previews }
  }

  get panel(): Pick<Panel, "status" | "draft" | "list"> {
    const { list, mode, draft } = this
    const paging = list?.next && (list.next === "scroll" ? "scrolls for more" : "turns pages")
    const parts = list && [plural(list.count, "row"), Object.keys(list.fields).join(", "), paging]
    return {
      status: this.complaint ?? (draft ? "Name it, and say what it is" : mode ? PROMPTS[mode] : "Recording"),
      draft: this.draftPanel,
      list: parts && { name: unused("items", this.timeline.outputs), summary: parts.filter(Boolean).join(" · ") },
    }
  }
}
