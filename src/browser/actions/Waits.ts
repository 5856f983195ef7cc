import type { ActionOf } from "../../core/capability/Browser.js"
import { showTarget } from "../../core/domain/Target.js"
import { duration, escapeRegExp } from "../../core/domain/Text.js"
import type { Call } from "../Call.js"
import { failure } from "../Failures.js"
import { settledFrameFor } from "./Find.js"
import { prepare, textsOf } from "./Guards.js"
import { absenceOf, isRightPage } from "./Reads.js"

export const waitFor = async (
  call: Call,
  { target, state = "visible" }: ActionOf<"waitFor">,
  hasShown = (): boolean => false,
): Promise<void> => {
  for (; !hasShown(); await call.pause()) {
    const frame = await settledFrameFor(call, target)
    const count = (await textsOf(call, target))?.length
    if (count !== undefined && count > 0 === (state === "visible")) {
      if (state === "visible" || (await isRightPage(call))) return
      continue
    }
    call.waitsFor(`${showTarget(target)} to be ${state}`)
    if (!call.isOver) continue
    if (state === "hidden")
      throw failure(
        "wait_timeout",
        `${showTarget(target)} still showed on ${call.session.url} after ${duration(call.timeout)}.`,
      )
    if (hasShown()) return
    if (call.expect === target)
      throw failure(
        "wait_timeout",
        `${showTarget(target)}, which this op expects, did not show on ${call.session.url} within ${duration(call.timeout)}.`,
      )
    throw await absenceOf(call, target, frame)
  }
}

const GLOB_PARTS: Readonly<Record<string, string>> = {
  "/**/": "/(?:.+/)?",
  "**": ".*",
  "*": "[^/]*",
  "{": "(?:",
  "}": ")",
  "%20": "(?:%20|\\+)",
}

/** As Playwright's globs: `**` is anything, `*` anything but a slash, and `{a,b}` either. One that starts with a slash is a path. */
const matchesGlob = (glob: string, url: string): boolean => {
  let depth = 0
  const source = glob.replace(/\\.|\/\*\*\/|\*\*|%20|./gs, (token) => {
    depth += token === "{" ? 1 : token === "}" ? -1 : 0
    return token === "," && depth > 0 ? "|" : (GLOB_PARTS[token] ?? escapeRegExp(token.slice(-1)))
  })
  if (depth !== 0) throw failure("target_invalid", `the braces of the glob ${glob} do not pair up.`)
  const pattern = new RegExp(`^${glob.startsWith("/") ? "https?://[^/]+" : ""}${source}$`)
  const decoded = url.replace(/(%[89a-f][0-9a-f])+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll("%", ""), "hex").toString(),
  )
  return pattern.test(url) || pattern.test(decoded)
}

export const waitForUrl = async (call: Call, { glob }: ActionOf<"waitForUrl">): Promise<void> => {
  for (; ; await call.pause()) {
    await prepare(call)
    if (matchesGlob(glob, call.session.url)) return
    call.waitsFor(`an address that matches ${glob}`)
    if (call.isOver)
      throw failure(
        "wait_timeout",
        `after ${duration(call.timeout)} the page is at ${call.session.url}, which does not match ${glob}.`,
        "** matches anything, and * anything but a slash.",
      )
  }
}
