import * as Effect from "effect/Effect"
import { commits, type Recording } from "../../../packages-std/browser/authoring.js"
import { lastFailedRun } from "../../authoring/repair/FailedRun.js"
import type { Break } from "../../authoring/repair/Mend.js"
import { type Change, type Repaired, type Request, repair } from "../../authoring/repair/Repair.js"
import { attempt, Diagnostic, type DiagnosticData, withHint } from "../../core/domain/Diagnostic.js"
import { showTarget } from "../../core/domain/Target.js"
import { plural } from "../../core/domain/Text.js"
import { saveRecording } from "../../host/workspace/Save.js"
import { authoring } from "../Authoring.js"
import { type Result, succeeded } from "../Command.js"
import { Context } from "../Context.js"
import { type LiveValues, worldFor } from "../Running.js"
import { logInTo } from "../record/Login.js"
import { say } from "../Terminal.js"
import { ask, canAsk, type Shown, showBreak, shown, stateOf } from "./Proposals.js"
import { leftBehind, resolveInput, subjectOf } from "./Subject.js"

interface Flags extends LiveValues {
  readonly yes: boolean
  readonly input: ReadonlyArray<string>
  readonly workspace: string | undefined
}

/** A break, as `--json` gives it. */
interface Report {
  readonly op: number | undefined
  readonly part: string
  readonly old: string
  readonly clear: boolean
  readonly candidates: ReadonlyArray<Shown>
}

const CODES: Readonly<Partial<Record<Break["status"], string>>> = {
  drifted: "locator_drifted",
  ambiguous: "locator_ambiguous",
  disputed: "locator_ambiguous",
  unreadable: "extract_invalid",
}

const byHand = (name: string, what: string): string =>
  `browserflow export ${name} --format ops, edit ${what}, and record it again`

const unmended = (broken: Break, why: string, hint: string): Diagnostic =>
  new Diagnostic({
    code: `tool.browser.${CODES[broken.status] ?? "locator_missing"}`,
    message: `${stateOf(broken)} on ${broken.url}, and ${why}. Nothing was saved.`,
    hint,
  })

const uncheckedWarning = ({ recording: { ops }, stoppedAt = ops.length }: Repaired): DiagnosticData | undefined => {
  if (stoppedAt >= ops.length) return undefined
  const rest = stoppedAt + 1 === ops.length ? `op ${ops.length} is` : `ops ${stoppedAt + 1} to ${ops.length} are`
  const reason = ops[stoppedAt - 1]?.commit ? "is a commit" : "has no evidence and so counts as a commit"
  return {
    code: "repair.unchecked",
    message: `op ${stoppedAt} ${reason}, which a repair never does. So ${rest} unchecked.`,
  }
}

/** A Run that lost its element behind a commit is not mended by finding nothing wrong before it. */
const outOfReach = (
  { recording, stoppedAt }: Repaired,
  failure: DiagnosticData | undefined,
): Diagnostic | undefined => {
  const { op = 0, code = "" } = failure ?? {}
  if (!failure || stoppedAt === undefined || op <= stoppedAt || !/locator_|extract_invalid/.test(code)) return undefined
  const hint = `That was in the Run. A repair cannot get there without doing op ${stoppedAt}. Instead: ${byHand(recording.name, `op ${op}`)}.\nIf op ${stoppedAt} changes nothing, as a search does not, mark it commit: false there.`
  return new Diagnostic({ ...failure, step: undefined, hint })
}

const inLogin = (fault: Diagnostic, { name, login }: Recording): Diagnostic =>
  /locator_/.test(fault.code)
    ? withHint(fault, `That is in its login. Repair ${login?.name} first, and then ${name} again.`)
    : fault

const showChange = ({ op, part, before, after }: Change): string => {
  const [old, now] = [showTarget(before), showTarget(after)]
  return `  op ${op}${part === "target" ? "" : ` ${part}`}  ${old === now ? `${old}, with new locators` : `${old} → ${now}`}`
}

const GO_ON = "Run it again to use this version. A Flow that pins the old one, and a Run that is resumed, keep that."

const showLeftBehind = (workspace: string, login: string): ReadonlyArray<string> => {
  const commands = leftBehind(workspace, login).map((name) => `  browserflow repair ${name}`)
  return commands.length > 0
    ? ["Each Tool behind this login holds an older version of it, until you run:", ...commands]
    : []
}

export const repairing = (flags: Flags, written: string): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const context = yield* Context.open(flags)
    const subject = yield* attempt(() => subjectOf(context.workspace, written))
    const { contract, newerLogin } = subject
    const recording = { ...subject.recording, ...(newerLogin && { login: newerLogin }) }
    const { name } = recording
    const run = yield* lastFailedRun(context.store, `browser:${name}`)
    const failure = run?.ref === contract.ref ? run.diagnostic : undefined
    const world = yield* worldFor(context, { ...flags, isAuthoring: true })
    const input = yield* resolveInput(recording, run, flags, world)
    say(
      `Trying ${contract.ref}${run && Object.keys(input).length > flags.input.length ? ` with the inputs of Run ${run.runId}` : ""}.`,
    )

    const { warnings, warn, around } = authoring(context)
    const breaks: Array<Report> = []
    const isAsked = !flags.yes && canAsk()
    const choose: Request["choose"] = (broken, place) =>
      Effect.gen(function* () {
        const { part, proposals, isClear, obstacle } = broken
        breaks.push({
          op: place.op,
          part: part.key,
          old: stateOf(broken),
          clear: isClear,
          candidates: proposals.map(shown),
        })
        say(showBreak(broken, place, isClear && !isAsked ? 1 : proposals.length))
        const chosen = isAsked && proposals.length > 0 ? yield* ask(broken) : isClear ? proposals[0] : undefined
        if (chosen) return chosen
        const edit = byHand(name, `${part.key} in op ${place.op}`)
        if (proposals.length === 0)
          return yield* unmended(
            broken,
            `${obstacle}`,
            `If these inputs find nothing, give others with --input. Or: ${edit}.`,
          )
        return yield* isAsked
          ? unmended(broken, "no candidate was chosen", `To name the element yourself: ${edit}.`)
          : unmended(broken, `${obstacle}`, `Choose on a terminal, with: browserflow repair ${written}\nOr: ${edit}.`)
      })
    const failed = (diagnostic: Diagnostic): Result => {
      const document = { status: "failed", diagnostic: diagnostic.toJSON(), breaks, warnings } as const
      return { document }
    }

    yield* Effect.forEach(world.takeWarnings(), warn)

    const { browser } = world.servicesFor()
    const outcome = yield* logInTo(world, recording.login, input).pipe(
      Effect.mapError((fault) => inLogin(fault, recording)),
      Effect.andThen(repair({ browser, recording, input, failedOp: failure?.op, choose })),
      around,
      Effect.either,
    )
    if (outcome._tag === "Left") return failed(outcome.left)
    const repaired = outcome.right
    const { changes } = repaired
    const unchecked = uncheckedWarning(repaired)
    if (unchecked) yield* warn(unchecked)

    const documentFor = ({
      contract: { ref, provenance },
      path,
    }: Pick<typeof subject, "contract" | "path">): Result["document"] => {
      const marked = recording.ops.flatMap((operation, index) => (commits(operation) ? index + 1 : []))
      return succeeded({ ref, digest: provenance.source_digest, path, commits: marked, changes, breaks, warnings })
    }
    if (changes.length === 0 && !newerLogin) {
      const beyond = outOfReach(repaired, failure)
      if (beyond) return failed(beyond)
      const extent = unchecked ? ` up to op ${repaired.stoppedAt}` : ""
      const head = `✓ ${contract.ref} has nothing to repair${extent}.`
      return { document: documentFor(subject), text: [head, ...showLeftBehind(context.workspace, name)].join("\n") }
    }
    if (!flags.yes && !isAsked) {
      return failed(
        new Diagnostic({
          code: "repair.unconfirmed",
          message: `${changes.length > 0 ? plural(changes.length, "target") : "its login"} can be mended, but there is no terminal to ask on. Nothing was saved.`,
          hint: "To save what is shown above, run this again with --yes.",
        }),
      )
    }
    const saved = yield* saveRecording(context.workspace, repaired.recording, subject.nextVersion)
    const head = `✓ ${saved.contract.ref} ${saved.isNew ? "is saved in" : "has this repair already, in"} ${saved.path}`
    const pinned = newerLogin && "version" in newerLogin ? [`  login  ${newerLogin.name}@${newerLogin.version}`] : []
    const lines = [head, ...pinned, ...changes.map(showChange), GO_ON, ...showLeftBehind(context.workspace, name)]
    return { document: documentFor(saved), text: lines.join("\n") }
  }).pipe(Effect.scoped)
