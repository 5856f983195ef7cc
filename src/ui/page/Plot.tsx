import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Point } from "../../app/runs/Views.js"
import { showTime, ticksFor } from "./Format.js"
import { link } from "./Route.js"
import { useSize } from "./Size.js"

const MOST_DOTS = 120
const HEIGHT = 220
const MARGIN = { top: 12, right: 16, bottom: 26, left: 56 }
const DAY_MS = 86_400_000

export interface Dot extends Point {
  readonly time: number
  readonly value: number
}

export const showNumber = (value: number): string => value.toLocaleString(undefined, { maximumFractionDigits: 6 })

const showTick = (time: number, span: number): string =>
  new Date(time).toLocaleString(
    undefined,
    span > 300 * DAY_MS
      ? { month: "short", year: "numeric" }
      : {
          month: "short",
          day: "numeric",
          ...(span < 6 * DAY_MS && { hour: "numeric", minute: "2-digit" }),
          ...(span < 600_000 && { second: "2-digit" }),
        },
  )

export const Plot = ({
  dots,
  lines,
}: {
  readonly dots: ReadonlyArray<Dot>
  readonly lines: ReadonlyArray<string>
}): VNode => {
  const [box, width] = useSize()
  const [pickedId, setPicked] = useState<string | undefined>(undefined)
  const picked = dots.find(({ runId }) => runId === pickedId)
  const pick = (dot: Dot | undefined): void => setPicked(dot?.runId)
  const values = dots.map(({ value }) => value)
  const ticks = ticksFor(Math.min(...values), Math.max(...values), 4)
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)]
  const [first = 0, last = 0] = [dots[0]?.time, dots.at(-1)?.time]
  const x = (time: number): number =>
    MARGIN.left + (last > first ? (time - first) / (last - first) : 0.5) * (width - MARGIN.left - MARGIN.right)
  const y = (value: number): number =>
    MARGIN.top + ((high - value) / (high - low || 1)) * (HEIGHT - MARGIN.top - MARGIN.bottom)
  const gaps = last > first ? Math.max(1, Math.floor(width / 220)) : 0
  const times = Array.from({ length: gaps + 1 }, (_, index) => first + ((last - first) * index) / (gaps || 1))
  const anchorAt = (index: number): "start" | "middle" | "end" =>
    index === 0 ? "start" : index === gaps ? "end" : "middle"
  const nearest = ({ clientX, clientY }: MouseEvent): Dot => {
    const { left = 0, top = 0 } = box.current?.getBoundingClientRect() ?? {}
    const away = (dot: Dot): number => Math.hypot(x(dot.time) - clientX + left, y(dot.value) - clientY + top)
    return dots.reduce((best, dot) => (away(dot) < away(best) ? dot : best))
  }
  // A finger has not hovered before it taps. A click by the keyboard has no place.
  const aim = (event: MouseEvent & { readonly currentTarget: HTMLAnchorElement }): void => {
    if (event.detail > 0) event.currentTarget.href = link(["runs", nearest(event).runId])
  }
  const step = (event: KeyboardEvent): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key]
    if (by) pick(dots[dots.findIndex(({ runId }) => runId === picked?.runId) + by] ?? picked)
  }
  const dot = picked ?? dots.at(-1)
  return (
    <div class="plot" ref={box}>
      <a
        href={link(["runs", dot?.runId ?? ""])}
        onClick={aim}
        onPointerMove={(event) => pick(nearest(event))}
        onPointerLeave={() => pick(undefined)}
        onFocus={() => pick(dot)}
        onBlur={() => pick(undefined)}
        onKeyDown={step}
      >
        <svg
          width={width}
          height={HEIGHT}
          role="img"
          aria-label={`${dot && showNumber(dot.value)} on ${showTime(dot?.startedAt ?? "")}. The arrow keys choose a Run, and Enter opens it.`}
        >
          {ticks.map((tick) => (
            <g key={tick}>
              <line x1={MARGIN.left} x2={width - MARGIN.right} y1={y(tick)} y2={y(tick)} />
              <text x={MARGIN.left - 10} y={y(tick) + 4} text-anchor="end">
                {tick.toLocaleString(undefined, {
                  notation: Math.abs(tick) < 1e5 ? "standard" : "compact",
                  maximumSignificantDigits: 5,
                })}
              </text>
            </g>
          ))}
          {times.map((time, index) => (
            <text key={time} x={x(time)} y={HEIGHT - 6} text-anchor={anchorAt(index)}>
              {showTick(time, last - first)}
            </text>
          ))}
          {lines.map((inputs, index) => {
            const line = dots.filter((each) => each.inputs === inputs)
            return (
              <g key={inputs} class={`series s${index}`}>
                <polyline points={line.map(({ time, value }) => `${x(time)},${y(value)}`).join(" ")} />
                {line
                  .filter((each) => dots.length <= MOST_DOTS || line.length === 1 || each.runId === picked?.runId)
                  .map(({ runId, time, value }) => (
                    <circle key={runId} cx={x(time)} cy={y(value)} r={runId === picked?.runId ? 5 : 2.5} />
                  ))}
              </g>
            )
          })}
        </svg>
      </a>
      {picked && (
        <div
          class="tip"
          style={{
            top: `${y(picked.value)}px`,
            ...(x(picked.time) > width / 2
              ? { right: `${width - x(picked.time) + 12}px` }
              : { left: `${x(picked.time) + 12}px` }),
          }}
        >
          <b>{showNumber(picked.value)}</b>
          <span>{showTime(picked.startedAt)}</span>
          <span>{picked.inputs}</span>
        </div>
      )}
    </div>
  )
}
