import { make } from "../Host.js"
import type { Panel } from "../Protocol.js"
import { button, entries, form, mainButton, offer, row, tell } from "./Parts.js"

/* One row of a list is being shown. */

const title = make("p", { className: "fill" })
const note = make("p", { className: "note" })
const key = make("select", { ariaLabel: "Key" })
const keyLabel = make("label", {}, "Tell the rows apart by", key)
const cancel = button("Cancel", () => tell({ kind: "cancelRow" }))
export const finishRow = mainButton("Row finished", () => tell({ kind: "finishRow" }))
entries.set(key, () => tell({ kind: "key", name: key.value }))

export const roundForm = form(note, keyLabel, row(title, cancel, finishRow))

export const showRoundForm = ({ round }: Panel): void => {
  if (!round) return
  title.textContent = `For each row of ${round.name}`
  note.textContent = round.note ?? ""
  note.hidden = !round.note
  keyLabel.hidden = round.key === undefined
  offer(key, round.keys)
  key.value = round.key ?? ""
}
