import { PASSWORD_NAME } from "../../core/domain/Tokens.js"
import { intercept } from "../work/Intercept.js"
import { listen, send } from "./Link.js"

/* What the person does outside the page: answers to dialogs, the address bar, Back and Reload. */

export const announceArrival = (): void => {
  if (window !== top || !location.protocol.startsWith("http")) return
  const [timing] = performance.getEntriesByType("navigation")
  const isRevisit = timing instanceof PerformanceNavigationTiming && timing.type !== "navigate"
  send({ kind: "arrived", url: location.href, isDirect: isRevisit || document.referrer === "", isNewDocument: true })
}

const watchNavigation = (): void => {
  const leaving = (call: () => unknown): unknown => {
    send({ kind: "leaving", url: "" })
    return call()
  }
  for (const method of ["back", "forward", "go"] as const) intercept(History.prototype, method, leaving)
  const navigation: unknown = Reflect.get(window, "navigation")
  if (!(navigation instanceof EventTarget)) return
  navigation.addEventListener("navigate", (event) => {
    if (!event.isTrusted) return
    const { url, sameDocument } = Reflect.get(event, "destination")
    const isTraversal = Reflect.get(event, "navigationType") === "traverse"
    const isTyped = Reflect.get(event, "userInitiated") && Reflect.get(event, "sourceElement") === null
    if (!sameDocument && !isTraversal) send({ kind: "leaving", url })
    else if (sameDocument && window === top && (isTraversal || isTyped))
      send({ kind: "arrived", url, isDirect: true, isNewDocument: false })
  })
}

export const watchWindow = (): void => {
  for (const dialog of ["confirm", "prompt"] as const) {
    intercept(window, dialog, (call, [question]) => {
      const reply = call()
      const answer = typeof reply === "string" ? reply : reply === true
      send({ kind: "answered", answer, isPassword: PASSWORD_NAME.test(`${question}`) })
      return reply
    })
  }
  intercept(window, "close", (call) => {
    send({ kind: "closing" })
    return call()
  })
  listen("pageshow", ({ persisted, isTrusted }) => {
    if (persisted && isTrusted && window === top)
      send({ kind: "arrived", url: location.href, isDirect: true, isNewDocument: false })
  })
  watchNavigation()
}
