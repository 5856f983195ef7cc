import { resolve } from "node:path"
import type { Browser, BrowserType } from "playwright-core"
import { Diagnostic, messageOf } from "../../core/domain/Diagnostic.js"
import { isLoopback } from "../../host/net/NoProxy.js"
import { proxiesIn } from "../../host/net/Proxy.js"
import { summaryOf } from "../Failures.js"
import { registerEngine } from "../PageScript.js"
import { findExecutable, findOnPath, isExecutable } from "./Executable.js"

/* Starting one browser, or connecting to one. */

const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
]
/** V8 would save its code, though a context has no disk, and parse a script as it arrives, though it has it compiled. */
const THRIFTY = ["--v8-cache-options=none", "--js-flags=--no-script-streaming"]
/** Without a window, pages are laid out but nobody sees their pixels. So there is no emulated GPU, and no memory for tiles. */
const UNSEEN = ["--disable-gpu-compositing", "--force-gpu-mem-available-mb=0"]
const START_TIMEOUT_MS = 30_000
const CONNECT_TIMEOUT_MS = 15_000

const INSTALL_HINT =
  'Install Chromium or Chrome ("apt-get install chromium chromium-headless-shell", or "npx playwright-core install chromium"), or name one with --browser.'

export interface Started {
  readonly browser: Browser
  /** Fit to be shown. */
  readonly label: string
  /** Undefined for a browser that someone else started. */
  readonly sandboxed?: boolean
}

export interface Manner {
  readonly headed: boolean
  /** The key of the relay, whose certificate the browser is to take. */
  readonly pin?: string | undefined
}

export const unavailable = (message: string, hint?: string): Diagnostic =>
  new Diagnostic({ code: "browser.unavailable", message, hint })

export const hasDisplay = (): boolean =>
  process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)

export const isEndpoint = (given: string): boolean => /^[a-z][\w+.-]+:\/\//i.test(given)

/** All of an endpoint but its origin may be a token. */
export const labelOf = (given: string | undefined): string => {
  if (given === undefined) return "the installed browser"
  // It may be an endpoint that lacks its scheme.
  if (!isEndpoint(given)) return given.replace(/^[^/]*:[^/]*@/, "…@").replace(/(:\d+\/|[?&=]).+/s, "$1…")
  return URL.canParse(given) ? `${new URL(given).protocol}//${new URL(given).host}` : "that endpoint"
}

/** Playwright's own words hold the endpoint. */
const networkFault = (error: unknown): string | undefined =>
  /\bE[A-Z_]{4,}\b|\b(40[137]|429|5\d\d)\b(?![.:]\d)|Timeout/.exec(summaryOf(error).replace(/\w+:\/\/\S+/g, ""))?.[0]

/** Playwright would ask for this through the machine's proxy, to which loopback is another machine. */
const socketOf = async (endpoint: string): Promise<string> => {
  const url = URL.parse(endpoint)
  if (url?.protocol !== "http:" || !isLoopback(url) || !proxiesIn(process.env)?.http) return endpoint
  url.pathname = url.pathname.replace(/\/?$/, "/json/version/")
  const version = fetch(url, { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).then((reply) => reply.json())
  // Connecting says what is wrong.
  return version.then(
    ({ webSocketDebuggerUrl }) => webSocketDebuggerUrl ?? endpoint,
    () => endpoint.replace("http", "ws"),
  )
}

/** An address does not tell a CDP endpoint from a Playwright server, but each refuses the other's protocol at once. */
const connect = async (chromium: BrowserType, endpoint: string): Promise<Started> => {
  const label = labelOf(endpoint)
  const timeout = CONNECT_TIMEOUT_MS
  try {
    const browser = await chromium
      .connectOverCDP(await socketOf(endpoint), { timeout, noDefaults: true })
      .catch((error: unknown) =>
        networkFault(error) ? Promise.reject(error) : chromium.connect(endpoint, { timeout }),
      )
    // Others may use this browser too, and Playwright would decline their dialogs where nobody listens.
    browser.contexts()[0]?.on("dialog", () => undefined)
    return { browser, label }
  } catch (error) {
    const mismatch = /server version: v([\d.]+)[\s\S]*client version: v([\d.]+)/.exec(messageOf(error))
    if (mismatch) throw unavailable(`the server at ${label} has Playwright ${mismatch[1]}.`, `It needs ${mismatch[2]}.`)
    throw unavailable(
      `no browser answers at ${label} (${networkFault(error) ?? "it speaks neither CDP nor Playwright's protocol"}).`,
      "Check the address and its token. Start a browser with --remote-debugging-port=PORT, or leave out --browser.",
    )
  }
}

const launch = async (chromium: BrowserType, given: string | undefined, { headed, pin }: Manner): Promise<Started> => {
  const executablePath =
    given === undefined ? findExecutable(headed) : isExecutable(given) ? resolve(given) : findOnPath(given)
  if (executablePath === undefined) {
    throw unavailable(
      given === undefined
        ? "no Chromium or Chrome was found."
        : `the browser ${labelOf(given)} is no executable file and no endpoint.`,
      INSTALL_HINT,
    )
  }
  if (headed && !hasDisplay()) {
    throw unavailable("a window needs a display, and DISPLAY is not set.", "Leave out --headed, or run under xvfb-run.")
  }
  const start = async (sandboxed: boolean): Promise<Started> => {
    // Signals are the caller's business: it interrupts the Run, which closes the browser.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false }
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("BROWSERFLOW_")))
    const options = {
      executablePath,
      headless: !headed,
      args: [
        ...QUIET,
        ...THRIFTY,
        ...(headed ? [] : UNSEEN),
        ...(pin ? [`--ignore-certificate-errors-spki-list=${pin}`] : []),
      ],
      chromiumSandbox: sandboxed,
      timeout: START_TIMEOUT_MS,
      env,
      ...signals,
    }
    return { browser: await chromium.launch(options), label: executablePath, sandboxed }
  }
  // The sandbox cannot start as root, nor in many containers.
  const started =
    process.getuid?.() === 0
      ? start(false)
      : start(true).catch((error) => (/sandbox/i.test(messageOf(error)) ? start(false) : Promise.reject(error)))
  return started.catch((error: unknown) => {
    throw unavailable(`${executablePath} did not start: ${summaryOf(error)}.`, INSTALL_HINT)
  })
}

/** `given` is an executable, a CDP endpoint or a Playwright server. Without it, the browser that is installed. */
export const startBrowser = async (given: string | undefined, manner: Manner): Promise<Started> => {
  const { chromium, selectors } = await import("playwright-core")
  await registerEngine(selectors)
  return given !== undefined && isEndpoint(given) ? connect(chromium, given) : launch(chromium, given, manner)
}
