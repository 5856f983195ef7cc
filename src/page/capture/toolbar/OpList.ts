import { make } from "../Host.js"
import type { Panel } from "../Protocol.js"
import { button, tell } from "./Parts.js"

/* The ops: the latest few, which let clicks through, or all of them, each with what can be done to it. */

const FEW = 4

export const ops = make("ol", { ariaLabel: "Ops" })

let isOpen = false
let shown: Panel | undefined
let drawn = ""

const lineOf = ({ number, words, isDoubted }: Panel["ops"][number]): HTMLElement => {
  const line = make("li", {}, make("span", { className: "fill", title: words }, words))
  line.dataset.number = number
  const [label, ariaLabel] = isDoubted ? ["Delete anyway", `Delete op ${number} anyway`] : ["✕", `Delete op ${number}`]
  const look = { ariaLabel, title: ariaLabel, className: isDoubted ? "danger" : "" }
  if (isOpen) line.append(button(label, () => tell({ kind: "delete", number, words }), look))
  return line
}

export const showOps = (panel: Panel): void => {
  shown = panel
  const { place, ops: all } = panel
  const now = JSON.stringify([isOpen, place, all])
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

export const allOps: HTMLButtonElement = button("All ops", () => {
  isOpen = !isOpen
  if (shown) showOps(shown)
  ops.children[(shown?.place ?? 1) - 1]?.scrollIntoView({ block: "nearest" })
})
