import { make } from "../Host.js"
import type { Choice, Panel } from "../Protocol.js"
import { enter, entries, form, mainButton, offer, row, tell, tellLast, textField, tick } from "./Parts.js"

/* A value or a field that was pointed at: its name, and how it is read. */

let shown: Panel | undefined

const name = textField("Name")
const type = make("select", { ariaLabel: "Type" })
const source = make("select", { ariaLabel: "What to read" })
const part = textField("Only this part", "Only this part of it")
const optional = tick("May be missing")
const every = tick("Every match")
const preview = make("output", { ariaLabel: "Preview" })

const choice = (): Choice => ({
  source: source.selectedIndex,
  type: type.value,
  part: part.value.trim(),
  isOptional: optional.box.checked,
  isAll: every.box.checked && !every.label.hidden,
})

const add = mainButton("Add", () =>
  (shown?.list ? tell : tellLast)({ kind: "add", name: name.value.trim(), choice: choice() }),
)

export const valueForm = form(preview, row(name, type, add), row(source, part), row(optional.label, every.label))

const refresh = (): void => {
  const { previews = {}, sources = [] } = shown?.draft ?? {}
  const { text = "", isValid = false } = previews[type.value] ?? {}
  const { matches } = sources[source.selectedIndex] ?? {}
  preview.value = text
  preview.className = isValid ? "" : "invalid"
  add.disabled = !isValid
  every.label.hidden = matches === undefined
  every.words.textContent = `Every match (${matches})`
}

for (const control of [type, source, part, optional.box, every.box]) {
  entries.set(control, () => {
    refresh()
    tell({ kind: "choose", choice: choice() })
  })
}

export const showValueForm = (panel: Panel): void => {
  const { draft } = panel
  const isNew = draft?.id !== shown?.draft?.id
  shown = panel
  if (draft && isNew) {
    offer(type, Object.keys(draft.previews))
    offer(
      source,
      draft.sources.map(({ label }) => label),
    )
    type.value = draft.choice.type
    source.selectedIndex = draft.choice.source
    part.value = draft.choice.part
    optional.box.checked = draft.choice.isOptional
    every.box.checked = draft.choice.isAll
    enter(name, draft.name)
  }
  refresh()
}
