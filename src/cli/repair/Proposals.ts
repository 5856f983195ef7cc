import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import type { Break } from "../../authoring/repair/Mend.js"
import type { Proposal } from "../../authoring/repair/Rank.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { showFinder } from "../../core/domain/Locator.js"
import { showTarget } from "../../core/domain/Target.js"
import { collapse, quote } from "../../core/domain/Text.js"

/* Old beside new, for a person to judge. */

export interface Shown {
  readonly element: string
  readonly score: number
  readonly reasons: ReadonlyArray<string>
  readonly vetoes: ReadonlyArray<string>
}

export const shown = ({ candidate, score, reasons, vetoes }: Proposal): Shown => {
  const { role, facts, cell, beside, rewrites: [rewrite] = [] } = candidate
  const words = cell === undefined ? (facts.name ?? facts.text) : collapse(cell ?? "")
  const neighbour = (cell === undefined ? undefined : (facts.column ?? facts.caption)) ?? beside[0]
  const element = [
    (cell === undefined && words && role) || facts.kind,
    words && quote(words, 50),
    neighbour && !words?.includes(neighbour) && `beside ${quote(neighbour, 30)}`,
    rewrite && `as ${showTarget(rewrite.target)}`,
  ]
  return { element: element.filter(Boolean).join(" "), score: Math.round(score * 100) / 100, reasons, vetoes }
}

const STATES: Readonly<Record<Break["status"], string>> = {
  found: "is found",
  drifted: "is found only by its lesser locators",
  missing: "is missing",
  ambiguous: "matches several elements",
  disputed: "has locators that disagree",
  unreadable: "does not read as it should",
}

export const stateOf = ({ part, status }: Break): string =>
  `${showFinder(part.element?.finder ?? part.target)} ${STATES[status]}`

export const showBreak = (broken: Break, { at }: Pick<DiagnosticData, "at">, most: number): string => {
  const { part, proposals } = broken
  const lines = proposals.slice(0, most).flatMap((proposal, index) => {
    const { element, score, reasons, vetoes } = shown(proposal)
    return [
      `${index === 0 ? "New:" : "    "} ${index + 1}. ${element}  ${score.toFixed(2)}`,
      ...reasons.map((reason) => `        + ${reason}`),
      ...vetoes.map((veto) => `        - ${veto}`),
    ]
  })
  return [`! ${at}${part.key === "target" ? "" : `, its ${part.key}`}`, `Old: ${stateOf(broken)}`, ...lines].join(
    "\n  ",
  )
}

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY

/** Undefined where the person takes none. Enter alone takes only a clear winner. */
export const ask = ({ proposals, isClear }: Break): Effect.Effect<Proposal | undefined> =>
  Effect.acquireUseRelease(
    Effect.sync(() => createInterface({ input: process.stdin, output: process.stderr })),
    (reader) =>
      Effect.async<Proposal | undefined>((resume) => {
        const choices = proposals.length === 1 ? "1" : `1-${proposals.length}`
        reader.setPrompt(`  Use which? ${choices}, or n for none [${isClear ? "1" : "n"}]: `)
        reader.on("line", (line) => {
          const answer = line.trim().toLowerCase() || (isClear ? "1" : "n")
          const isYes = /^y(es)?$/.test(answer) && (isClear || proposals.length === 1)
          const chosen = proposals[isYes ? 0 : Number(answer) - 1]
          if (chosen || /^(no?|none|q)$/.test(answer)) resume(Effect.succeed(chosen))
          else reader.prompt()
        })
        reader.once("close", () => resume(Effect.succeed(undefined)))
        reader.once("SIGINT", () => process.emit("SIGINT", "SIGINT"))
        reader.prompt()
      }),
    (reader) => Effect.sync(() => reader.close()),
  )
