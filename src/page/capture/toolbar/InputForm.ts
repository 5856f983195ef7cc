import type { Listed, Panel } from "../Protocol.js"
import { button, enter, form, mainButton, row, tell, textField } from "./Parts.js"

/* What the last op's value is: an input, and perhaps one that may be empty. */

let last: Listed | undefined
let shown: number | undefined

const isInput = button("This value is an input", () => {
  if (last) tell({ kind: "edit", change: "input", number: last.number, words: last.words })
})
const onlyIf = button("", () => tell({ kind: "onlyIf" }), { role: "switch" })

const offers = row()
export const offerForm = form(offers)

const name = textField("Input name")
export const namingForm = form(
  row(
    name,
    mainButton("Add", () => tell({ kind: "nameInput", name: name.value.trim() })),
  ),
)

export const showInputForms = (panel: Panel): void => {
  const { ops, place, condition, naming } = panel
  last = ops[place - 1]
  onlyIf.textContent = `Only if ${condition?.input} is not empty`
  onlyIf.ariaChecked = `${condition?.isSet}`
  const wanted = condition ? onlyIf : isInput
  if (offers.firstChild !== wanted) offers.replaceChildren(wanted)
  if (naming && naming.id !== shown) enter(name, naming.name)
  shown = naming?.id
}
