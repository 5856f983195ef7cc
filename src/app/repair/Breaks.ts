import * as Effect from "effect/Effect"
import type { Break } from "../../authoring/repair/Mend.js"
import type { Proposal } from "../../authoring/repair/Rank.js"
import type { Request } from "../../authoring/repair/Repair.js"
import type { BrowserCode } from "../../core/domain/Codes.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { showFinder } from "../../core/domain/Locator.js"
import type { Snapshot } from "../../core/domain/Snapshot.js"
import { showTarget } from "../../core/domain/Target.js"
import { collapse, quote } from "../../core/domain/Text.js"

/* Old beside new, for a person to judge. */

export interface CandidateView {
  readonly element: string
  readonly score: number
  readonly reasons: ReadonlyArray<string>
  readonly vetoes: ReadonlyArray<string>
}

export interface BreakView {
  readonly op: number | undefined
  /** For an op inside that one: its number, such as `3.2`, and its round. */
  readonly nested: string | undefined
  readonly round: string | undefined
  readonly part: string
  readonly old: string
  /** Whether the first candidate clearly wins. */
  readonly clear: boolean
  readonly candidates: ReadonlyArray<CandidateView>
}

/** The index of a candidate; that the person will point at the element in the window; or that none is right. */
export type Choice = number | "point" | undefined

export interface Judge {
  /** Gets each break as it is found, and its op in words. */
  readonly onBreak: (broken: BreakView, at: string | undefined) => void
  /** Has a person choose. Without it, only a clear winner is taken. */
  readonly ask?:
    | ((broken: BreakView, snapshot: Effect.Effect<Snapshot | undefined>, canPoint: boolean) => Effect.Effect<Choice>)
    | undefined
  /** Whether the browser is to show them its window, where it can. They are then asked even where there is no candidate. */
  readonly hasWindow?: boolean | undefined
}

const candidateView = ({ candidate, score, reasons, vetoes }: Proposal): CandidateView => {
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

const stateOf = ({ part, status }: Break): string =>
  `${showFinder(part.element?.finder ?? part.target)} ${STATES[status]}`

const CODES: Readonly<Partial<Record<Break["status"], BrowserCode>>> = {
  drifted: "locator_drifted",
  ambiguous: "locator_ambiguous",
  disputed: "locator_ambiguous",
  unreadable: "extract_invalid",
}

export const byHand = (name: string, what: string): string =>
  `export the ops of ${name}, edit ${what}, and record it again`

/** Puts each break of a repair before the judge, and keeps them. */
export const chooser = (
  recording: string,
  toChoose: string,
  { onBreak, ask, hasWindow }: Judge,
): Pick<Request, "choose"> & { readonly breaks: ReadonlyArray<BreakView> } => {
  const breaks: Array<BreakView> = []
  const choose: Request["choose"] = (broken, { op, nested, round, at }) =>
    Effect.gen(function* () {
      const { part, proposals, isClear, obstacle, status, url } = broken
      const view = {
        op,
        nested,
        round,
        part: part.key,
        old: stateOf(broken),
        clear: isClear,
        candidates: proposals.map(candidateView),
      }
      breaks.push(view)
      onBreak(view, at)
      const snapshot = Effect.orElseSucceed(broken.snapshot, () => undefined)
      const point = hasWindow ? broken.point : undefined
      if (!ask && isClear && proposals[0]) return proposals[0]
      while (ask && (proposals.length > 0 || point)) {
        const choice = yield* ask(view, snapshot, point !== undefined)
        const chosen = choice === "point" ? point && (yield* point) : proposals[choice ?? -1]
        if (chosen) return chosen
        // One who has given up pointing may yet take a candidate.
        if (choice !== "point" || !point) break
      }
      const edit = byHand(recording, `${part.key} in op ${nested ?? op}`)
      const [why, hint] =
        proposals.length === 0
          ? [
              obstacle,
              `If these inputs find nothing, give others with --input.\n${ask ? "" : `${toChoose}\n`}Or: ${edit}.`,
            ]
          : ask
            ? ["no candidate was chosen", `To name the element yourself: ${edit}.`]
            : [obstacle, `${toChoose}\nOr: ${edit}.`]
      const message = `${view.old} on ${url}, and ${why}. Nothing was saved.`
      return yield* new Diagnostic({ code: `tool.browser.${CODES[status] ?? "locator_missing"}`, message, hint })
    })
  return { breaks, choose }
}
