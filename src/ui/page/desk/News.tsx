import type { VNode } from "preact"
import type { News } from "../../../app/desk/Views.js"
import { capitalised, showTime } from "../Format.js"
import { BatchBadge, showCounts } from "../Status.js"
import { Badge } from "../Widgets.js"
import { linkToRun } from "./Progress.js"

const RELATIVE = new Intl.RelativeTimeFormat("en")
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const

const When = ({ time }: { readonly time: number }): VNode => {
  const ms = time - Date.now()
  const [unit, size] = UNITS.find(([, length]) => Math.abs(ms) >= length) ?? []
  const iso = new Date(time).toISOString()
  return (
    <time dateTime={iso} title={showTime(iso)}>
      {unit && size ? RELATIVE.format(Math.round(ms / size), unit) : ms > 0 ? "within a minute" : "just now"}
    </time>
  )
}

/** The last result, as a link to all of it. */
export const Last = ({ last }: Pick<News, "last">): VNode => {
  if (!last) return <p class="last dim">Not run yet</p>
  const isBatch = "batchId" in last
  const time = Date.parse(last.startedAt)
  return (
    <a class="last" href={linkToRun(last)}>
      <span class="clipped">
        <bdi>{isBatch ? showCounts(last.counts) : last.status === "failed" ? capitalised(last.said) : last.said}</bdi>
      </span>
      <span class="dim clipped">
        {isBatch ? <BatchBadge batch={last} /> : <Badge tone={last.status} />} {time > 0 && <When time={time} />}
        {!isBatch && last.given && <bdi> · {last.given}</bdi>}
      </span>
    </a>
  )
}

export const Next = ({ state, next }: Pick<News, "state" | "next">): VNode | null => {
  if (state === "paused" || state === "waiting" || state === "broken")
    return <p class="state">{{ paused: "Paused", waiting: "Waits for a secret", broken: "Cannot run" }[state]}</p>
  if (next === undefined) return null
  return <p class="dim">Next: {next > Date.now() ? <When time={next} /> : "now"}</p>
}
