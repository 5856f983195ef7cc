import type { ActionOf } from "../../core/capability/Browser.js"
import { showTarget } from "../../core/domain/Target.js"
import { duration, escapeRegExp } from "../../core/domain/Text.js"
import { failure } from "../Failures.js"
import type { Op } from "../Op.js"
import { explain, settledFrameFor } from "./Find.js"
import { MISSING } from "./Frames.js"
import { prepare, textsOf } from "./Guards.js"
import { isRightPage, vouchForAbsence } from "./Reads.js"

export const waitFor = async (
  op: Op,
  { target, state = "visible" }: ActionOf<"waitFor">,
  hasShown = (): boolean => false,
): Promise<void> => {
  for (; !hasShown(); await op.pause()) {
    const frame = await settledFrameFor(op, target)
    const count = (await textsOf(op, target))?.length
    if (count !== undefined && count > 0 === (state === "visible")) {
      if (state === "visible" || (await isRightPage(op))) return
      continue
    }
    op.waitsFor(`${showTarget(target)} to be ${state}`)
    if (!op.isOver) continue
    if (state === "hidden")
      throw failure(
        "wait_timeout",
        `${showTarget(target)} still showed on ${op.session.url} after ${duration(op.timeout)}.`,
      )
    if (hasShown()) return
    if (op.expect === target)
      throw failure(
        "wait_timeout",
        `${showTarget(target)}, which this op expects, did not show on ${op.session.url} within ${duration(op.timeout)}.`,
      )
    if (op.known.isOptional) await vouchForAbsence(op, "look" in frame ? frame.frame : frame)
    throw await explain(op, "look" in frame ? frame : { finder: target, frame, look: MISSING })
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
  return (
    pattern.test(url) ||
    pattern.test(
      url.replace(/(%[89a-f][0-9a-f])+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString()),
    )
  )
}

export const waitForUrl = async (op: Op, { glob }: ActionOf<"waitForUrl">): Promise<void> => {
  for (; ; await op.pause()) {
    await prepare(op)
    if (matchesGlob(glob, op.session.url)) return
    op.waitsFor(`an address that matches ${glob}`)
    if (op.isOver)
      throw failure(
        "wait_timeout",
        `after ${duration(op.timeout)} the page is at ${op.session.url}, which does not match ${glob}.`,
        "** matches anything, and * anything but a slash.",
      )
  }
}
