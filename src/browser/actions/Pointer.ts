import type { ActionOf } from "../../core/capability/Browser.js"
import { showFinder } from "../../core/domain/Locator.js"
import { failure } from "../Failures.js"
import { nextTurn } from "../outcome/Settle.js"
import type { Aim, Deed } from "./Deed.js"
import { prepare } from "./Guards.js"
import { readBack } from "./ReadBack.js"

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

export const check = async (deed: Deed, { target, checked = true }: ActionOf<"check">): Promise<void> => {
  const { op } = deed
  const before = await deed.aim(target)
  if (before.checked === undefined)
    throw failure("not_actionable", `${showFinder(target)} is no checkbox, radio button or switch.`, "Use click.")
  if (before.checked !== checked) await click(deed, { target })
  await readBack(op, before, target, { text: `${checked}`, before: "" })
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
