import { faceOf } from "../query/Aim.js"
import { CONTROL, closest, contains, isVisible, lineOf } from "../query/Dom.js"
import { Scan } from "../query/Scan.js"
import { approach, notePointer } from "./Approach.js"
import { controlAt, fieldOf, isChecked, PRESSABLE } from "./Controls.js"
import { host } from "./Host.js"
import { modifiersOf } from "./Keys.js"
import { after, elementOf, listen, listenOnce, runtime } from "./Link.js"
import { Note } from "./Note.js"
import type { Gesture } from "./Protocol.js"
import { listensTo } from "./Site.js"
import { sight } from "./Targets.js"
import { endEntry, enterField } from "./Typing.js"

/** A hand moves a little while it clicks. */
const DRAG_DISTANCE = 10
const LONGEST_DRAG_MS = 30_000
const BUTTONS = [undefined, "middle", "right"] as const

const invitesClicks = (element: Element): boolean =>
  element.matches(PRESSABLE) ||
  getComputedStyle(element).cursor === "pointer" ||
  lineOf(element)
    .slice(0, -2)
    .some((box) => listensTo(box, "click", "dblclick", "mousedown", "pointerdown", "mouseup", "pointerup"))

/** A Run clicks in the middle of an element, which for the space around things is on one of them. */
const isBackdrop = (element: Element): boolean => {
  if (element.matches("html, body")) return true
  if (element.matches(PRESSABLE)) return false
  const { x, y, width, height } = element.getBoundingClientRect()
  const middle = document.elementFromPoint(x + width / 2, y + height / 2)
  return !invitesClicks(element) && middle !== null && closest(middle, CONTROL) !== undefined
}

const gestureAt = (element: Element, event: PointerEvent): Gesture | undefined => {
  const field = fieldOf(element)
  if (field) return { op: "click", on: enterField(field).on, doubt: "enters" }
  endEntry()
  if (element.matches("select, option, :disabled")) return undefined
  if (isBackdrop(element)) return { op: "press", key: "Tab", doubt: "leaves" }
  const [button, modifiers, checked] = [BUTTONS[event.button], modifiersOf(event), isChecked(element)]
  if (checked !== undefined && !button && modifiers.length === 0)
    return {
      op: "check",
      on: approach(element, "check"),
      names: element.matches("[type=radio], [role=radio]")
        ? undefined
        : [new Scan().name(element), element.getAttribute("name") ?? "", element.id],
      checked: !checked || element.matches("[type=radio], [role=radio]"),
    }
  const doubt = button === "right" || !invitesClicks(element) ? "idle" : undefined
  return { op: "click", on: approach(element, "click"), button, modifiers: modifiers[0] && modifiers, doubt }
}

interface Press {
  readonly note: Note
  readonly element: Element
  readonly event: PointerEvent
  readonly box: DOMRect
  /** The press before it, with which it may be a double click. */
  readonly earlier: Note | undefined
}

let press: Press | undefined

/** A program that plays the person keeps a press from the page where it has missed its element, and tries again. */
const retractIfBlocked = ({ note, event: down }: Press): void => {
  let hasArrived = listensTo(window, "pointerdown")
  listenOnce(document, "pointerdown", (event) => {
    hasArrived ||= event === down
  })
  after(0, () => hasArrived || note.retract())
}

/** After this long, what fades out has gone. */
const CLOSING_MS = [0, 150, 500]

/** A click on nothing counts where it closes the menu that was open. */
const noteClosing = ({ note, element, earlier }: Press): void => {
  const expanded = [...document.querySelectorAll("[aria-expanded=true]")]
  const around = lineOf(earlier?.element ?? element).filter((box) =>
    /absolute|fixed/.test(getComputedStyle(box).position),
  )
  const menus = [...document.querySelectorAll("[role=menu], [role=listbox], :popover-open"), ...around].filter(
    (menu) => !contains(menu, element) && isVisible(menu),
  )
  if (expanded.length + menus.length === 0) return
  const on = { ...sight(document.body, "click"), targets: [{ css: "body" }] }
  const hasClosed = (): boolean =>
    !menus.every(isVisible) || expanded.some(({ ariaExpanded }) => ariaExpanded !== "true")
  const look = (): unknown => note === Note.latest && hasClosed() && note.amend({ op: "click", on })
  listenOnce(window, "pointerup", () => CLOSING_MS.map((ms) => after(ms, look)))
}

/** Reported as the button goes down, since some sites act on that, and take the element away before any click. */
const onDown = (event: PointerEvent): void => {
  const target = elementOf(event)
  if (!event.isTrusted || !target || event.button > 2) return
  const isOnScrollbar =
    target.scrollHeight > target.clientHeight && event.offsetX > target.clientWidth && target.clientWidth > 0
  const element = controlAt(target)
  const gesture = isOnScrollbar ? undefined : gestureAt(element, event)
  const earlier = Note.latest
  press = gesture && {
    note: new Note(gesture, element).awaitAnswer(),
    element,
    event,
    box: element.getBoundingClientRect(),
    earlier,
  }
  if (gesture && !gesture.doubt) notePointer(element)
  if (press) retractIfBlocked(press)
  // A script ticks that box, so it tells of no input.
  if (gesture?.op === "check" && faceOf(element)) runtime.noteEntry(element, { text: `${gesture.checked}`, before: "" })
  if (press && gesture?.doubt === "leaves") noteClosing(press)
}

const onClick = ({ isTrusted, detail }: MouseEvent): void => {
  const { note, earlier } = press ?? {}
  if (!isTrusted || detail < 2 || note?.gesture.op !== "click" || earlier?.gesture.op !== "click") return
  if (JSON.stringify(note.gesture.on?.targets[0]) !== JSON.stringify(earlier.gesture.on?.targets[0])) return
  if ((earlier.gesture.count ?? 1) >= 10) return
  note.retract()
  earlier.amend({ ...earlier.gesture, count: (earlier.gesture.count ?? 1) + 1 })
  Note.latest = earlier.awaitAnswer()
  press = undefined
}

const dropOn = ({ note }: Press, under: Element, doubt?: "idle"): void => {
  const zone = lineOf(under)
    .slice(0, -2)
    .find((box) => listensTo(box, "drop", "dragover", "pointerup", "mouseup"))
  // A list that listens for all its items is not where in it the thing was put.
  const to = zone && !(note.element && contains(zone, note.element)) ? zone : controlAt(under)
  if (note.gesture.on) note.amend({ op: "drag", on: note.gesture.on, to: sight(to, "drag"), doubt })
  note.awaitAnswer()
}

const onUp = (event: PointerEvent): void => {
  if (!event.isTrusted || !press || press.note.gesture.doubt === "enters") return
  const { element, box, note, event: down } = press
  if (Math.hypot(event.pageX - down.pageX, event.pageY - down.pageY) < DRAG_DISTANCE) return
  const { x, y } = element.getBoundingClientRect()
  const hasMoved = Math.hypot(x - box.x, y - box.y) >= DRAG_DISTANCE
  const scope = element.getRootNode()
  const stack = (scope instanceof ShadowRoot ? scope : document).elementsFromPoint(event.clientX, event.clientY)
  if (!hasMoved && stack[0] && contains(element, stack[0]) && element.matches(PRESSABLE)) return
  // What follows the pointer is the thing itself, or a copy of it.
  const isCarried = (other: Element): boolean =>
    other === host ||
    contains(element, other) ||
    (other.textContent !== "" && other.textContent === element.textContent)
  const under = stack.find((other) => !isCarried(other))
  const isSelecting = !hasMoved && !note.gesture.isHeeded && getSelection()?.isCollapsed === false
  if (under && !isSelecting) dropOn(press, under, hasMoved ? undefined : "idle")
  else note.retract()
  press = undefined
}

export const watchPointer = (): void => {
  listen("pointerdown", onDown)
  listen("pointerup", onUp)
  listen("click", onClick)
  listen("dragstart", ({ isTrusted }) => isTrusted && press?.note.awaitAnswer(LONGEST_DRAG_MS))
  let over: Element | undefined
  listen("dragover", (event) => {
    if (event.isTrusted && press && !contains(press.element, elementOf(event) ?? press.element)) over = elementOf(event)
  })
  listen(["drop", "dragend"], (event) => {
    if (!event.isTrusted || !press) return
    // A list that sorts itself during the drag may take no drop.
    if (over && (event.type === "drop" || press.note.gesture.isHeeded)) dropOn(press, over)
    else press.note.retract()
    press = over = undefined
  })
}
