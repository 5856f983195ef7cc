import type { VNode } from "preact"
import type { BatchView, Counts } from "../../app/runs/Views.js"
import type { Route } from "./Route.js"
import { Badge, Segments } from "./Widgets.js"

/* How many Runs, or rows of a batch, stand each way. */

/** The first that any row of a batch has is the batch's own. */
const STATUSES = ["running", "queued", "failed", "damaged", "interrupted", "unreached", "succeeded"] as const

export const showStatus = (status: keyof Counts): string => (status === "unreached" ? "not started" : status)

export const showCounts = (counts: Counts): string =>
  STATUSES.toReversed()
    .flatMap((status) => (counts[status] ? `${counts[status].toLocaleString()} ${showStatus(status)}` : []))
    .join(", ")

export const BatchBadge = ({ batch: { counts } }: { readonly batch: BatchView }): VNode => {
  const tone = STATUSES.find((status) => counts[status]) ?? "succeeded"
  return <Badge tone={tone} text={tone === "unreached" ? "unfinished" : undefined} />
}

export const StatusFilter = ({
  counts,
  route,
}: {
  readonly counts: Counts | undefined
  readonly route: Route
}): VNode => (
  <Segments
    label="Status"
    route={route}
    name="status"
    options={[
      [undefined, "all", counts && Object.values(counts).reduce((sum, count) => sum + count, 0)],
      ...STATUSES.toReversed().map((status) => [status, showStatus(status), counts?.[status]] as const),
    ]}
  />
)
