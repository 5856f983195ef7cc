import type { PartView, RunView, StepView } from "../../app/runs/Views.js"
import { link } from "./Route.js"

/** What can be selected in a Run: the Run itself, an attempt at a step, or a part of one. */
export interface Row {
  readonly href: string
  readonly step?: StepView
  readonly part?: PartView
  /** The rounds that it is in. */
  readonly rounds?: ReadonlyArray<PartView>
  /** Other parts are inside it. */
  readonly isParent?: boolean
}

export const rowsOf = (runId: string, { steps }: RunView): ReadonlyArray<Row> => {
  const path = ["runs", runId]
  const seen = new Map<string, number>()
  return [
    { href: link(path, { show: "run" }) },
    ...steps.flatMap((step) => {
      // Counted here, since a Tool's own steps start at 1 again in each attempt of their caller.
      const count = (seen.get(step.path) ?? 0) + 1
      seen.set(step.path, count)
      const query = { step: step.path, attempt: count > 1 ? count : undefined }
      let open: ReadonlyArray<PartView> = []
      const parts = step.parts.map((part, index) => {
        const { depth = 0, isRound } = part
        const rounds = open.filter((round) => (round.depth ?? 0) < depth)
        open = isRound ? [...rounds, part] : rounds
        const isParent = (step.parts[index + 1]?.depth ?? 0) > depth
        return { href: link(path, { ...query, op: index + 1 }), step, part, rounds, isParent }
      })
      return [{ href: link(path, query), step }, ...parts]
    }),
  ]
}

/** Where a Run went wrong, or has got to. */
export const causeIn = (rows: ReadonlyArray<Row>, { status, diagnostic }: RunView): Row | undefined => {
  if (status === "succeeded") return undefined
  const isCause = ({ step, part }: Row): boolean => {
    const { status: own, diagnostic: fault } = part ?? step ?? {}
    if (diagnostic) return fault?.message === diagnostic.message && (part !== undefined || !step?.retried)
    return own === "failed" || own === "interrupted" || own === "running"
  }
  const current = rows.filter(({ step }) => step && !step.retried)
  return current.findLast(isCause) ?? current.findLast(({ step, part }) => !part && step?.path === diagnostic?.step)
}

export const selectedIn = (rows: ReadonlyArray<Row>, runId: string, query: URLSearchParams): Row | undefined => {
  const [show, step, attempt, op] = ["show", "step", "attempt", "op"].map((name) => query.get(name) ?? undefined)
  const href = link(["runs", runId], { show, step, attempt, op })
  return rows.find((row) => row.href === href)
}

export const nameOf = ({ path }: StepView): string => path.replace(/^.*\//, "") || "program"
