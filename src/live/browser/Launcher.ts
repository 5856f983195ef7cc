import { resolve } from "node:path"
import type { Browser, BrowserContext, BrowserType } from "playwright-core"
import type { PageSettings } from "../../capability/Browser.js"
import { Diagnostic, messageOf } from "../../domain/Diagnostic.js"
import { within } from "../Promises.js"
import { findExecutable, findOnPath, isExecutable } from "./Executable.js"
import { registerEngine } from "./PageScript.js"

const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
]
const START_TIMEOUT_MS = 30_000
const CLOSE_TIMEOUT_MS = 5000

export interface Options {
  /** A Chromium executable or a CDP endpoint. By default `BROWSERFLOW_BROWSER`, and then the one installed. */
  readonly browser?: string | ReadonlyArray<string> | undefined
  /** Show the browser's window. */
  readonly headed?: boolean | undefined
}

export interface Started {
  readonly browser: Browser
  /** Fit to be shown: an endpoint may have a token in it. */
  readonly place: string
  /** Undefined for a browser that someone else started. */
  readonly sandboxed?: boolean
}

export const INSTALL_HINT =
  'Install Chromium or Chrome ("apt-get install chromium chromium-headless-shell", or "npx playwright-core install chromium"), or name one with --browser.'

const unavailable = (message: string, hint: string): Diagnostic =>
  new Diagnostic({ code: "browser.unavailable", message, hint })

const firstLine = (error: unknown): string =>
  messageOf(error)
    .replace(/^browserType\.\w+: /, "")
    .split("\n")[0] ?? ""

const connect = async (chromium: BrowserType, endpoint: string): Promise<Started> => {
  const place = URL.canParse(endpoint) ? new URL(endpoint).origin : "that endpoint"
  try {
    return { browser: await chromium.connectOverCDP(endpoint, { timeout: START_TIMEOUT_MS }), place }
  } catch (error) {
    const reason =
      /\bE[A-Z_]{4,}\b|\b[45]\d\d\b(?![.:])|Timeout/.exec(firstLine(error).replace(/\w+:\/\/\S+/g, ""))?.[0] ??
      "it does not speak CDP"
    throw unavailable(
      `no browser answers at ${place} (${reason}).`,
      "Start one with --remote-debugging-port=PORT, or leave out --browser.",
    )
  }
}

const launch = async (chromium: BrowserType, given: string | undefined, headed: boolean): Promise<Started> => {
  const executablePath =
    given === undefined ? findExecutable(headed) : isExecutable(given) ? resolve(given) : findOnPath(given)
  if (executablePath === undefined) {
    throw unavailable(
      given === undefined
        ? "no Chromium or Chrome was found."
        : `the browser ${given} is no executable file and no CDP endpoint.`,
      INSTALL_HINT,
    )
  }
  if (headed && process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw unavailable("a window needs a display, and DISPLAY is not set.", "Leave out --headed, or run under xvfb-run.")
  }
  const start = async (sandboxed: boolean): Promise<Started> => {
    // Signals are the caller's business: it interrupts the Run, which closes the browser.
    const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false }
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !name.startsWith("BROWSERFLOW_SECRET_")),
    )
    const options = {
      executablePath,
      headless: !headed,
      args: QUIET,
      chromiumSandbox: sandboxed,
      timeout: START_TIMEOUT_MS,
      env,
      ...signals,
    }
    return { browser: await chromium.launch(options), place: executablePath, sandboxed }
  }
  // The sandbox cannot start as root, nor in many containers.
  const started =
    process.getuid?.() === 0
      ? start(false)
      : start(true).catch((error) => (/sandbox/i.test(messageOf(error)) ? start(false) : Promise.reject(error)))
  return started.catch((error: unknown) => {
    throw unavailable(`${executablePath} did not start: ${firstLine(error)}`, INSTALL_HINT)
  })
}

/** Hands out fresh contexts on one browser, which it starts on first use, and again if that one has died. */
export class Launcher {
  private started: Promise<Started> | undefined

  constructor(private readonly options: Options) {}

  start(): Promise<Started> {
    const begin = async (): Promise<Started> => {
      const { headed = false } = this.options
      const [browser = process.env.BROWSERFLOW_BROWSER || undefined] = [this.options.browser ?? []].flat()
      const { chromium, selectors } = await import("playwright-core")
      await registerEngine(selectors)
      const started = await (browser && /^(https?|wss?):\/\//.test(browser)
        ? connect(chromium, browser)
        : launch(chromium, browser, headed))
      started.browser.on("disconnected", forget)
      return started
    }
    const forget = (): void => {
      this.started = undefined
    }
    this.started ??= begin().catch((error: unknown) => {
      forget()
      throw error
    })
    return this.started
  }

  async newContext({ locale, timezone, viewport }: PageSettings): Promise<BrowserContext> {
    const { browser } = await this.start()
    // A service worker's requests belong to no page, so nothing could wait for them.
    return browser.newContext({
      locale,
      timezoneId: timezone,
      viewport,
      serviceWorkers: "block",
      acceptDownloads: true,
    })
  }

  /** A browser that someone else started is only left. */
  async close(): Promise<void> {
    const started = await this.started?.catch(() => undefined)
    if (started)
      await within(
        CLOSE_TIMEOUT_MS,
        started.browser.close().catch(() => undefined),
      )
  }
}
