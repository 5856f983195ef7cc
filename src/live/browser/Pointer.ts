import type { ActionOf } from "../../capability/Browser.js"
import { showFinder } from "../../domain/Locator.js"
import { collapse } from "../../domain/Text.js"
import type { Aim, Deed } from "./Deed.js"
import { failure, withList } from "./Failures.js"
import { prepare, settleWatchfully } from "./Guards.js"
import type { Op } from "./Op.js"
import type { Traits } from "./page/Aim.js"
import { nextTurn } from "./Settle.js"

/** A board that lifts a card on one move and picks its column on later ones needs several. */
const DRAG_STEPS = 10

export const click = async (
  deed: Deed,
  { target, button, count, modifiers }: Omit<ActionOf<"click">, "op">,
): Promise<void> => {
  const { op } = deed
  const aim = await deed.aimPointer(target)
  await deed.begin()
  const point = modifiers ? undefined : await deed.pointAt(aim, true)
  if (point) {
    await op.bounded(op.session.page.mouse.click(point.x, point.y, { button, clickCount: count }))
    if (!(await op.ask(aim.frame, "hasMissed"))) return
  }
  await aim.locator.click({ button, clickCount: count, modifiers: modifiers && [...modifiers], timeout: op.remaining })
}

/** A page may undo what was done to a control. */
const traitsAfter = async (op: Op, { frame }: Aim): Promise<Traits | undefined> => {
  await nextTurn(op)
  await settleWatchfully(op)
  return frame.isDetached() ? undefined : op.ask(frame, "traitsNow", "target")
}

export const check = async (deed: Deed, { target, checked = true }: ActionOf<"check">): Promise<void> => {
  const { op } = deed
  const before = await deed.aim(target)
  if (before.checked === undefined)
    throw failure("not_actionable", `${showFinder(target)} is no checkbox, radio button or switch.`, "Use click.")
  if (before.checked === checked) return
  await click(deed, { target })
  if ((await traitsAfter(op, before))?.checked === !checked) {
    throw failure("value_rejected", `${showFinder(target)} was clicked, but is still ${checked ? "clear" : "checked"}.`)
  }
}

/** An option's label counts before its value, since that is what a person sees. */
const indexesOf = ({ options = [] }: Aim, value: string): ReadonlyArray<number> => {
  const where = (test: (option: (typeof options)[number]) => boolean): ReadonlyArray<number> =>
    options.flatMap((option, index) => (test(option) ? index : []))
  const byLabel = where(({ label }) => collapse(label) === collapse(value))
  const found = byLabel.length > 0 ? byLabel : where((option) => option.value === value)
  // A list of countries often has its favourites twice.
  return found.filter((index, at) => found.findIndex((other) => options[other]?.value === options[index]?.value) === at)
}

export const select = async (deed: Deed, { target, values }: ActionOf<"select">): Promise<void> => {
  const { op } = deed
  const { session } = op
  for (; ; await op.pause()) {
    const aim = await deed.aimKeys(target)
    const { options, locator, multiple } = aim
    if (!options)
      throw failure(
        "not_actionable",
        `${showFinder(target)} is no <select>.`,
        "For a list that the page builds itself, click it and then click the option.",
      )
    if (values.length > 1 && !multiple)
      throw failure("value_rejected", `${showFinder(target)} takes one option, not ${values.length}.`)
    const faulty = values.find((value) => indexesOf(aim, value).length !== 1)
    if (faulty === undefined) {
      await deed.begin()
      await locator.selectOption(
        values.flatMap((value) => indexesOf(aim, value)).map((index) => ({ index })),
        { timeout: op.remaining },
      )
      const wanted = values.flatMap((value) => indexesOf(aim, value)).map((index) => options[index]?.value)
      const now = (await traitsAfter(op, aim))?.options?.filter(({ selected }) => selected) ?? []
      // A menu of actions goes back to its blank first line, and that is no refusal.
      const other = now.find(({ value }) => value !== "" && !wanted.includes(value))
      if (other)
        throw failure("value_rejected", `the page has set ${showFinder(target)} back to ${session.quote(other.label)}.`)
      return
    }
    const twins = indexesOf(aim, faulty).map((index) => `the value ${session.quote(options[index]?.value ?? "")}`)
    if (twins.length > 1)
      throw failure(
        "locator_ambiguous",
        withList(`several options are labelled ${session.quote(faulty)}.`, "Matches", twins),
        "Select by value.",
      )
    if (!op.isOver) continue
    const labels =
      options
        .slice(0, 12)
        .map(({ label }) => session.quote(label, 40))
        .join(", ") + (options.length > 12 ? ", …" : "")
    throw failure(
      "locator_missing",
      withList(`${showFinder(target)} has no option ${session.quote(faulty)}.`, "Options", [labels || "none"]),
    )
  }
}

export const hover = async (deed: Deed, { target }: ActionOf<"hover">): Promise<void> => {
  const { locator } = await deed.aimPointer(target)
  await deed.begin()
  await locator.hover({ timeout: deed.op.remaining })
}

export const scroll = async (deed: Deed, { target }: ActionOf<"scroll">): Promise<void> => {
  const { op } = deed
  const aim = target ? await deed.aim(target) : await prepare(op)
  await deed.begin()
  await (aim
    ? aim.locator.scrollIntoViewIfNeeded({ timeout: op.remaining })
    : op.ask(op.session.page.mainFrame(), "scrollToEnd"))
  // An observer hears of a scroll one frame later.
  await nextTurn(op)
}

export const drag = async (deed: Deed, { target, to }: ActionOf<"drag">): Promise<void> => {
  const { op } = deed
  const { mouse } = op.session.page
  const destination = await deed.aim(to, "to")
  const source = await deed.aimPointer(target)
  const centreOf = async ({ locator }: Aim): Promise<readonly [x: number, y: number]> => {
    await locator.scrollIntoViewIfNeeded({ timeout: op.remaining })
    const box = await locator.boundingBox({ timeout: op.remaining })
    if (!box) throw deed.notActionable(to, "it left the page")
    return [box.x + box.width / 2, box.y + box.height / 2]
  }
  await source.locator.hover({ timeout: op.remaining })
  const [x, y] = await centreOf(source)
  await deed.begin()
  await op.bounded(mouse.down())
  // The drag starts before any scrolling, or it would pick up whatever is then under the pointer.
  await op.bounded(mouse.move(x + 6, y + 6, { steps: 3 }))
  await op.bounded(mouse.move(...(await centreOf(destination)), { steps: DRAG_STEPS }))
  await nextTurn(op)
  // A list makes room for what is dragged, which may have moved the destination.
  await op.bounded(mouse.move(...(await centreOf(destination)), { steps: 2 }))
  await op.bounded(mouse.up())
}
