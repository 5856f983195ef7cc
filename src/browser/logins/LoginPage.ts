import type { Login } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import { frameFor } from "../actions/Frames.js"
import type { Call } from "../Call.js"
import type { LoginState } from "./LoginState.js"

export const PASSWORD_FIELD: Finder = { css: "input[type=password]" }

/** An address without what differs from one visit to the next. */
export const routeOf = (url: string): string =>
  url
    .replace(/[?;][^#]*/g, "")
    .replace(/#(?![/!]).*/, "")
    .replace(/\/$/, "")

export const shows = async (call: Call, finder: Finder): Promise<boolean> => {
  const frame = await frameFor(call, finder)
  const look = "look" in frame ? undefined : await call.ask(frame, "read", { target: finder, attribute: "id" })
  // A field that is sent under another name belongs to another form, whatever its label says.
  const isOther = (index: number): boolean => "locators" in finder && finder.locators[index]?.by === "nameAttribute"
  return look?.status === "ambiguous" || (look?.status === "found" && !look.abstained.some(isOther))
}

export const isLoginPage = async (
  call: Call,
  { digest, signs = [] }: Login,
  { route, hasPassword }: LoginState["page"],
): Promise<boolean> => {
  const isThere = routeOf(call.session.url) === route
  // Many sites have their login and their home page at one address.
  if (digest === undefined) return isThere && (!hasPassword || shows(call, PASSWORD_FIELD))
  // A password field may stay hidden until a name has been typed.
  for (const [index, sign] of signs.entries())
    if (!(await shows(call, index === 0 ? sign : { ...sign, hidden: true }))) return false
  return signs.length > 0
}

/** A site may also say so by a status, or by a page in place of a file. */
const saysLoggedOut = ({ status, received }: Diagnostic): boolean => status === 401 || received === "page"

/** Fails where the page of the step's login has come back. */
export const checkLogin = async (call: Call, fault?: Diagnostic): Promise<void> => {
  const { pass, session } = call
  const lapsed = fault && saysLoggedOut(fault) && pass?.suspect(fault.message)
  if (lapsed) throw lapsed
  if (pass && (await isLoginPage(call, pass.login, pass.state.page)))
    throw pass.lapse(`its page has come back, at ${routeOf(session.url)}.`)
}
