import * as Effect from "effect/Effect"
import { hasCommits, nodesOf, type Recording } from "../../../packages-std/browser/authoring.js"
import { type Change, type Repaired, repair } from "../../authoring/repair/Repair.js"
import { canShowWindow } from "../../browser/launch/Launcher.js"
import { hasCode, LOCATOR_CODES } from "../../core/domain/Codes.js"
import { attempt, Diagnostic, type DiagnosticData, usage, type Work, withHint } from "../../core/domain/Diagnostic.js"
import { clip, plural } from "../../core/domain/Text.js"
import { checkProxy } from "../../core/engine/Execution.js"
import { warn } from "../../core/tool/Call.js"
import { Vault } from "../../host/secrets/Vault.js"
import { type Saved, saveRecording } from "../../host/workspace/Save.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import { commandsFor } from "../advice/Commands.js"
import type { Home } from "../Home.js"
import { type Author, type Authoring, authoring, warnOfWorld } from "../record/Authoring.js"
import { logInTo } from "../record/Login.js"
import { World } from "../World.js"
import { type BreakView, byHand, chooser, type Judge } from "./Breaks.js"
import { type Consent, committer } from "./Commits.js"
import { lastFailedUse, useInRun } from "./PastUse.js"
import { leftBehind, resolveInput, type Subject, subjectOf } from "./Subject.js"

export type { Change }

export interface RepairRequest extends Authoring, Judge, Consent {
  /** The Recording's name or ref, with a version or without. */
  readonly name: string
  /** The Run whose fault is to be mended. By default, its last failed one. */
  readonly run?: string | undefined
  /** Those that are left out are as in that Run. */
  readonly input: Readonly<Record<string, string>>
  /** Whether to save clear winners where there is nobody to `ask`. */
  readonly isConfirmed: boolean
  /** Gets the Run too, if inputs were taken from one. */
  readonly onStart: (ref: string, runId: string | undefined) => void
}

export interface Mended extends Saved {
  /** False where there was nothing to repair, and the rest describes the version that was tried. */
  readonly isSaved: boolean
  readonly changes: ReadonlyArray<Change>
  /** The newer version of its login, where it has taken one. */
  readonly login: string | undefined
  /** The numbers of those ops. */
  readonly commits: ReadonlyArray<number>
  /** The commit after which ops went unchecked. */
  readonly checkedUpTo: string | undefined
  /** The commands that repair the Recordings which have an older version of this one as their login. */
  readonly leftBehind: ReadonlyArray<string>
}

/** What was found in the browser is given also where the repair has then failed. */
type Attempt = {
  readonly breaks: ReadonlyArray<BreakView>
  /** The numbers of the commits that it has begun. */
  readonly committed: ReadonlyArray<string>
} & ({ readonly mended: Mended } | { readonly diagnostic: DiagnosticData })

const numberOf = ({ op, nested }: DiagnosticData): string | undefined => nested ?? op?.toString()

/** The ops that come after the one at which a repair stopped. */
const opsAfter = ({ recording: { ops }, stoppedAt, unchecked }: Repaired): ReadonlyArray<string> => {
  const numbers = nodesOf(ops).map(({ number }) => number)
  const later = new Set(stoppedAt === undefined ? [] : numbers.slice(numbers.indexOf(stoppedAt) + 1))
  return unchecked.filter((number) => later.has(number))
}

const uncheckedWarning = (repaired: Repaired): DiagnosticData | undefined => {
  const { recording, stoppedAt } = repaired
  const [first, ...others] = opsAfter(repaired)
  if (first === undefined) return undefined
  const rest = others.length === 0 ? `op ${first} is` : `ops ${first} to ${others.at(-1)} are`
  const commit = nodesOf(recording.ops).find(({ number }) => number === stoppedAt)?.operation.commit
  const reason = commit ? "is a commit" : "has no evidence and so counts as a commit"
  return {
    code: "repair.unchecked",
    message: `op ${stoppedAt} ${reason}, and was not done. So ${rest} unchecked.`,
  }
}

/** Those in a case that was not taken, behind a `when` that was false, or in a loop without rounds. */
const passedByWarning = (repaired: Repaired): DiagnosticData | undefined => {
  const later = new Set(opsAfter(repaired))
  const passed = repaired.unchecked.filter((number) => !later.has(number))
  if (passed.length === 0) return undefined
  return {
    code: "repair.unchecked",
    message: `these inputs do not come to ${passed.length > 1 ? "ops" : "op"} ${clip(passed.join(", "), 200)}.`,
    hint: `To check ${passed.length > 1 ? "them" : "it"} too, repair again with an --input that does.`,
  }
}

/** A Run that lost its element where a repair does not get is not mended by finding nothing wrong before it. */
const checkReach = (repaired: Repaired, failure: DiagnosticData | undefined, toCommit: string): Work<void> => {
  const { recording, stoppedAt } = repaired
  const op = failure && numberOf(failure)
  if (!op || !hasCode(failure, ...LOCATOR_CODES, "tool.browser.extract_invalid", "tool.browser.case_missing"))
    return Effect.void
  const isInLaterRound = stoppedAt !== undefined && failure.round !== undefined && !repaired.hasBeenAtFailure
  const isAfter = opsAfter(repaired).includes(op)
  if (!isAfter && !isInLaterRound) return Effect.void
  const hint = `That was in the Run. A repair cannot get there without really doing op ${stoppedAt}.\n${isAfter ? `${toCommit}\nOr` : "Instead"}: ${byHand(recording.name, `op ${op}`)}. If op ${stoppedAt} changes nothing, as a search does not, mark it commit: false there.`
  return new Diagnostic({ ...failure, step: undefined, hint })
}

const withCaseHint = (fault: Diagnostic, { name }: Recording, toChoose: string): Diagnostic =>
  hasCode(fault, "tool.browser.case_missing")
    ? withHint(
        fault,
        `Only a person can say which case this page is. Nothing was saved.\n${toChoose}\nOr: ${byHand(name, `the cases of op ${numberOf(fault)}`)}.`,
      )
    : fault

const inLogin = (fault: Diagnostic, { name, login }: Recording): Diagnostic =>
  hasCode(fault, ...LOCATOR_CODES)
    ? withHint(fault, `That is in its login. Repair ${login?.name} first, and then ${name} again.`)
    : fault

const unconfirmed = ({ changes }: Repaired): Diagnostic =>
  new Diagnostic({
    code: "repair.unconfirmed",
    message: `${changes.length > 0 ? plural(changes.length, "target") : "its login"} can be mended, but there is no terminal to ask on. Nothing was saved.`,
    hint: "To save what is shown above, run this again with --yes.",
  })

const tryToMend = (subject: Subject, request: RepairRequest): Work<Attempt, Author> =>
  Effect.gen(function* () {
    const { recording, contract, path, newerLogin, nextVersion } = subject
    const [{ folder }, world, commands] = yield* Effect.all([Workspace, World, commandsFor("here")])
    const run = yield* request.run === undefined ? lastFailedUse(recording.name) : useInRun(recording.name, request.run)
    yield* checkProxy(`the Run ${run?.runId}`, run?.usedProxy, world.proxy)
    // The same repair, though another Run may have failed by then.
    const again = [
      request.name,
      ...(run ? ["--run", request.run === undefined || request.run === "last" ? run.runId : request.run] : []),
      ...Object.entries(request.input).flatMap(([name, value]) => ["--input", `${name}=${value}`]),
    ]
    const toChoose = `Choose on a terminal, with: ${commands.of("repair", ...again)}`
    const caution = run?.hasCommitted
      ? "That Run has begun a commit already. So as not to repeat it, add --input values that you can undo.\n"
      : ""
    const toCommit = `${caution}To have that done: ${commands.of("repair", ...again, "--allow-commits", ...(request.ask ? [] : ["--yes"]))}`
    const failure = run?.ref === contract.ref ? run.diagnostic : undefined
    const input = yield* resolveInput(recording, run, request.input, request.world.secrets)
    const isFromRun = Object.entries(recording.inputs).some(([name, { secret }]) => !secret && !(name in request.input))
    request.onStart(contract.ref, isFromRun ? run?.runId : undefined)
    yield* warnOfWorld

    const { breaks, choose } = chooser(recording.name, toChoose, request)
    const { committed, mayCommit } = committer(request, input, run, yield* Vault)
    const logIn = logInTo(recording.login, input).pipe(
      Effect.mapError((fault) => inLogin(fault, recording)),
      Effect.provideService(World, world),
    )
    const mend = Effect.gen(function* () {
      const { browser } = world.servicesFor()
      const repaired = yield* Effect.mapError(
        repair({ browser, recording, input, logIn, failed: failure, choose, mayCommit }),
        (fault) => withCaseHint(fault, recording, toChoose),
      )
      const unchecked = uncheckedWarning(repaired)
      for (const warning of [passedByWarning(repaired), unchecked]) if (warning) yield* warn(warning)

      const isSaved = repaired.changes.length > 0 || newerLogin !== undefined
      if (!isSaved) yield* checkReach(repaired, failure, toCommit)
      else if (!request.isConfirmed && !request.ask) return yield* unconfirmed(repaired)
      return {
        ...(isSaved ? yield* saveRecording(folder, repaired.recording, nextVersion) : { contract, path, isNew: false }),
        isSaved,
        changes: repaired.changes,
        login: newerLogin,
        commits: recording.ops.flatMap((op, index) => (hasCommits([op]) ? index + 1 : [])),
        checkedUpTo: unchecked && repaired.stoppedAt,
        leftBehind: leftBehind(folder, recording.name).map((name) => commands.of("repair", name)),
      }
    })
    return yield* Effect.match(mend, {
      onSuccess: (mended) => ({ mended, breaks, committed }),
      onFailure: (fault) => ({ diagnostic: fault.toJSON(), breaks, committed }),
    })
  })

/** Finds a Recording's elements again on the live site, and saves a new version. */
export const repairRecording = (
  request: RepairRequest,
): Work<Attempt & { readonly warnings: ReadonlyArray<DiagnosticData> }, Home> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    const subject = yield* attempt(() => subjectOf(folder, request.name))
    if (request.allowsCommits && !request.isConfirmed && !request.ask)
      return yield* usage(
        "without a terminal, --allow-commits needs --yes, or its commits would be done and nothing saved.",
      )
    const hasWindow = request.hasWindow === true && canShowWindow(request.world)
    const world = { ...request.world, headed: request.world.headed || hasWindow }
    return yield* authoring({ ...request, world }, tryToMend(subject, { ...request, hasWindow }))
  })
