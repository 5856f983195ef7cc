import type { Frame } from "playwright-core"
import type { ActionOf } from "../../capability/Browser.js"
import { showTarget, type Target } from "../../domain/Target.js"
import { duration, escapeRegExp, hasWords } from "../../domain/Text.js"
import type { Deed } from "./Deed.js"
import { failure } from "./Failures.js"
import { explain, settledFrameFor, showSketch } from "./Find.js"
import { frameFor, MISSING } from "./Frames.js"
import { prepare, textsOf } from "./Guards.js"
import type { Op } from "./Op.js"
import { click } from "./Pointer.js"
import { nextTurn } from "./Settle.js"

/** How long a settled list may still take to turn, through a long timer or a socket, before it counts as ended. */
const LATE_ROWS_MS = 2000

export const waitFor = async (op: Op, { target, state = "visible" }: ActionOf<"waitFor">): Promise<void> => {
  for (; ; await op.pause()) {
    const frame = await settledFrameFor(op, target)
    const count = (await textsOf(op, target))?.length
    if (count !== undefined && count > 0 === (state === "visible")) return
    if (!op.isOver) continue
    if (state === "hidden")
      throw failure(
        "wait_timeout",
        `${showTarget(target)} still showed on ${op.session.url} after ${duration(op.timeout)}.`,
      )
    throw await explain(op, "look" in frame ? frame : { finder: target, frame, look: MISSING })
  }
}

const GLOB_PARTS: Readonly<Record<string, string>> = {
  "**": ".*",
  "*": "[^/]*",
  "{": "(?:",
  "}": ")",
  "%20": "(?:%20|\\+)",
}

/** As Playwright's globs: `**` is anything, `*` anything but a slash, and `{a,b}` either. One that starts with a slash is a path. */
export const matchesGlob = (glob: string, url: string): boolean => {
  let depth = 0
  const source = glob.replace(/\\.|\*\*|%20|./gs, (token) => {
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
    if (op.isOver)
      throw failure(
        "wait_timeout",
        `after ${duration(op.timeout)} the page is at ${op.session.url}, which does not match ${glob}.`,
        "** matches anything, and * anything but a slash.",
      )
  }
}

const warnOfRenamedNext = async (op: Op, frame: Frame, next: Target): Promise<void> => {
  const wanted = next.name ?? next.text ?? ""
  const near = (await op.ask(frame, "nearMisses", next))?.find(
    ({ name = "", note }) => !note && name !== wanted && hasWords(name, wanted),
  )
  if (near)
    op.warn(
      "list_cut_short",
      `the list ends because nothing matches ${showTarget(next)}, but the page has ${showSketch(op, near)}.`,
      "If that turns the page, name it in next.",
    )
}

/** Asks a list for more rows. Says whether it has ended, because `next` is missing or disabled. */
export const turn = async (deed: Deed, { rows, next }: ActionOf<"turn">): Promise<boolean> => {
  const { op } = deed
  const fingerprint = async (): Promise<string | undefined> => {
    const frame = await settledFrameFor(op, rows)
    return "look" in frame ? undefined : op.ask(frame, "fingerprint", rows)
  }
  const before = await fingerprint()
  const scroll = async (toEnd: boolean): Promise<void> => {
    const frame = await frameFor(op, rows)
    if (!("look" in frame)) await op.ask(frame, "scrollList", rows, toEnd)
    await nextTurn(op)
    await nextTurn(op)
  }
  if (next === "scroll") {
    await scroll(false)
    if ((await fingerprint()) === before) await scroll(true)
  } else {
    const frame = await frameFor(op, next)
    const look = "look" in frame ? MISSING : await op.ask(frame, "aim", next, "turn", "target")
    if (look?.status === "missing" && !("look" in frame)) await warnOfRenamedNext(op, frame, next)
    if (look?.status === "missing" || (look?.status === "found" && (look.disabled || look.looksDisabled))) return true
    await click(deed, { target: next })
    await nextTurn(op)
  }
  await prepare(op)
  const deadline = Date.now() + Math.min(op.timeout, LATE_ROWS_MS)
  while ((await fingerprint()) === before && Date.now() < deadline) await op.pause()
  return false
}
