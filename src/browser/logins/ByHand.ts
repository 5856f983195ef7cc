import { setTimeout as sleep } from "node:timers/promises"
import { withoutPassword } from "../../core/domain/Address.js"
import { problemAt } from "../../core/domain/Source.js"
import type { Call } from "../Call.js"
import { PASSWORD_FIELD, routeOf, shows } from "./LoginPage.js"
import { type LoginState, sessionStorageOf, stateOf } from "./LoginState.js"

const POLL_MS = 250

export interface Attended {
  readonly state: LoginState
  /** The login page could not be told from the pages behind it. */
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

/** For a login that was made elsewhere. The context is not logged in, and has been sent to `url`, if there is one. */
export const adoptLogin = async (
  call: Call,
  { cookies, origins }: LoginState["storage"],
  file: string,
  url: string | undefined,
): Promise<Attended> => {
  const { session } = call
  const { context } = session
  const page = { route: routeOf(session.url), hasPassword: await shows(call, PASSWORD_FIELD) }
  const isTelling = url !== undefined && (page.hasPassword || page.route !== routeOf(withoutPassword(url)))
  const refuse = (what: string): never => {
    throw problemAt({ file }, { code: "cookies.invalid", message: `the browser does not take ${what}.` })
  }
  await session.page.goto("about:blank")
  // Else every Run would fail, and in words that may repeat a value.
  await context.setStorageState({ cookies, origins }).catch(async () => {
    for (const cookie of cookies)
      await context
        .addCookies([cookie])
        .catch(() => refuse(`the cookie ${session.quote(cookie.name)} of ${cookie.domain}`))
    refuse("what its origins have stored")
  })
  const storage = { cookies: await context.cookies(), origins }
  const state = { storage, sessionStorage: {}, headers: {}, passwords: session.gate.passwords.all }
  return { state: { ...state, page: isTelling ? page : {} }, seemsUndone: !isTelling }
}
