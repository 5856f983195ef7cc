import { EventEmitter, once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import type { Dialog, Frame } from "playwright-core"
import { MAX_OPS, takenOf, textsIn } from "../../../packages-std/browser/authoring.js"
import { saveInTabs } from "../../browser/actions/ShownFiles.js"
import type { Call } from "../../browser/Call.js"
import { summaryOf } from "../../browser/Failures.js"
import { conclude } from "../../browser/outcome/Conclusion.js"
import type { Session } from "../../browser/Session.js"
import type { Learned } from "../../core/capability/Browser.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { within } from "../../host/Promises.js"
import type { Envelope, Mode, Panel, View } from "../../page/capture/Protocol.js"
import { Editor } from "./Editor.js"
import { type Around, Kept } from "./Kept.js"
import { Marker } from "./Marker.js"
import { enteredBy, isText, type Whereabouts } from "./Move.js"
import { Pages } from "./Pages.js"
import { Repeater } from "./Repeater.js"
import { Reader } from "./reading/Reader.js"
import { Script } from "./Script.js"
import { Timeline } from "./Timeline.js"
import { type Setting, Transcript } from "./Transcript.js"
import { learnRequests, letFinish } from "./Watching.js"

/** The toolbar is not drawn anew for every key. */
const REDRAW_MS = 30
/** For each of so many texts, a page works out how it would find an element if that text were an input. */
const MOST_TYPED = 12
const OPENING_MS = 60_000
/** For what the last move has set going: a little more than it takes to learn that a request never ends. */
const LAST_SETTLING_MS = 12_000
/** A browser that ends takes its pages along a moment before it is known to have ended. */
const LAST_WORDS_MS = 200

export interface Captured {
  /** Of the new ops alone, as `learned` is. */
  readonly transcript: Transcript
  readonly learned: Learned
  /** The kept ops that were not deleted, whose `ways` have the numbers of before + new + after. */
  readonly kept: Around
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const whenAborted = (signal: AbortSignal): Promise<unknown> =>
  signal.aborted ? Promise.resolve() : once(signal, "abort")

/**
 * One sitting of a person at the browser. To go on with a Recording, in a Session that observes:
 *
 * 1. `await Capture.install(session, examples)`, before the first page is opened.
 * 2. Play the ops up to the place where new ones go. No toolbar shows meanwhile, and nothing is noted.
 * 3. `await new Capture(call, { ...setting, kept: { before, after, output } }).run(undefined, onOpen, interrupt)`
 */
export class Capture {
  static async install(session: Session, examples: Setting["examples"]): Promise<void> {
    await Script.in(session, examples)
  }

  private readonly ending = new AbortController()
  private readonly hurry = new AbortController()
  private readonly changes = new EventEmitter().setMaxListeners(0)
  private readonly timeline: Timeline
  private readonly pages: Pages
  private readonly reader: Reader
  private readonly repeater: Repeater
  private readonly warnings: Array<DiagnosticData> = []
  private readonly kept: Kept
  private readonly editor: Editor
  private readonly marker: Marker
  private script: Script | undefined
  private version = 0
  private dialog: Dialog | undefined
  private written: Transcript | undefined

  constructor(
    private readonly call: Call,
    private readonly setting: Setting,
  ) {
    this.kept = new Kept(setting.kept)
    this.timeline = new Timeline(call.session, this.kept)
    this.editor = new Editor(
      this.kept,
      this.timeline,
      () => this.transcript,
      Object.keys({ ...setting.examples, ...setting.secrets }),
    )
    this.marker = new Marker(call.session, this.timeline, () => this.transcript)
    this.pages = new Pages(call.session, this.timeline, this.changed, this.end)
    this.reader = new Reader(call.session, this.timeline, (text) => this.transcript.wording.scrubber.text(text))
    this.repeater = new Repeater(call.session, this.timeline, this.pages, async () => {
      await within(LAST_SETTLING_MS, letFinish(call.session, this.ending.signal))
      // The last wait is for the page that the row has led to.
      this.ending.signal.throwIfAborted()
    })
  }

  /** For a signal. Once the capture has ended, one cuts the wait for the page short. */
  readonly stop = (): void => (this.ending.signal.aborted ? this.hurry.abort() : this.end())

  private readonly end = (): void => {
    this.ending.abort()
    this.changed()
  }

  private readonly changed = (): void => {
    this.written = undefined
    this.version++
    this.changes.emit("change")
  }

  private get transcript(): Transcript {
    this.written ??= new Transcript(this.timeline, this.setting)
    return this.written
  }

  /** That of the row which is being shown. */
  private get fault(): string | undefined {
    const { round } = this.timeline
    return round && this.transcript.faults.get(round.list)?.message
  }

  private get panel(): Panel {
    const { offer } = this.transcript
    const listing = this.editor.panel
    // What is done from here on could not be saved.
    if (listing.ops.length >= MAX_OPS - 10) this.ending.abort()
    if (this.ending.signal.aborted) return { ...listing, status: "Saving…" }
    const [reading, repeating] = [this.reader.panel, this.repeater.panel(this.fault)]
    const condition = offer && { input: offer.input, isSet: offer.moves.every(({ onlyIf }) => onlyIf) }
    const forms = this.reader.isBusy ? { ...repeating, ...reading } : { ...reading, ...repeating }
    return { condition, ...forms, ...this.marker.panel, ...listing }
  }

  private get mode(): View["mode"] {
    return this.reader.mode ?? this.marker.mode
  }

  /** A page hears only of what was typed into its own origin, and of no secret. */
  private typedAt(origin: string): ReadonlyArray<string> {
    const { scrubber } = this.transcript.wording
    return this.timeline.tidied
      .filter((move) => move.origin === origin && (!isText(move) || move.intent.holds === "text"))
      .flatMap(enteredBy)
      .filter((text) => scrubber.text(text) === text)
      .slice(-MOST_TYPED)
  }

  private async viewAfter(version: number, frame: Frame, origin: string): Promise<View> {
    if (version === this.version) {
      await once(this.changes, "change")
      if (!this.mode) await sleep(REDRAW_MS)
    }
    return {
      version: this.version,
      mode: this.mode,
      named: [...this.timeline.named.values()],
      typed: this.typedAt(origin),
      rows: this.reader.rows,
      hoverRules: this.script?.hoverRules ?? "",
      panel: frame.parentFrame() ? undefined : this.panel,
    }
  }

  private point(mode: Mode): void {
    const isMeaning = mode === "expect" || mode === "failIf" || mode === "empty"
    this.editor.nameInput(undefined)
    this.marker.point(isMeaning ? mode : undefined)
    if (isMeaning) this.reader.complete()
    else this.reader.point(mode)
  }

  private hear({ document, origin, message }: Envelope, frame: Frame): Promise<View> | undefined {
    const { timeline, pages, reader, repeater, editor, marker } = this
    if (message.kind !== "watch") repeater.forgetComplaint()
    if (message.kind !== "watch" && message.kind !== "edit") editor.forget()
    const where = (): Whereabouts => ({ ...pages.workIn(frame), document, origin })
    switch (message.kind) {
      case "watch":
        return this.viewAfter(message.version, frame, origin)
      case "gesture":
        timeline.note(message.id, message.gesture, where)
        break
      case "answered": {
        const { answer, isPassword } = message
        if (isPassword && typeof answer === "string" && answer !== "") timeline.promptedPasswords.push(answer)
        const { cause } = timeline
        if (cause) cause.dialog = typeof answer === "string" ? { text: answer } : answer ? "accept" : "dismiss"
        break
      }
      case "frame":
        break
      case "edit":
        editor.hear(message)
        break
      case "nameInput":
        editor.nameInput(message.name)
        break
      case "sign":
      case "mark":
        marker.hear(message, where())
        break
      case "point":
        this.point(message.mode)
        break
      case "cancel":
        editor.nameInput(undefined)
        marker.point(undefined)
        reader.hear(message, where())
        break
      case "leaving":
      case "closing":
      case "arrived":
        pages.hear(message, frame)
        break
      case "key":
        repeater.chooseKey(message.name)
        break
      case "finishRow":
        void repeater.finish(this.fault).then(this.changed)
        break
      case "cancelRow":
        void repeater.cancel().then(this.changed)
        break
      case "onlyIf": {
        const { moves = [], input } = this.transcript.offer ?? {}
        timeline.setCondition(moves, moves.every(({ onlyIf }) => onlyIf) ? undefined : input)
        break
      }
      case "undo":
        timeline.undo()
        break
      case "finish":
        this.end()
        break
      default:
        reader.hear(message, where())
    }
    this.changed()
    return undefined
  }

  private takeOver(script: Script): void {
    const { session } = this.call
    const { context } = session
    session.dialogs.leaveToPerson()
    context.on("dialog", (dialog) => {
      this.dialog = dialog
    })
    context.on("close", this.end)
    // A row's round needs a key from its first commit on.
    context.on("response", (response) => response.request().method() !== "GET" && this.changed())
    this.script = script
    this.timeline.frames = script.frames
    script.listen((envelope, frame) => this.hear(envelope, frame), this.changed)
  }

  private async open(url: string): Promise<boolean> {
    const { session } = this.call
    this.timeline.add({ op: "navigate", url, isStart: true }, { page: 0 })
    try {
      await session.page.goto(await session.gate.passwords.takeFrom(url), { waitUntil: "commit", timeout: OPENING_MS })
      return true
    } catch (error) {
      const reason = summaryOf(error)
      if (this.ending.signal.aborted || /interrupted by another navigation|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(reason))
        return false
      throw session.unopened(url, reason)
    }
  }

  /** Opens the first page, if there is a `url`, and gives what was done by the time that the person has finished. */
  async run(url: string | undefined, onOpen: () => void, interrupt: AbortSignal): Promise<Captured> {
    const { session } = this.call
    const { signal } = this.ending
    const ended = whenAborted(signal)
    const script = await Script.in(session, this.setting.examples)
    // A person may want to read from a text or a picture, but a PDF has nothing to point at.
    await saveInTabs(session, (type) => type === "application/pdf")
    this.takeOver(script)
    if (url === undefined) onOpen()
    else await Promise.race([this.open(url).then((isOpen) => isOpen && onOpen()), ended])
    const learning = learnRequests(session, signal, interrupt, (warning) => this.warnings.push(warning))
    await ended
    // A page with a dialog open could tell nothing more. The person may have answered it already.
    await within(
      LAST_WORDS_MS,
      Promise.resolve(this.dialog?.dismiss()).catch(() => undefined),
    )
    await within(LAST_SETTLING_MS, Promise.race([learning, whenAborted(this.hurry.signal)]))
    if (!session.tabs.active) await sleep(LAST_WORDS_MS)
    if (session.context.browser()?.isConnected() === false) {
      this.warnings.push({
        code: "record.browser_lost",
        message: "the browser ended before Finish was pressed. What was done until then is kept.",
      })
    }
    this.reader.complete()
    this.timeline.closeRound()
    this.changed()
    const { transcript } = this
    const learned = await conclude(session, takenOf(transcript.ops, transcript.done), textsIn(transcript.output))
    const scrub = transcript.wording.scrubber.value
    const kept = this.kept.around(transcript.ops.length)
    return { transcript, kept, learned: scrub(learned), warnings: scrub([...this.warnings, ...transcript.warnings]) }
  }
}
