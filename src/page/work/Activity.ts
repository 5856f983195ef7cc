import { noteWrite, takeBefore } from "../outcome/Answer.js"
import { nameOfField } from "../outcome/Scene.js"
import type { Activity } from "../Protocol.js"
import { Scan } from "../query/Scan.js"
import { currentCause, noteQuestion, scriptsOf } from "./Cause.js"
import { trace } from "./Changes.js"
import { sharedWorkers } from "./Channels.js"
import { doubt } from "./Clocks.js"
import { intercept, later, nextFrame } from "./Intercept.js"
import { hold, pendingWork } from "./Pending.js"
import { report, settings } from "./Report.js"

/** From the page's wish to leave until the browser reports the request. */
const NAVIGATION_GAP_MS = 300

const ACTION_EVENT = /click|submit|input|change|key|down$|up$|drop/

let pagesOpened = 0

const opensElsewhere = (name: unknown): boolean =>
  !/^(_self|_top|_parent)$/i.test(`${name}`) &&
  !document.querySelector(`:is(iframe, frame)[name="${CSS.escape(`${name}`)}"]`)

const watchNavigation = (): void => {
  const navigation: unknown = Reflect.get(window, "navigation")
  if (navigation instanceof EventTarget) {
    navigation.addEventListener("navigate", (event) => {
      if (Reflect.get(event, "destination")?.sameDocument) return
      hold("navigation", NAVIGATION_GAP_MS)
      noteQuestion(currentCause())
      if (Reflect.get(event, "formData")) noteWrite()
      takeBefore()
    })
  }
  addEventListener("load", () => {
    const refresh = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? ""
    if (/^\s*[01](\.\d*)?\s*[;,]\s*\S/.test(refresh))
      hold("navigation", Number.parseFloat(refresh) * 1000 + NAVIGATION_GAP_MS)
  })
  intercept(window, "open", (call, [, name]) => {
    if (opensElsewhere(name)) pagesOpened++
    return call()
  })
  for (const [type, selector] of [
    ["click", "a[href][target]:not([download], [target=''])"],
    ["submit", "form[target]:not([target=''])"],
  ] as const) {
    addEventListener(type, (event) => {
      const origin = event.composedPath().find((node) => node instanceof Element && node.matches(selector))
      if (origin instanceof Element && !event.defaultPrevented && opensElsewhere(origin.getAttribute("target")))
        pagesOpened++
    })
  }
}

/** A form with an invalid field is not sent, and the only sign of that is a bubble outside the page. */
const watchForms = (): void =>
  addEventListener("click", (event) => {
    const button = event
      .composedPath()
      .find((node) => node instanceof HTMLButtonElement || node instanceof HTMLInputElement)
    if (!button?.form || button.type !== "submit" || event.defaultPrevented) return
    if (button.formNoValidate || button.form.noValidate) return
    const field = [...button.form.elements].find((element) => element.matches(":is(input, select, textarea):invalid"))
    if (!field) return
    const name = nameOfField(new Scan(), field)
    report({ kind: "unsent", field: name, reason: `${Reflect.get(field, "validationMessage")}` })
  })

/** By listener, the script that added it. */
const loadListeners = new Map<unknown, string>()

const watchLoadListeners = (): void => {
  const isOnLoad = (self: unknown, type: unknown): boolean => type === "load" && (self ?? window) === window
  intercept(EventTarget.prototype, "addEventListener", (call, [type, listener], self) => {
    if (settings.learns && ACTION_EVENT.test(`${type}`)) doubt(currentCause().clock)
    if (isOnLoad(self, type)) loadListeners.set(listener, scriptsOf(currentCause())[0] ?? "")
    return call()
  })
  intercept(EventTarget.prototype, "removeEventListener", (call, [type, listener], self) => {
    if (isOnLoad(self, type)) loadListeners.delete(listener)
    return call()
  })
}

let isParsed = false

/** It comes last, so that no listener of ours is taken for the site's. */
export const watchActivity = (): void => {
  addEventListener("DOMContentLoaded", () => {
    isParsed = true
  })
  watchForms()
  watchNavigation()
  watchLoadListeners()
}

/** Lets the handlers, observers and tasks that are due have their turn. */
export const nextTurn = (): Promise<void> => new Promise((resolve) => nextFrame(() => later(resolve, 0)))

export const activity = (): Activity => {
  // A new window's first page takes over the runtime of the blank one before it.
  if (settings.traces) trace(document)
  const opened = pagesOpened
  pagesOpened = 0
  const isLoaded = document.readyState === "complete"
  return {
    isParsed: isLoaded || (isParsed && document.readyState !== "loading"),
    isLoaded,
    loadListeners: [...loadListeners.values(), ...(window.onload ? [""] : [])],
    asyncScripts: [...document.scripts].flatMap(({ src, type }) => (src && type !== "module" ? src : [])),
    sharedWorkers,
    pagesOpened: opened,
    pending: pendingWork(),
  }
}
