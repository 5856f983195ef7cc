import type { Meaning, Mode, Panel } from "../Protocol.js"
import { enter, form, mainButton, pointer, row, tellLast, textField, tick } from "./Parts.js"

/* Giving a text on the page a meaning. */

const LABELS: ReadonlyArray<readonly [Meaning, string]> = [
  ["expect", "Expect this"],
  ["failIf", "Fail if this"],
  ["empty", "This means no rows"],
]

const pointers = LABELS.map(([meaning, label]) => ({ meaning, element: pointer(label, meaning) }))

export const meaningForm = form(row(...pointers.map(({ element }) => element)))

const words = textField("Words", "Any words, in a message of this kind")
const detour = tick("")
const rejection = tick("It means that the site has saved nothing")
const add = mainButton("Add", () =>
  tellLast({
    kind: "mark",
    words: words.value,
    dropsDetour: detour.box.checked,
    isRejection: rejection.box.checked,
  }),
)

export const signForm = form(row(words, add), detour.label, rejection.label)

let shown: number | undefined

export const showSignForms = ({ meanings = [], sign }: Panel, mode: Mode | undefined): void => {
  for (const { meaning, element } of pointers) {
    element.disabled = !meanings.includes(meaning)
    element.title = element.disabled ? "Read a list first" : ""
    element.ariaPressed = `${mode === meaning}`
  }
  if (!sign || sign.id === shown) return
  shown = sign.id
  detour.label.hidden = !sign.detour
  detour.words.textContent = `Delete ${sign.detour?.ops}, which only led here`
  detour.box.checked = sign.detour?.isLikely === true
  rejection.label.hidden = !sign.mayReject
  rejection.box.checked = false
  enter(words, sign.words)
}
