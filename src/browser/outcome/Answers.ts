import type { Frame } from "playwright-core"
import type { Holding, Report, Scene, Shown } from "../../page/Protocol.js"
import type { Question } from "./Questions.js"

/** How the pages answered one action. */
export interface Answer {
  /** What showed before. */
  readonly before: ReadonlySet<string>
  /** What has shown since and had not before, if only for a moment, in the order in which it came. */
  readonly appeared: ReadonlyArray<Shown>
  /** All that shows at the end. */
  readonly standing: ReadonlyArray<Shown>
  /** The fields that are newly marked invalid, and what the form then holds. */
  readonly invalid: ReadonlyArray<string>
  readonly values: ReadonlyArray<string>
  /** A field that showed before has gone, or has been emptied. */
  readonly hasClosed: boolean
  readonly from: string | undefined
  readonly landed: string | undefined
  readonly isSameDocument: boolean
  readonly hasExpected: boolean
  readonly stopped: (Report & { readonly kind: "unsent" | "withheld" }) | undefined
}

interface Notes {
  readonly before: Array<Scene>
  readonly appeared: Map<string, Shown>
  readonly latest: Map<Frame, Scene>
  readonly questions: Array<Question>
  /** The frame that has sent the write. */
  sender?: Frame
  hasExpected?: boolean
  stopped?: Answer["stopped"]
  holdings?: ReadonlyArray<Holding>
}

/** What the pages have shown, by the action that it followed. */
export class Answers {
  private readonly notes = new Map<number, Notes>()
  private readonly lastSeen = new WeakMap<Frame, Scene>()

  constructor(private readonly keepsAll: boolean) {}

  private of(action: number): Notes {
    const notes: Notes = this.notes.get(action) ?? { before: [], appeared: new Map(), latest: new Map(), questions: [] }
    if (!this.keepsAll) this.notes.clear()
    this.notes.set(action, notes)
    return notes
  }

  /** An alert shows outside the page. */
  noteAlert(action: number, text: string): void {
    this.of(action).appeared.set(text, { text, as: "message" })
  }

  noteQuestion(action: number, question: Question): void {
    this.of(action).questions.push(question)
  }

  questionsTo(actions: ReadonlyArray<number>): ReadonlyArray<Question> {
    return actions.flatMap((action) => this.notes.get(action)?.questions ?? [])
  }

  hear(action: number, report: Report, frame: Frame): void {
    const notes = this.of(action)
    if (report.kind === "expected") notes.hasExpected = true
    else if (report.kind === "unsent" || report.kind === "withheld") notes.stopped = report
    // The click is the moment before the page's own code may clear the form.
    else if (report.kind === "holdings") notes.holdings ??= report.holdings
    else if (report.kind === "before") {
      notes.before.push(report.scene)
      notes.sender ??= frame
    } else if (report.kind === "after") {
      const { scene } = report
      const earlier = this.lastSeen.get(frame)
      // A frame that sent nothing has not told how it was before.
      if (
        earlier?.document === scene.document &&
        !notes.latest.has(frame) &&
        !notes.before.some((each) => each.document === scene.document)
      )
        notes.before.push(earlier)
      notes.latest.set(frame, scene)
      this.lastSeen.set(frame, scene)
      for (const shown of scene.texts) if (!notes.appeared.has(shown.text)) notes.appeared.set(shown.text, shown)
    }
  }

  holdingsAt(action: number): ReadonlyArray<Holding> {
    return this.notes.get(action)?.holdings ?? []
  }

  to(actions: ReadonlyArray<number>): Answer {
    const all = actions.flatMap((action) => this.notes.get(action) ?? [])
    const earlier = all.flatMap(({ before }) => before)
    const [first] = earlier
    const before = new Set(earlier.flatMap(({ texts }) => texts.map(({ text }) => text)))
    const latest = [...new Map(all.flatMap((notes) => [...notes.latest]))].filter(
      ([frame]) => !frame.parentFrame() || !frame.isDetached(),
    )
    // A person may go on before a page that has stayed as it was has said so.
    const hasStayed = latest.length === 0 && all.some(({ sender }) => sender && !sender.page().isClosed())
    const scenes = hasStayed ? earlier.slice(-1) : latest.map(([, scene]) => scene)
    const landed = latest.findLast(([frame]) => !frame.parentFrame())?.[1] ?? scenes.at(-1)
    const fields = new Set(scenes.flatMap((scene) => scene.fields))
    return {
      before,
      appeared: all.flatMap(({ appeared }) => [...appeared.values()]).filter(({ text }) => !before.has(text)),
      standing: scenes.flatMap(({ texts }) => texts),
      invalid: scenes.flatMap(({ invalid }) => invalid).filter((name) => !first?.invalid.includes(name)),
      values: scenes.flatMap(({ values }) => values),
      hasClosed: scenes.length > 0 && (first?.fields ?? []).some((name) => !fields.has(name)),
      from: first?.url,
      landed: landed?.url,
      isSameDocument: landed === undefined || landed.document === first?.document,
      hasExpected: all.some(({ hasExpected }) => hasExpected),
      stopped: all.findLast(({ stopped }) => stopped)?.stopped,
    }
  }
}
