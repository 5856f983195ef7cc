import { make } from "../Host.js"
import type { Edit, Listed, Panel } from "../Protocol.js"
import { button, tell } from "./Parts.js"

/* The ops: the latest few, which let clicks through, or all of them, each with what can be done to it. */

const FEW = 4

export const ops = make("ol", { ariaLabel: "Ops" })

let isOpen = false
/** The number of the op whose options show. */
let unfolded: string | undefined
let shown: Panel | undefined
let drawn = ""

const editor = ({ number, words }: Listed, change: Edit["change"]): (() => void) => {
  return () => tell({ kind: "edit", change, number, words })
}

const named = (name: string): Partial<HTMLButtonElement> => ({ ariaLabel: name, title: name })

const buttonsOf = (op: Listed): ReadonlyArray<HTMLElement> => {
  const { number, isDoubted, options } = op
  const unfold = (): void => {
    unfolded = unfolded === number ? undefined : number
    draw()
  }
  const more = button("⋯", unfold, { ...named(`Options of op ${number}`), ariaExpanded: `${unfolded === number}` })
  const remove = isDoubted
    ? button("Delete anyway", editor(op, "delete"), { ...named(`Delete op ${number} anyway`), className: "danger" })
    : button("✕", editor(op, "delete"), named(`Delete op ${number}`))
  const switches = options.map(({ change, label, isOn }) =>
    button(label, editor(op, change), { role: "switch", ariaChecked: `${isOn}` }),
  )
  if (options.length === 0) return [remove]
  return [more, remove, ...(unfolded === number ? [make("div", { className: "options" }, ...switches)] : [])]
}

const lineOf = (op: Listed): HTMLElement => {
  const line = make("li", {}, make("span", { className: "fill" }, op.words), ...(isOpen ? buttonsOf(op) : []))
  line.dataset.number = op.number
  return line
}

const draw = (): void => {
  const { place = 0, ops: all = [] } = shown ?? {}
  const now = JSON.stringify([isOpen, unfolded, place, all])
  if (now === drawn) return
  drawn = now
  const focused = [...ops.querySelectorAll("button")].findIndex((each) => each.matches(":focus"))
  const here = make("li", { className: "here" }, "New ops go here")
  const [before, after] = isOpen
    ? [all.slice(0, place), all.slice(place)]
    : [all.slice(0, place).slice(place < all.length ? 2 - FEW : -FEW), all.slice(place, place + 1)]
  ops.replaceChildren(...before.map(lineOf), ...(after.length > 0 ? [here] : []), ...after.map(lineOf))
  ops.className = isOpen ? "all" : ""
  allOps.ariaExpanded = `${isOpen}`
  const buttons = [...ops.querySelectorAll("button")]
  if (focused >= 0) (buttons[focused] ?? buttons.at(-1))?.focus()
}

export const showOps = (panel: Panel): void => {
  shown = panel
  draw()
}

export const allOps: HTMLButtonElement = button("All ops", () => {
  isOpen = !isOpen
  unfolded = undefined
  draw()
  const latest = ops.children[Math.max(0, (shown?.place ?? 0) - 1)]
  if (!isOpen) return
  latest?.scrollIntoView({ block: "nearest" })
  if (allOps.matches(":focus")) latest?.querySelector("button")?.focus()
})
