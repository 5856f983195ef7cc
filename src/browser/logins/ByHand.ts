import { setTimeout as sleep } from "node:timers/promises"
import type { Call } from "../Call.js"
import { PASSWORD_FIELD, routeOf, shows } from "./LoginPage.js"
import { type LoginState, sessionStorageOf, stateOf } from "./LoginState.js"

const POLL_MS = 250

interface Attended {
  readonly state: LoginState
  /** The window was still at the login page when the person finished. */
  readonly seemsUndone: boolean
}

/** Waits, on the login page, until the person closes the window or `finish` is aborted. */
export const attendLogin = async (call: Call, finish: AbortSignal): Promise<Attended> => {
  const { session } = call
  const { context } = session
  const hasPassword = await shows(call, PASSWORD_FIELD)
  const page = { route: routeOf(session.url), hasPassword }

  session.dialogs.leaveToPerson()
  // A page that is closed takes its sessionStorage along, and a browser that is quit its cookies.
  let latest = await stateOf(session, page)
  let isAtLogin = true
  while (context.pages().length > 0 && !finish.aborted && !call.signal.aborted) {
    await sleep(POLL_MS)
    await Promise.all([context.cookies(), sessionStorageOf(context), shows(call, PASSWORD_FIELD)]).then(
      ([cookies, sessionStorage, asks]) => {
        if (!session.tabs.active) return
        latest = { ...latest, sessionStorage, storage: { ...latest.storage, cookies } }
        isAtLogin = routeOf(session.url) === page.route && asks === hasPassword
      },
      // The page was on its way elsewhere, or is closed: the latest state stands.
      () => undefined,
    )
  }
  // The person may have quit the browser.
  const storage = await context.storageState({ indexedDB: true }).catch(() => latest.storage)
  // Where the address and the fields are the same before and after, nothing tells that the login page is back.
  const isTelling = hasPassword || !isAtLogin
  return { state: { ...latest, storage, page: isTelling ? page : {} }, seemsUndone: isAtLogin }
}
