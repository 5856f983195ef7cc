import * as Either from "effect/Either"
import { type Field, totalAmong } from "../../../../packages-std/browser/authoring.js"
import { mapValues } from "../../../core/domain/Json.js"
import type { Proof } from "../../../core/domain/Proof.js"
import { isPositional } from "../../../core/domain/Target.js"
import { plural } from "../../../core/domain/Text.js"
import type { FieldChoice, Numbering, Panel, Picked } from "../../../page/capture/Protocol.js"
import type { Reading, Whereabouts } from "../Move.js"
import { faultOfName, nameFrom, unused } from "../Names.js"
import type { RowList } from "../Round.js"
import { type Column, nameFor, type Privacy, proposed, TYPES } from "./Column.js"

const MOST_PREVIEWED = 1000

interface Entry {
  readonly id: number
  name: string
  column: Column
  isTaken: boolean
}

let ids = 0

const readsSame = (a: Column, b: Column): boolean => JSON.stringify(a.source.cells) === JSON.stringify(b.source.cells)

/** A list from the click on a row until it is added: the fields that were proposed, and those that were pointed at. */
export class ListDraft {
  next: Reading["next"]
  private readonly id = ++ids
  private entries: Array<Entry> = []
  /** The person has not yet had a say in the fields. */
  isProposal: boolean

  constructor(
    readonly rows: Picked & { readonly kind: "rows" },
    readonly where: Whereabouts,
    private learned: Proof,
    privacy: Privacy,
  ) {
    const columns = rows.proposals.map((pointed) => proposed(pointed, privacy))
    // Its place alone is the least that a field can be known by.
    const isFirm = ({ field: { target } }: Column): boolean => !target || !isPositional(target)
    const hasFirmText = columns.some((column) => isFirm(column) && column.field.type !== "url")
    for (const column of columns) {
      const name = unused((column.field.target && nameFor(column.pointed, privacy)) || "text", this.names)
      this.entries.push({ id: ++ids, name, column, isTaken: column.isValid && (isFirm(column) || !hasFirmText) })
    }
    this.isProposal = columns.length > 0
  }

  private get names(): ReadonlyArray<string> {
    return this.entries.map(({ name }) => name)
  }

  private get taken(): ReadonlyArray<Entry> {
    return this.entries.filter(({ isTaken }) => isTaken)
  }

  /** Those that a new field cannot have. */
  get takenNames(): ReadonlyArray<string> {
    return this.isProposal ? [] : this.taken.map(({ name }) => name)
  }

  /** A person who points at a field before they have touched the proposal is making their own. */
  add(name: string, column: Column): void {
    if (this.isProposal) for (const entry of this.entries) entry.isTaken = false
    this.isProposal = false
    const others = this.entries.filter(
      (entry) => !entry.isTaken && entry.name !== name && !readsSame(entry.column, column),
    )
    this.entries = [...this.taken, { id: ++ids, name, column, isTaken: true }, ...others]
  }

  change({ id, name, type, isTaken }: FieldChoice): void {
    const entry = this.entries.find((each) => each.id === id)
    if (entry) Object.assign(entry, { name, isTaken, column: entry.column.with({ type }) })
    this.isProposal = false
  }

  /** A pager's numbers tell which figure near the list is the count of all its rows, which a Run must then reach. */
  turnBy(next: Reading["next"], pager?: Proof["pager"], numbering?: Numbering): void {
    const { count } = this.rows
    const total =
      numbering && totalAmong(numbering.captions, (numbering.pages - 1) * count + 1, numbering.pages * count)
    this.next = next
    this.learned = { ...this.learned, pager, total }
  }

  /** Why it cannot be added as it is. */
  get fault(): string | undefined {
    const names = this.taken.map(({ name }) => name)
    const unread = this.taken.find(({ column }) => !column.isValid)
    const [misnamed] = names.flatMap((name, index) => faultOfName(name, names.slice(0, index)) ?? [])
    return misnamed ?? (unread && `${unread.name}: ${unread.column.preview.text}`)
  }

  /** For a list that is kept although the person has turned to something else. */
  mend(): void {
    const names: Array<string> = []
    for (const entry of this.taken) {
      if (faultOfName(entry.name, names)) entry.name = unused(nameFrom(entry.name) || "text", [...names, ...this.names])
      if (!entry.column.isValid) entry.column = entry.column.with({ type: "text" })
      names.push(entry.name)
    }
  }

  private get columns(): Readonly<Record<string, Column>> {
    return Object.fromEntries(this.taken.map(({ name, column }) => [name, column]))
  }

  get fields(): Readonly<Record<string, Field>> {
    return mapValues(this.columns, ({ field }) => field)
  }

  get proof(): Proof {
    const proofs = this.taken.flatMap(({ name, column: { source, field } }) =>
      !field.all && source.proof && Object.values(source.proof).some(Boolean) ? [[name, source.proof] as const] : [],
    )
    return { ...this.learned, fields: proofs.length > 0 ? Object.fromEntries(proofs) : undefined }
  }

  /** For going through its rows. */
  asRowList(name: string): RowList {
    const { columns, fields, next, where } = this
    const { each, count } = this.rows
    return {
      name,
      each,
      fields,
      next: typeof next === "object" ? next.on.targets[0] : undefined,
      where,
      readAt: Date.now(),
      rows: Array.from({ length: count }, (_, row) =>
        mapValues(columns, ({ source }) => source.cells[row]?.text ?? null),
      ),
      valuesOf: (cells) =>
        mapValues(columns, (column, field) =>
          column.field.all ? null : Either.getOrNull(column.parse(cells[field] ?? "")),
        ),
    }
  }

  panel(name: string): Panel["list"] {
    const { id, next, taken } = this
    const { count } = this.rows
    const paging = next && (next === "scroll" ? "scrolls for more" : "turns pages")
    const more = count > MOST_PREVIEWED && `the first ${MOST_PREVIEWED} are shown`
    return {
      id,
      name,
      summary: [plural(count, "row"), more, plural(taken.length, "field"), paging].filter(Boolean).join(" · "),
      types: TYPES,
      fields: this.entries.map(({ column, ...entry }) => ({
        ...entry,
        type: column.choice.type,
        preview: column.preview,
      })),
      rows: Array.from({ length: Math.min(count, MOST_PREVIEWED) }, (_, row) =>
        taken.map(({ column }) => column.previewAt(row)),
      ),
    }
  }
}
