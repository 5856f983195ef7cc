import { Diagnostic, type DiagnosticData } from "../domain/Diagnostic.js"
import { isObject, type Json } from "../domain/Json.js"
import { type Finder, showFinder } from "../domain/Locator.js"
import { plural, quote } from "../domain/Text.js"
import { UNVERIFIED } from "../tool/Run.js"
import type { EntryOf } from "./Entry.js"
import { hasCommitted, hasEndedWell, type PastStep } from "./History.js"

export const IN_DOUBT = "run.step.in_doubt"

const showText = (text: Json | undefined): string =>
  typeof text === "string" ? text : quote(text).replace(/^\[\{"\$secret":("[^"]*")\}\]$/, "the secret $1")

/** An effect in words: `click button "Place order"`, `POST https://…`. */
export const showEffect = ({ effect, request }: Pick<EntryOf<"intent">, "effect" | "request">): string => {
  if (!isObject(request)) return effect
  if (effect === "net.send") return `send the message ${quote(request.title)} to ${showText([request.to ?? null])}`
  if (request.op === "configure") return "open the browser"
  const verb = request.op ?? request.method ?? effect
  // The Browser's own types wrote this request.
  const target = isObject(request.target) ? showFinder(request.target as Finder) : undefined
  return [verb, target ?? (request.url === undefined ? request.key : showText(request.url))].filter(Boolean).join(" ")
}

const howToSettle = (runId: string): string =>
  [
    "Look at the site, then say which it was:",
    `It happened:  browserflow resume ${runId} --assume done`,
    `It did not:   browserflow resume ${runId} --assume not-done`,
  ].join("\n")

export const stepInDoubt = (runId: string, { start, commits, rounds, end }: PastStep): Diagnostic => {
  const round = rounds.inDoubt
  const [commit] = round?.commits ?? commits
  const ending = end?.diagnostic ? `then failed with ${end.diagnostic.code}` : "was cut off"
  const done = [
    rounds.done > 0 ? ` Its ${plural(rounds.done, "finished round")} will not be done again.` : "",
    rounds.hasBegun && !round ? " If you say that it happened, the step ends, and no further round is done." : "",
  ].join("")
  return new Diagnostic({
    code: IN_DOUBT,
    step: start?.step,
    round: round?.start.name,
    message:
      `${round ? `for ${round.start.name}, this` : "this"} step began a commit (${commit && showEffect(commit)}, at ${commit?.at}) ` +
      `and ${ending}. It may or may not have taken effect.${done}`,
    hint: howToSettle(runId),
  })
}

/** A step that its `verify` has left open. `fault` is why that could not tell, where it did not simply find nothing. */
export const leftOpen = (runId: string, step: PastStep, fault?: DiagnosticData): Diagnostic => {
  const { start, end } = step
  const said = fault ? `could not tell: ${fault.code}: ${fault.message}` : "did not find it."
  const ways = [fault?.hint, `To look again: browserflow resume ${runId}`, hasCommitted(step) && howToSettle(runId)]
  const place = { step: start?.step, hint: ways.filter(Boolean).join("\n") }
  if (hasEndedWell(step))
    return new Diagnostic({
      ...UNVERIFIED,
      ...place,
      ...(fault && { message: `this step ended well, but its verify ${said}` }),
    })
  const doubt = end?.keyHolder && end.diagnostic ? end.diagnostic : stepInDoubt(runId, step).toJSON()
  return new Diagnostic({
    ...doubt,
    message: `${doubt.message} Its verify ${said}`,
    hint: end?.keyHolder ? `${place.hint}\n${doubt.hint}` : place.hint,
  })
}

/** A step whose commit failed, and which its `verify` has shown to have done nothing. */
export const notDone = ({ start, end }: PastStep): Diagnostic =>
  new Diagnostic({
    ...end?.diagnostic,
    code: "run.step.not_done",
    step: start?.step,
    message: `its verify shows that this step was not done. It had failed with ${end?.diagnostic?.code}: ${end?.diagnostic?.message}`,
    hint: undefined,
  })

/** It is settled through the Run that has met it, since that of the holder would send its old inputs again. */
export const keyInDoubt = (step: string, holder: string, runId: string, rounds: number): Diagnostic =>
  new Diagnostic({
    code: IN_DOUBT,
    step,
    ...(rounds > 0
      ? {
          message: `the Run ${holder} has done ${plural(rounds, "round")} with the same once key, and did not finish the step.`,
          hint: `Only that Run knows which. Finish it: browserflow resume ${holder}`,
        }
      : {
          message: `the Run ${holder} began a commit with the same once key, and did not finish the step. It may or may not have taken effect.`,
          hint: howToSettle(runId),
        }),
  })
