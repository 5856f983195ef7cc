import { make } from "../Host.js"
import type { Mode, Panel, Preview } from "../Protocol.js"
import { button, entries, form, mainButton, offer, pointer, row, tell, tellLast, textField } from "./Parts.js"

/* A list that is being read: its fields or a preview of its rows, how it goes on, and its name. */

type List = NonNullable<Panel["list"]>

class FieldLine {
  private readonly box = make("input", { type: "checkbox" })
  private readonly name = textField("")
  private readonly type = make("select")
  private readonly sample = make("span")
  readonly element = row(this.box, this.name, this.type, this.sample)

  constructor({ id, name, type }: List["fields"][number], types: List["types"]) {
    offer(this.type, types)
    this.name.value = name
    this.type.value = type
    for (const control of [this.box, this.name, this.type]) {
      entries.set(control, () => {
        this.box.checked ||= control !== this.box
        tell({ kind: "field", id, name: this.name.value.trim(), type: this.type.value, isTaken: this.box.checked })
      })
    }
  }

  show({ name, isTaken, preview }: List["fields"][number], index: number): void {
    this.box.checked = isTaken
    this.box.ariaLabel = `Take ${name}`
    this.name.ariaLabel = `Field ${index + 1}`
    this.type.ariaLabel = `Read ${name} as`
    this.sample.className = preview.isValid ? "sample fill" : "sample fill invalid"
    this.sample.title = preview.text
  }
}

let shown: Panel | undefined
let lines = new Map<number, FieldLine>()

const summary = make("p", { className: "fill" })
const fields = make("div", { className: "fields", role: "group", ariaLabel: "Fields" })
const table = make("div", { className: "table", tabIndex: 0, role: "region", ariaLabel: "Rows" })
const body = make("div")
const toggle = button("Show the rows", () => {
  toggle.ariaPressed = `${toggle.ariaPressed !== "true"}`
  showBody()
})
const name = textField("List name")
const next = pointer("Point at Next", "next")
const scrolls = button("Scroll for more", () => tell({ kind: "scrolls" }))
const repeat = button("For each row…", () => tellLast({ kind: "repeat", name: name.value.trim() }))
const done = mainButton("Done", () => tellLast({ kind: "done", name: name.value.trim() }))

export const listForm = form(row(summary, toggle), body, row(name, done), row(next, scrolls, repeat))

const cellOf = ({ text, isValid }: Preview): HTMLElement =>
  make("td", { className: isValid ? "" : "invalid", title: text }, text)

const tableOf = ({ fields, rows }: List): HTMLElement => {
  const heads = fields.flatMap((field) => (field.isTaken ? make("th", {}, field.name) : []))
  const lines = rows.map((cells) => make("tr", {}, ...cells.map(cellOf)))
  return make("table", {}, make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}, ...lines))
}

/** While the person points at something else, the page needs the room. */
let isAside = false

const showBody = (): void => {
  const list = shown?.list
  const wanted = !list || isAside ? undefined : toggle.ariaPressed === "true" ? table : fields
  table.replaceChildren(...(list && wanted === table ? [tableOf(list)] : []))
  if (body.firstChild !== (wanted ?? null)) body.replaceChildren(...(wanted ? [wanted] : []))
  body.hidden = !wanted || list?.fields.length === 0
  toggle.hidden = body.hidden
}

export const showListForm = (panel: Panel, mode: Mode | undefined): void => {
  const { list, draft, round } = panel
  const isNew = list?.id !== shown?.list?.id
  shown = panel
  if (!list) return
  if (isNew) {
    name.value = list.name
    toggle.ariaPressed = "false"
  }
  const before = [...lines.keys()].join()
  lines = new Map(list.fields.map((field) => [field.id, lines.get(field.id) ?? new FieldLine(field, list.types)]))
  // A field that is being typed into would lose the focus.
  if ([...lines.keys()].join() !== before) fields.replaceChildren(...[...lines.values()].map(({ element }) => element))
  for (const [index, field] of list.fields.entries()) lines.get(field.id)?.show(field, index)
  summary.textContent = list.summary
  next.ariaPressed = `${mode === "next"}`
  repeat.hidden = round !== undefined
  isAside = draft !== undefined || mode === "next"
  showBody()
}
