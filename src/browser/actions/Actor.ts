import type { Frame, Locator } from "playwright-core"
import { type Action, isCommit } from "../../core/capability/Browser.js"
import { hasTrait } from "../../core/capability/Traits.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { type Finder, showFinder } from "../../core/domain/Locator.js"
import * as Secret from "../../core/domain/Secret.js"
import { duration } from "../../core/domain/Text.js"
import type { Reveal } from "../../host/secrets/Vault.js"
import type { Point, Purpose } from "../../page/controls/Ready.js"
import type { Slot, Traits } from "../../page/query/Aim.js"
import type { Call } from "../Call.js"
import { failure, isTimeout, obstacleOf } from "../Failures.js"
import type { CodeRequest } from "../logins/Totp.js"
import { startWatching } from "../outcome/Watch.js"
import { aimed } from "../PageScript.js"
import type { Session } from "../Session.js"
import { find } from "./Find.js"
import { checkEntries } from "./ReadBack.js"
import { vouchForAbsence } from "./Reads.js"

/** While the way is blocked, how often to look for a banner or an error instead. */
const TRIAL_MS = 1000

export interface Folders {
  readonly workspace: string
  /** Where downloads go, unless an op names a folder. */
  readonly downloads: string
}

/** What an action has of the world beyond its page. */
export interface Means {
  readonly reveal: Reveal
  readonly codeFor: (request: CodeRequest) => Promise<string>
  readonly folders: Folders
}

export interface Aim extends Traits {
  readonly frame: Frame
  readonly locator: Locator
  /** What a field that is to be filled holds. */
  readonly held: string
  /** It may be a control that the page has built itself. */
  readonly hasPattern: boolean
}

const obstacleToKeys = ({ inert, disabled }: Traits): string | undefined =>
  inert ? "a dialog is in the way" : disabled ? "it is not enabled" : undefined

/** The origin of the latest `url` in each context, which is where secrets go unless an op says otherwise. */
const latestOrigins = new WeakMap<Session, string>()

/** One action under way: what it may reveal, and the way from finding its element to doing it. */
export class Actor {
  /** Where its secrets went. */
  secretOrigin: string | undefined

  constructor(
    readonly call: Call,
    private readonly action: Action,
    readonly means: Means,
  ) {
    call.isAiming = true
  }

  async aim(finder: Finder, slot: Slot = "target"): Promise<Aim> {
    const { call } = this
    const isCommit = "commit" in this.action && this.action.commit
    const named = slot === "target" && "locators" in finder ? { ...finder, named: call.known.name, isCommit } : finder
    const found = await find(
      call,
      named,
      (frame) => call.ask(frame, "aim", named, this.action.op, slot),
      vouchForAbsence,
      this.action.op,
    )
    call.frame = found.frame
    return { ...found, locator: aimed(found.frame, slot) }
  }

  /** Finds the element and waits until `obstacle` sees nothing in the way. */
  async aimWhenFree(
    finder: Finder,
    obstacle: (aim: Aim) => string | undefined | Promise<string | undefined>,
  ): Promise<Aim> {
    const { call } = this
    for (; ; await call.pause()) {
      const aim = await this.aim(finder)
      const reason = await obstacle(aim)
      if (reason === undefined) return aim
      if (call.isOutOfPatience) throw this.notActionable(finder, reason)
      call.waitsFor(`${showFinder(finder)} to be usable: ${reason}`)
    }
  }

  /** For keys, which go wherever the focus is: a dialog in the way would get them. */
  aimKeys(finder: Finder): Promise<Aim> {
    return this.aimWhenFree(finder, obstacleToKeys)
  }

  /** As `aimKeys`, and gives it the focus. */
  focus(finder: Finder): Promise<Aim> {
    const keepsFocus = async ({ frame }: Aim): Promise<boolean> => (await this.call.ask(frame, "losesFocus")) === false
    return this.aimWhenFree(
      finder,
      async (aim) =>
        obstacleToKeys(aim) ?? ((await keepsFocus(aim)) ? undefined : "a dialog or a script takes the focus from it"),
    )
  }

  /**
   * A trial tells a commit that could not begin from one that did, and leaves time to see banners and errors. It only
   * hovers: Playwright's trial of a click presses the button and blocks the events, which a timeout could let through.
   */
  aimPointer(finder: Finder): Promise<Aim> {
    const { banners, alarms } = this.call.session.guards
    const isWatchful = banners.length > 0 || alarms.length > 0
    if (!isCommit(this.action) && !isWatchful) return this.aim(finder)
    let trials = 0
    return this.aimWhenFree(finder, async (aim) => {
      const { locator, disabled } = aim
      if (disabled && this.action.op !== "hover") return "it is not enabled"
      const point = await this.pointAt(aim, "approach")
      if (point) await this.call.bounded(aim.frame.page().mouse.move(point.x, point.y))
      const rest = point && (await this.pointAt(aim, "trial"))
      if (rest && rest.x === point.x && rest.y === point.y) return undefined
      const timeout = Math.min(this.call.remaining, isWatchful ? TRIAL_MS * ++trials : Number.POSITIVE_INFINITY)
      return locator.hover({ trial: true, timeout }).then(
        () => undefined,
        (error: unknown) => (isTimeout(error) ? obstacleOf(error) : Promise.reject(error)),
      )
    })
  }

  /** Where the element can be pressed at once, if it can. Only Playwright knows where an iframe's points are. */
  async pointAt({ frame }: Aim, purpose: Purpose): Promise<Point | undefined> {
    return frame.parentFrame() ? undefined : this.call.ask(frame, "pointAt", purpose)
  }

  notActionable(finder: Finder, reason: string): Diagnostic {
    const hint = reason.includes("focus")
      ? "If that is a banner, add a dismiss op for its button. If it opens another field, click it and fill that one."
      : /covers|dialog/.test(reason)
        ? "If that is a banner, add a dismiss op for its button."
        : undefined
    return failure(
      "not_actionable",
      `${showFinder(finder)} was found, but ${reason}, and stayed so for ${duration(this.call.elapsed)}.`,
      hint,
    )
  }

  /** The last moment before the action. From here on, a commit has begun. */
  async begin(): Promise<void> {
    const { call, action } = this
    const { session } = call
    call.checkAlive()
    if (call.hasActed) return call.restart()
    const commits = isCommit(action)
    if (commits) await checkEntries(call)
    // After a first commit, stopping would leave as much doubt as going on.
    const expiry = commits && !session.writes.hasCommitted && call.pass?.end()
    if (expiry) throw expiry
    session.ledger.begin(!call.known.isOptional && !hasTrait(action.op, "browses"), action.commit)
    await startWatching(call, commits)
    call.checkAlive()
    if (commits) await call.commit()
    session.ledger.noteActing()
    call.isAiming = false
    call.hasActed = true
    call.restart()
  }

  /** Gives a text's bytes, provided that its secrets may go to this origin. */
  revealTo(origin: string, text: Secret.Text): string {
    this.allow(origin, text)
    return this.means.reveal(text)
  }

  /** From now on, secrets may go to this origin. */
  headFor(origin: string): void {
    latestOrigins.set(this.call.session, origin)
  }

  allow(origin: string, text: unknown): void {
    const [name] = Secret.namesIn(text)
    if (name === undefined) return
    const allowed = this.action.origin ?? latestOrigins.get(this.call.session)
    this.secretOrigin = origin
    // While recording, a site may pass the user on to its sign-in service. That origin is then the one recorded.
    const isBeingLearned = this.call.session.mode.isWatched && this.action.origin === undefined
    if (origin !== "null" && (origin === allowed || isBeingLearned)) return
    throw new Diagnostic({
      code: "secret.origin_denied",
      message: `the secret "${name}" belongs to ${allowed ?? "no origin yet"}, and would have gone to ${origin}. It was not sent.`,
      hint: "If the site has really moved there, record the task again.",
    })
  }
}
