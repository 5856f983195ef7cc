import type { Frame } from "playwright-core"
import { settledFrameFor } from "../../browser/actions/Find.js"
import type { Call } from "../../browser/Call.js"
import type { LiveBrowser } from "../../browser/LiveBrowser.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Snapshot } from "../../core/domain/Snapshot.js"
import type { Target } from "../../core/domain/Target.js"
import type { Surveyor as InPage } from "../../page/repair/index.js"
import {
  type Candidate,
  type Plea,
  type Pointed,
  type Question,
  type Standing,
  SURVEYOR,
} from "../../page/repair/Protocol.js"
import { asking } from "../Asking.js"

const POINTING_LOOK_MS = 100

const MISSING: Standing = { status: "missing", matches: [] }

export const isLost = ({ status }: Standing): boolean => status !== "found" && status !== "drifted"

export interface Survey {
  readonly candidates: ReadonlyArray<Candidate>
  readonly url: string
  readonly language: string
  readonly base: string
}

const askPage = asking<InPage>(SURVEYOR)

/** One that is loaded lazily has no document until it is scrolled to, and would never answer. */
const isDrawn = (frame: Frame): boolean => frame.url() !== ""

/** Asks one frame about one element. Every call waits for the page to settle, and none acts on it. */
export class Surveyor {
  constructor(
    private readonly browser: LiveBrowser,
    private readonly question: Question,
    private readonly iframe: Target | undefined,
    private readonly timeout: number | undefined,
  ) {}

  private async frameIn(call: Call): Promise<Frame | undefined> {
    const frame = await settledFrameFor(call, { css: "html", frame: this.iframe })
    return "look" in frame ? undefined : frame
  }

  /** Looks until a Run would find the element, or for `ms`. */
  standing(finder: Finder, ms: number): Work<Standing> {
    return this.browser.reach({ timeout: this.timeout }, async (call) => {
      for (; ; await call.pause()) {
        const standing = (await askPage(await this.frameIn(call), "standing", finder, this.question)) ?? MISSING
        if (!isLost(standing) || call.elapsed >= ms) return standing
      }
    })
  }

  /** Whether the page has no timer, stream or socket that could yet bring an element. */
  get isAtRest(): Work<boolean> {
    return this.browser.reach({ timeout: this.timeout }, async (call) => {
      const frame = await this.frameIn(call)
      const work = frame && (await call.ask(frame, "provenance", []))
      return call.timers.length === 0 && work?.open.length === 0 && work.askedAgo === undefined
    })
  }

  /** Waits for a person to point in the window. Every frame keeps their press from the site, and one in another frame means nothing. */
  pointed(plea: Plea): Work<Pointed> {
    return this.browser.reach({ timeout: this.timeout }, async (call) => {
      const own = await this.frameIn(call)
      await call.session.page.bringToFront()
      for (; ; await call.pause(POINTING_LOOK_MS)) {
        for (const frame of call.session.check().frames().filter(isDrawn)) {
          const pointed = await askPage(frame, "point", this.question, plea)
          if (pointed) return frame === own || pointed === "cancelled" ? pointed : []
        }
      }
    })
  }

  get stopPointing(): Work<unknown> {
    return this.browser.reach({}, ({ session }) =>
      Promise.all(
        session.page
          .frames()
          .filter(isDrawn)
          .map((frame) => askPage(frame, "stopPointing")),
      ),
    )
  }

  survey({ matches }: Pick<Standing, "matches">, extent: "matches" | "all"): Work<Survey> {
    return this.browser.reach({ timeout: this.timeout }, async (call) => {
      const frame = await this.frameIn(call)
      const { url } = call.session
      const question = extent === "all" ? this.question : { use: "none", reads: this.question.reads }
      const { language = "", base = url } = (frame && (await call.ask(frame, "surroundings"))) ?? {}
      return { candidates: (await askPage(frame, "survey", question, matches)) ?? [], url, language, base }
    })
  }

  /** The page with these candidates marked, for a person who cannot see its window. */
  snapshot(ids: ReadonlyArray<number>): Work<Snapshot | undefined> {
    return this.browser.showCandidates({ css: "html", frame: this.iframe }, ids)
  }

  targets(id: number, old: Target): Work<ReadonlyArray<Target>> {
    return this.browser.reach(
      { timeout: this.timeout },
      async (call) => (await askPage(await this.frameIn(call), "targets", id, old, this.question)) ?? [],
    )
  }
}
