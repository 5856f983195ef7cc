import type { Activity } from "./Protocol.js"
import { heeded, watchRequests } from "./Requests.js"
import { Scan } from "./Scan.js"
import { watchTimers } from "./Timers.js"
import { hold, intercept, later, mishapId, mishaps, noteAction, now, pending } from "./Work.js"

/** From the page's wish to leave until the browser reports the request. */
const NAVIGATION_GAP_MS = 300

export const nextFrame = requestAnimationFrame.bind(globalThis)

let pagesOpened = 0

const opensElsewhere = (name: unknown): boolean =>
  !/^(_self|_top|_parent)$/i.test(`${name}`) &&
  !document.querySelector(`:is(iframe, frame)[name="${CSS.escape(`${name}`)}"]`)

const watchNavigation = (): void => {
  const navigation: unknown = Reflect.get(window, "navigation")
  if (navigation instanceof EventTarget) {
    navigation.addEventListener("navigate", (event) => {
      if (!Reflect.get(event, "destination")?.sameDocument) hold("navigation", NAVIGATION_GAP_MS)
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
    if (
      !button?.form ||
      button.type !== "submit" ||
      button.formNoValidate ||
      button.form.noValidate ||
      event.defaultPrevented
    )
      return
    const field = [...button.form.elements].find((element) => element.matches(":is(input, select, textarea):invalid"))
    if (!field) return
    const name = new Scan().name(field) || (field.getAttribute("name") ?? "")
    mishaps.set("form", {
      id: mishapId(),
      kind: "form",
      field: name,
      reason: `${Reflect.get(field, "validationMessage")}`,
    })
  })

export const watchActivity = (): void => {
  watchForms()
  watchTimers()
  watchRequests()
  watchNavigation()
  for (const type of ["pointerdown", "keydown", "input"])
    addEventListener(type, (event) => event.isTrusted && noteAction(), true)
}

/** Lets the handlers, observers and tasks that are due have their turn. */
export const nextTurn = (): Promise<void> => new Promise((resolve) => nextFrame(() => later(resolve, 0)))

export const activity = (): Activity => {
  for (const work of pending) if (work.until !== undefined && work.until < now()) pending.delete(work)
  const opened = pagesOpened
  pagesOpened = 0
  return {
    loaded: document.readyState === "complete",
    pagesOpened: opened,
    mishaps: [...mishaps.values()],
    pending: [...pending].map(({ kind, method, url, since }) => ({
      kind,
      method,
      url,
      age: now() - since,
      heeded: url !== undefined && heeded.has(new URL(url).origin),
    })),
  }
}
