import type { Frame } from "playwright-core"
import { ignoreGone } from "../../browser/Failures.js"
import { tokensIn } from "../../browser/logins/LoginState.js"
import { linkedScript } from "../../browser/PageScript.js"
import type { Session } from "../../browser/Session.js"
import { revealRoots } from "../../browser/session/DeclaredRoots.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Target } from "../../core/domain/Target.js"
import type { Outliner } from "../../page/draft/index.js"
import { type Line, OUTLINER, type Purpose } from "../../page/draft/Protocol.js"
import { asking } from "../Asking.js"
import type { View } from "./Outline.js"

const ask = asking<Outliner>(OUTLINER)

const refOfFrame = async (frame: Frame): Promise<number | undefined> => {
  const element = await frame.frameElement().catch(ignoreGone)
  const ref = await element
    ?.evaluate((own, key): number | undefined => Reflect.get(window, Symbol.for(key))?.refOf(own), OUTLINER)
    .catch(ignoreGone)
  await element?.dispose()
  return ref
}

/** Looks at a Draft's page, and knows its elements by refs. It acts on nothing, and lets no held write go. */
export class Viewer {
  private nextRef = 1

  constructor(private readonly examples: Readonly<Record<string, string>>) {}

  async equip({ context }: Session): Promise<void> {
    await context.addInitScript({ content: linkedScript("draft", { examples: this.examples }) })
  }

  private async linesIn(frame: Frame): Promise<ReadonlyArray<Line>> {
    await revealRoots(frame).catch(ignoreGone)
    const { lines = [], nextRef = this.nextRef } = (await ask(frame, "outline", this.nextRef)) ?? {}
    this.nextRef = nextRef
    const inner = new Map<number | undefined, ReadonlyArray<Line>>()
    // A frame that was kept from opening has no address, and would never answer.
    for (const child of frame.childFrames().filter((each) => each.url() !== "")) {
      const ref = await refOfFrame(child)
      if (ref && lines.some((line) => line.ref === ref)) inner.set(ref, await this.linesIn(child))
    }
    return lines.flatMap((line) => [
      line,
      ...(inner.get(line.ref) ?? []).map((each) => ({ ...each, depth: each.depth + line.depth + 1 })),
    ])
  }

  async view(session: Session): Promise<View> {
    const { page, scrubber, context } = session
    // A page may show the token of a session that the agent has begun itself.
    const storage = { cookies: await context.cookies(), origins: [] }
    for (const token of tokensIn({ storage, sessionStorage: {} })) scrubber.addToken("login", token)
    const lines = (await this.linesIn(page.mainFrame())).map((line) => ({
      ...line,
      name: scrubber.text(line.name),
      value: line.value && scrubber.text(line.value),
    }))
    return { ...scrubber.value({ url: page.url(), title: (await page.title().catch(ignoreGone)) ?? "" }), lines }
  }

  async holdsSecret({ page, scrubber }: Session): Promise<boolean> {
    const frames = page.frames().filter((frame) => frame.url() !== "")
    const values = await Promise.all(frames.map((frame) => ask(frame, "values")))
    return values.some((own) => own?.some((value) => scrubber.text(value) !== value))
  }

  /** With its frame, and by a target that gives no secret away. Undefined where it does not suit the purpose. */
  async targetOf(session: Session, ref: number, purpose: Purpose): Promise<Target | undefined> {
    const isClean = (target: Target): boolean =>
      JSON.stringify(session.scrubber.value(target)) === JSON.stringify(target)
    for (const frame of session.page.frames().filter((each) => each.url() !== "")) {
      const targets = await ask(frame, "targets", ref, purpose)
      if (!targets) continue
      const target = targets.find(isClean)
      const isInRow = purpose.use === "field" || JSON.stringify(target ?? "").includes('"row":true')
      const outer = target && !isInRow && frame.parentFrame() && (await refOfFrame(frame))
      return outer ? { ...target, frame: await this.targetOf(session, outer, { use: "frame" }) } : target
    }
    throw new Diagnostic({
      code: "draft.ref_stale",
      message: `the ref e${ref} names nothing on the page as it is now.`,
      hint: "Look at the page again, and take a ref from there.",
    })
  }
}
