import type { VNode } from "preact"
import { useMemo } from "preact/hooks"
import type { Span } from "../../app/runs/Views.js"
import { showDuration, ticksFor } from "./Format.js"
import { nameOf, type Row } from "./Rows.js"
import { useSize } from "./Size.js"

const MOST_LANES = 4
/** Bars that would be drawn on the same pixels are drawn once. */
const GRAIN = 400

interface Bar {
  readonly row: Row
  readonly span: Span
  readonly label: string
  readonly lane: number
}

/** Steps that ran at once go into lanes of their own, each with its ops underneath. */
const barsOf = (rows: ReadonlyArray<Row>, duration: number): ReadonlyArray<Bar> => {
  const busyUntil: Array<number> = []
  const bars = new Map<string, Bar>()
  let lane = 0
  for (const row of rows) {
    const { step, part } = row
    if (!step || (part ?? step).status === "unreached" || row.isParent || (part?.note && part.from === part.to))
      continue
    if (!part) {
      const free = [...busyUntil, 0].findIndex((until) => until <= step.from)
      lane = Math.min(MOST_LANES - 1, free)
      busyUntil[lane] = step.to
    }
    const span = part ?? step
    const cells = [span.from, span.to].map((time) => Math.round((time / duration) * GRAIN))
    bars.set(`${lane} ${!part} ${span.status} ${cells}`, { row, span, lane, label: part?.title ?? nameOf(step) })
  }
  return [...bars.values()]
}

interface Props {
  readonly rows: ReadonlyArray<Row>
  readonly selected: Row
  readonly duration: number
}

/** For the pointer. The keyboard has the same rows in the list of steps. */
export const Timeline = ({ rows, selected, duration }: Props): VNode => {
  const [box, width] = useSize()
  const total = Math.max(1, duration)
  const bars = useMemo(() => barsOf(rows, total), [rows, total])
  const percent = (ms: number): string => `${(ms / total) * 100}%`
  const extentOf = ({ from, to }: Span): Record<string, string> => ({ left: percent(from), width: percent(to - from) })
  const lanes = bars.reduce((most, { lane }) => Math.max(most, lane + 1), 0)
  const unit = total < 120_000 ? 1 : total < 7_200_000 ? 60_000 : 3_600_000
  const ticks = ticksFor(0, total / unit, Math.min(total, Math.max(2, width / 110))).map((tick) => tick * unit)
  const span = selected.part ?? selected.step
  return (
    <div class="timeline" aria-hidden="true" hidden={lanes === 0}>
      <div ref={box} style={{ height: `${20 + lanes * 40}px` }}>
        {ticks
          .filter((tick) => (1 - tick / total) * width > 44)
          .map((tick) => (
            <span key={tick} class="tick" style={{ left: percent(tick) }}>
              {tick < 1000 || unit > 1 ? showDuration(tick) : `${tick / 1000} s`}
            </span>
          ))}
        {span && span.status !== "unreached" && <span class="window" style={extentOf(span)} />}
        {bars.map(({ row, span, label, lane }) => (
          <a
            key={row.href}
            href={row.href}
            tabIndex={-1}
            class={`span ${span.status} ${row.part ? "part" : "step"}`}
            style={{ ...extentOf(span), top: `${20 + lane * 40 + (row.part ? 19 : 0)}px` }}
            title={`${label}: ${showDuration(span.to - span.from)}`}
          >
            {((span.to - span.from) / total) * width > 36 && label}
          </a>
        ))}
      </div>
    </div>
  )
}
