import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import {
  nodesOf,
  type Operation,
  outputsOf,
  showOp,
  traitsOf,
  withRowWords,
} from "../../../packages-std/browser/authoring.js"
import { confine } from "../../authoring/draft/Bounds.js"
import type { Draft } from "../../authoring/draft/Draft.js"
import { changesTo, foundIn, type View, wholeOf } from "../../authoring/draft/Outline.js"
import { withoutRefs } from "../../authoring/draft/Refs.js"
import { checkUntried } from "../../authoring/draft/Rules.js"
import { Viewer } from "../../authoring/draft/Viewer.js"
import { type Ask, Warden } from "../../authoring/draft/Warden.js"
import type { Session } from "../../browser/Session.js"
import { hasCode } from "../../core/domain/Codes.js"
import { attempt, Diagnostic, type DiagnosticData, usage, type Work } from "../../core/domain/Diagnostic.js"
import { type Json, own } from "../../core/domain/Json.js"
import { promised } from "../../host/Promises.js"
import { readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { saveRecording } from "../../host/workspace/Save.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Author } from "../record/Authoring.js"
import { keepOps } from "../record/ByHand.js"
import { recordingFrom } from "../record/Continuation.js"
import { openDraft } from "../record/OpenDraft.js"
import { type Recorded, recordedOf } from "../record/Recorded.js"
import { tryOut } from "../record/Trial.js"
import { isLost, Later } from "./Later.js"
import { listOf, shortened } from "./Replies.js"
import type { Arguments } from "./Requests.js"
import { ownOrigins, type Subject, subjectOf } from "./Subject.js"
import { operationOf, textExamples } from "./Written.js"

/** What an agent is told. With an `error`, the Draft lives on all the same. */
export interface Reply {
  readonly error?: DiagnosticData | undefined
  readonly page?: string | undefined
  readonly note?: string | undefined
  /** In words, each with its number. */
  readonly ops?: ReadonlyArray<string> | undefined
  /** The op that was added, as it will be saved, and its number. */
  readonly op?: unknown
  readonly number?: number | undefined
  readonly value?: Json | undefined
}

/** Doing ops again never commits. */
const NEVER: Ask = async () => "no"

const ASTRAY = "A Run would not come to this page, so the next op must be a navigate, unless you undo."

/** An agent's work on one Draft. The page is what the ops so far lead to, for as long as getting back there repeats no commit. */
export class Sitting {
  private later = new Later([], [], false)
  private shown: View | undefined
  /** The request that has just committed, which a client may send again. */
  private justDone: string | undefined
  /** An op that is not kept has led to the page, so what is done on it would not hold in a Run. */
  private isAstray = false
  /** The page's address after each op. */
  private readonly addresses: Array<string> = []

  private constructor(
    private readonly subject: Subject,
    private readonly origins: ReadonlyArray<string>,
    private readonly draft: Draft,
    private readonly viewer: Viewer,
    private readonly warden: Warden,
  ) {}

  static open(
    request: Arguments<"open">,
    allowed: ReadonlyArray<string> | undefined,
    ask: Ask,
  ): Work<readonly [Sitting, Reply], Author | Scope.Scope> {
    return Effect.gen(function* () {
      const subject = yield* subjectOf(request)
      const { head, examples, recording, before, after } = subject
      const { url } = request
      const origins = allowed ?? ownOrigins(subject, url)
      const first =
        url === undefined ? [] : [yield* attempt(() => operationOf({ op: "navigate", url }, [], subject, origins))]
      const viewer = new Viewer(textExamples(examples))
      const warden = new Warden(head.name, origins, viewer)
      const draft = yield* openDraft(subject, {
        requests: recording?.requests,
        equip: async ({ session }) => void (await Promise.all([viewer.equip(session), warden.equip(session)])),
      })
      const sitting = new Sitting(subject, origins, draft, viewer, warden)
      yield* warden.over(draft, ask, () => draft.play(before, { around: warden.around }))
      yield* warden.over(draft, ask, () => draft.do(first, { check: warden.check }))
      const [next] = after
      const lost = next && (yield* isLost(draft, next)) ? next : undefined
      sitting.later = new Later(before, after, lost !== undefined)
      sitting.addresses[draft.ops.length] = draft.session.url
      const isTaken = !recording && versionsOf(readIndex((yield* Workspace).folder), head.name).length > 0
      const note = lost
        ? `Op ${before.length + 1} does not find its element. Do the ${lost.op} that takes its place, or what brings its element up, and save.`
        : isTaken
          ? `A tool ${head.name} exists, and saving makes this its next version.`
          : undefined
      return [sitting, { ...(yield* sitting.look()), note }] as const
    })
  }

  private get ops(): ReadonlyArray<string> {
    return listOf(this.draft.ops, this.later.after(this.draft.ops))
  }

  private withSession<A>(body: (session: Session) => Promise<A>): Work<A> {
    return promised(() => body(this.draft.session))
  }

  private get view(): Work<View> {
    return this.withSession((session) => this.viewer.view(session))
  }

  /** A page that cannot be looked at, as after `close`, must not hide what became of the op. */
  private get changes(): Effect.Effect<string> {
    return Effect.match(this.view, {
      onFailure: ({ message }) => `There is no page to show: ${message}`,
      onSuccess: (view) => {
        const changes = changesTo(this.shown, view)
        this.shown = view
        return changes
      },
    })
  }

  look(find?: string): Work<Reply> {
    return Effect.map(this.view, (view) => {
      this.justDone = undefined
      if (find?.trim()) return { page: foundIn(view, find) }
      this.shown = view
      return { page: wholeOf(view), ops: this.ops }
    })
  }

  /** Leaves the page as it is. A write that was taken has changed it, and so has another address. */
  private stay(why: string, wasTaken: boolean): string {
    const { draft } = this
    this.isAstray ||= wasTaken || draft.session.url !== this.addresses[draft.ops.length]
    return `The page stays as it is, since ${why}.${this.isAstray ? ` ${ASTRAY}` : ""}`
  }

  /** Says what has become of the page. */
  private goBack(wasTaken = false): Effect.Effect<string> {
    const { draft, warden } = this
    if (warden.hasCommitted(draft.ops)) return Effect.succeed(this.stay("going back would repeat a commit", wasTaken))
    return Effect.match(
      warden.over(draft, NEVER, () => draft.redo({ around: warden.around }, warden.check)),
      {
        onSuccess: () => {
          this.isAstray = false
          return "The ops so far were done again, so the page has new refs."
        },
        onFailure: ({ at, message }) => this.stay(`doing the ops again failed at ${at}: ${message}`, wasTaken),
      },
    )
  }

  private add(operation: Operation, ask: Ask): Work<void> {
    const { draft, warden, subject } = this
    const { length } = draft.ops
    const checkRest = (): void => {
      for (const node of nodesOf(draft.ops).slice(nodesOf(draft.ops.slice(0, length)).length))
        if (!draft.done.some(({ number, observed }) => number === node.number && observed))
          checkUntried(node, subject.head.inputs)
    }
    return warden
      .over(draft, ask, () => draft.do([operation], { check: warden.check }))
      .pipe(
        Effect.andThen(attempt(checkRest)),
        Effect.onError(() => Effect.sync(() => draft.keep(length))),
      )
  }

  do(given: Json, ask: Ask): Work<Reply> {
    return Effect.gen(this, function* () {
      const { draft, viewer, warden, subject, origins } = this
      if (this.justDone === JSON.stringify(given))
        return yield* usage(
          "this very op has just been done, and has changed the site. It was not done again.",
          "If it is to be done twice, look at the page first.",
        )
      const written = yield* this.withSession((session) =>
        withoutRefs(given, (ref, purpose) => viewer.targetOf(session, ref, purpose)),
      )
      const operation = yield* attempt(() => operationOf(written, draft.ops, subject, origins))
      if (this.isAstray && operation.op !== "navigate")
        return yield* usage("an op that was not kept has led to this page.", ASTRAY)
      const { action } = draft.session.ledger
      const result = yield* Effect.either(this.add(operation, ask))
      const wasSent = warden.hasCommitted([operation])
      this.justDone = wasSent ? JSON.stringify(given) : undefined
      if (Either.isLeft(result)) {
        const isTouched = draft.session.ledger.action > action || traitsOf(operation).guards
        const mayBeTaken = !hasCode(result.left, "tool.browser.rejected")
        const page = wasSent
          ? this.stay("the op was let through to the site: see there whether that took it", mayBeTaken)
          : isTouched
            ? yield* this.goBack()
            : ""
        return { error: result.left.toJSON(), note: `The op was not kept. ${page}`.trim(), page: yield* this.changes }
      }
      this.isAstray = false
      this.addresses[draft.ops.length] = draft.session.url
      const [name] = Object.keys(outputsOf(operation))
      const read = name === undefined ? {} : shortened(own(draft.values.output, name) ?? null)
      // A list has left its pages behind, and is itself all that they said.
      const page = traitsOf(operation).list?.next
        ? "The list's pages were turned. Look, to see where."
        : yield* this.changes
      return { number: draft.ops.length, op: withRowWords(operation), ...read, page }
    })
  }

  undo(): Work<Reply> {
    return Effect.gen(this, function* () {
      const { draft, warden } = this
      const last = draft.ops.at(-1)
      if (!last) return yield* usage("the Draft has no op to undo.", "Do one, or discard the Draft.")
      const { onlyLooks, guards } = traitsOf(last)
      const wasSent = warden.hasCommitted([last])
      const sent = wasSent ? " What it has sent stays on the site." : ""
      draft.keep(draft.ops.length - 1)
      this.justDone = undefined
      const page = onlyLooks && !guards && !this.isAstray ? "" : ` ${yield* this.goBack(wasSent)}`
      const note = `Op ${draft.ops.length + 1}, ${showOp(last)}, is undone.${sent}${page}`
      return { note, ops: this.ops, page: yield* this.changes }
    })
  }

  save(
    drop: ReadonlyArray<string | number>,
    ask: Ask,
  ): Work<Omit<Recorded, "warnings"> & { leftOut: ReadonlyArray<string> }, Author> {
    return Effect.gen(this, function* () {
      const { draft, subject } = this
      const { ops, leftOut } = yield* this.later.settle(draft, drop)
      if (draft.ops.length + ops.length <= 1)
        return yield* new Diagnostic({
          code: "record.nothing_done",
          message: "the Draft does no more than open a page.",
          hint: "Do its ops first, or discard it.",
        })
      // The page may have put off a write until now.
      const take = yield* this.warden.over(draft, ask, () => draft.take(ops))
      const recording = yield* recordingFrom(subject, take, subject.recording)
      const saved = yield* saveRecording((yield* Workspace).folder, recording)
      const trial = yield* tryOut(recording, {
        examples: subject.examples,
        equip: ({ session }) => confine(session, this.origins, (fault) => session.fail(fault)),
        howToGoOn: (op) =>
          `Open a Draft of ${recording.name} at op ${op}, and add what is missing before it, or do it anew.`,
      })
      return { ...recordedOf(recording, saved), trial, leftOut }
    })
  }

  /** Writes the ops to a file, and adds to a failure where they are. */
  abandon(failure: Diagnostic): Effect.Effect<Diagnostic, never, Workspace> {
    const { ops } = this.draft
    const all = { name: this.subject.head.name, ops: [...ops, ...this.later.after(ops)] }
    return Effect.map(Workspace, ({ folder }) => (ops.length > 1 ? keepOps(failure, all, folder) : failure))
  }
}
