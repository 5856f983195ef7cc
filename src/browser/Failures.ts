import type { BrowserCode } from "../core/domain/Codes.js"
import { Diagnostic, type DiagnosticData, messageOf } from "../core/domain/Diagnostic.js"
import { tlsFaultOf } from "../host/net/TlsFaults.js"
import { TIMED_OUT, within } from "../host/Promises.js"

export const failure = (
  code: BrowserCode,
  message: string,
  hint?: string,
  fields?: Pick<DiagnosticData, "status" | "received" | "retryAfter">,
): Diagnostic => new Diagnostic({ code: `tool.browser.${code}`, message, hint, ...fields })

/** A message with a labelled list under it. */
export const withList = (message: string, label: string, items: ReadonlyArray<string>): string =>
  [message, ...items.map((item, index) => `${(index === 0 ? `${label}:` : "").padEnd(10)}${item}`)].join("\n")

const UNREACHABLE: Readonly<Record<string, string>> = {
  ERR_CONNECTION_REFUSED: "the connection was refused",
  ERR_NAME_NOT_RESOLVED: "the host's name is unknown",
  ERR_ADDRESS_UNREACHABLE: "the host cannot be reached",
  ERR_INTERNET_DISCONNECTED: "this machine is offline",
  ERR_CONNECTION_TIMED_OUT: "the connection timed out",
  ERR_CONNECTION_RESET: "the connection was reset",
  ERR_CONNECTION_CLOSED: "the connection was closed",
  ERR_PROXY_CONNECTION_FAILED: "the proxy cannot be reached",
  ERR_SOCKS_CONNECTION_FAILED: "the proxy did not pass the connection on",
  ERR_TUNNEL_CONNECTION_FAILED: "the proxy did not pass the connection on",
  ERR_EMPTY_RESPONSE: "the server closed the connection without a reply",
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was closed",
  ENOTFOUND: "the host's name is unknown",
  EAI_AGAIN: "the host's name could not be looked up",
  EHOSTUNREACH: "the host cannot be reached",
  ETIMEDOUT: "the connection timed out",
}

export const PASSWORD_HINT =
  "If the browser would ask for a user and a password, put the right ones into the op's url: https://USER:${{ input.password }}@HOST/"

/** From the browser's own name for a network error, such as `net::ERR_CONNECTION_REFUSED`, or the relay's. */
export const navigationFailure = (url: string, error: string, relayed?: string): Diagnostic => {
  const name = relayed ?? /ERR_\w+/.exec(error)?.[0] ?? error
  const fault = tlsFaultOf(name)
  if (fault) return failure("navigation_failed", `${url} could not be opened: ${fault.reason}.`, fault.hint)
  if (name === "ERR_INVALID_AUTH_CREDENTIALS")
    return failure("http_status", `${url} was answered with 401.`, PASSWORD_HINT, { status: 401 })
  const reason = UNREACHABLE[name]
  if (reason)
    return failure(
      "unreachable",
      `${url} could not be opened: ${reason}.`,
      "Check the address, and that the site is up.",
    )
  if (name === "ERR_TOO_MANY_REDIRECTS")
    return failure("redirect_loop", `${url} redirects in a circle.`, "The site may want a cookie or a login first.")
  return failure("navigation_failed", `${url} could not be opened: ${name}.`)
}

export const isTimeout = (error: unknown): boolean => error instanceof Error && error.name === "TimeoutError"

/** The document went away while we spoke to it, so the next look will see its successor. */
export const isTransient = (error: unknown): boolean =>
  /context was destroyed|frame (was|got|has been) detached|Cannot find context|has been closed|garbage collected|navigat/i.test(
    summaryOf(error),
  )

/** Playwright's message without its call log, which repeats what was filled. */
export const summaryOf = (error: unknown): string =>
  (messageOf(error).split("\n")[0] ?? "")
    .replace(/^\w+\.\w+: /, "")
    .replace(/^(\w*Error: )+/, "")
    .replace(/\.$/, "")

/** Why Playwright would not act, in the last words of its call log. Markup is left out, since Playwright cuts it. */
export const obstacleOf = (error: unknown): string => {
  const log = messageOf(error)
  const [, state, cover] =
    [...log.matchAll(/element is (not \w+|outside of the viewport)|<([a-z][\w-]*).* intercepts pointer events/g)].at(
      -1,
    ) ?? []
  if (cover) return `a <${cover}> covers it`
  return state ? `it is ${state}` : "it left the page"
}

/** For a call that fails only where its page, frame or request has gone, which the next look at the page will notice. */
export const ignoreGone = (): undefined => undefined

/** For what can be done without, where it is late or its page has gone. */
export const ifInTime = async <A>(ms: number, asked: Promise<A>): Promise<A | undefined> => {
  const answer = await within(ms, asked.catch(ignoreGone))
  return answer === TIMED_OUT ? undefined : answer
}
