import { Diagnostic } from "../domain/Diagnostic.js"
import { isObject, type Json } from "../domain/Json.js"
import { type Finder, showFinder } from "../domain/Locator.js"
import { quote } from "../domain/Text.js"
import type { EntryOf } from "./Entry.js"
import type { PastStep } from "./History.js"

export const IN_DOUBT = "run.step.in_doubt"

const showText = (text: Json | undefined): string =>
  typeof text === "string" ? text : quote(text).replace(/^\[\{"\$secret":("[^"]*")\}\]$/, "the secret $1")

/** An effect in words: `click button "Place order"`, `POST https://…`. */
export const showEffect = ({ effect, request }: Pick<EntryOf<"intent">, "effect" | "request">): string => {
  if (!isObject(request)) return effect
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

export const stepInDoubt = (runId: string, { start, commits: [commit], end }: PastStep): Diagnostic =>
  new Diagnostic({
    code: IN_DOUBT,
    step: start?.step,
    message:
      `this step began a commit (${commit && showEffect(commit)}, at ${commit?.at}) and ` +
      `${end?.diagnostic ? `then failed with ${end.diagnostic.code}` : "was cut off"}. It may or may not have taken effect.`,
    hint: howToSettle(runId),
  })

/** It is settled through the Run that has met it, since that of the holder would send its old inputs again. */
export const keyInDoubt = (step: string, holder: string, runId: string): Diagnostic =>
  new Diagnostic({
    code: IN_DOUBT,
    step,
    message: `the Run ${holder} began a commit with the same once key, and did not finish the step. It may or may not have taken effect.`,
    hint: howToSettle(runId),
  })
