import type { ActionOf } from "../../core/capability/Browser.js"
import { showFinder } from "../../core/domain/Locator.js"
import { failure } from "../Failures.js"
import { nextTurn } from "../outcome/Settle.js"
import type { Actor, Aim } from "./Actor.js"
import { prepare } from "./Guards.js"
import { readBack } from "./ReadBack.js"

/** A board that lifts a card on one move and picks its column on later ones needs several. */
const DRAG_STEPS = 10

export const click = async (
  actor: Actor,
  { target, button, count, modifiers }: Omit<ActionOf<"click">, "op">,
): Promise<void> => {
  const { call } = actor
  const aim = await actor.aimPointer(target)
  await actor.begin()
  const point = modifiers ? undefined : await actor.pointAt(aim, "press")
  if (point) {
    await call.bounded(call.session.page.mouse.click(point.x, point.y, { button, clickCount: count }))
    if (!(await call.ask(aim.frame, "hasMissed"))) return
  }
  await aim.locator.click({
    button,
    clickCount: count,
    modifiers: modifiers && [...modifiers],
    timeout: call.remaining,
  })
}

export const check = async (actor: Actor, { target, checked = true }: ActionOf<"check">): Promise<void> => {
  const { call } = actor
  const before = await actor.aim(target)
  if (before.checked === undefined)
    throw failure("not_actionable", `${showFinder(target)} is no checkbox, radio button or switch.`, "Use click.")
  if (before.checked !== checked) await click(actor, { target })
  await readBack(call, before, target, { text: `${checked}`, before: "" })
}

export const hover = async (actor: Actor, { target }: ActionOf<"hover">): Promise<void> => {
  const { locator } = await actor.aimPointer(target)
  await actor.begin()
  await locator.hover({ timeout: actor.call.remaining })
}

export const scroll = async (actor: Actor, { target }: ActionOf<"scroll">): Promise<void> => {
  const { call } = actor
  const aim = target ? await actor.aim(target) : await prepare(call)
  await actor.begin()
  await (aim
    ? aim.locator.scrollIntoViewIfNeeded({ timeout: call.remaining })
    : call.ask(call.session.page.mainFrame(), "scrollToEnd"))
  // An observer hears of a scroll one frame later.
  await nextTurn(call)
}

export const drag = async (actor: Actor, { target, to }: ActionOf<"drag">): Promise<void> => {
  const { call } = actor
  const { mouse } = call.session.page
  const destination = await actor.aim(to, "to")
  const source = await actor.aimPointer(target)
  const centreOf = async ({ locator }: Aim): Promise<readonly [x: number, y: number]> => {
    await locator.scrollIntoViewIfNeeded({ timeout: call.remaining })
    const box = await locator.boundingBox({ timeout: call.remaining })
    if (!box) throw actor.notActionable(to, "it left the page")
    return [box.x + box.width / 2, box.y + box.height / 2]
  }
  await source.locator.hover({ timeout: call.remaining })
  const [x, y] = await centreOf(source)
  await actor.begin()
  await call.bounded(mouse.down())
  // The drag starts before any scrolling, or it would pick up whatever is then under the pointer.
  await call.bounded(mouse.move(x + 6, y + 6, { steps: 3 }))
  await call.bounded(mouse.move(...(await centreOf(destination)), { steps: DRAG_STEPS }))
  await nextTurn(call)
  // A list makes room for what is dragged, which may have moved the destination.
  await call.bounded(mouse.move(...(await centreOf(destination)), { steps: 2 }))
  await call.bounded(mouse.up())
}
