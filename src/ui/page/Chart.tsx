import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Point } from "../../app/runs/Views.js"
import { own } from "../../core/domain/Json.js"
import { showCount, showTime, ticksFor } from "./Format.js"
import { useAnswer } from "./Load.js"
import { changed, link, type Route } from "./Route.js"
import { useSize } from "./Size.js"
import { Choice } from "./Widgets.js"

const MOST_LINES = 6
const MOST_DOTS = 120
const HEIGHT = 220
const MARGIN = { top: 12, right: 16, bottom: 26, left: 56 }
const DAY_MS = 86_400_000

interface Dot extends Point {
  readonly time: number
  readonly value: number
}

const showNumber = (value: number): string => value.toLocaleString(undefined, { maximumFractionDigits: 6 })

const showTick = (time: number, span: number): string =>
  new Date(time).toLocaleString(
    undefined,
    span > 300 * DAY_MS
      ? { month: "short", year: "numeric" }
      : span > 3 * DAY_MS
        ? { month: "short", day: "numeric" }
        : { timeStyle: span > 600_000 ? "short" : "medium" },
  )

const Plot = ({ dots, lines }: { readonly dots: ReadonlyArray<Dot>; readonly lines: ReadonlyArray<string> }): VNode => {
  const [box, width] = useSize()
  const [picked, pick] = useState<Dot | undefined>(undefined)
  const values = dots.map(({ value }) => value)
  const ticks = ticksFor(Math.min(...values), Math.max(...values), 4)
  const [low = 0, high = 1] = [ticks[0], ticks.at(-1)]
  const [first = 0, last = 0] = [dots[0]?.time, dots.at(-1)?.time]
  const x = (time: number): number =>
    MARGIN.left + (last > first ? (time - first) / (last - first) : 0.5) * (width - MARGIN.left - MARGIN.right)
  const y = (value: number): number =>
    MARGIN.top + ((high - value) / (high - low || 1)) * (HEIGHT - MARGIN.top - MARGIN.bottom)
  const gaps = last > first ? Math.max(1, Math.floor(width / 200)) : 0
  const times = Array.from({ length: gaps + 1 }, (_, index) => first + ((last - first) * index) / (gaps || 1))
  const anchorAt = (index: number): "start" | "middle" | "end" =>
    index === 0 ? "start" : index === gaps ? "end" : "middle"
  const point = ({ clientX, clientY }: PointerEvent): void => {
    const { left = 0, top = 0 } = box.current?.getBoundingClientRect() ?? {}
    const away = (dot: Dot): number => Math.hypot(x(dot.time) - clientX + left, (y(dot.value) - clientY + top) / 4)
    pick(dots.reduce((best, dot) => (away(dot) < away(best) ? dot : best)))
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
        onPointerMove={point}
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

/** One of a Flow's numeric outputs over time, with a line for each set of inputs. */
export const FlowChart = ({ flow, route }: { readonly flow: string; readonly route: Route }): VNode | null => {
  const { value: points = [], isStale } = useAnswer<ReadonlyArray<Point>>(["flows", flow])
  const names = [...new Set(points.flatMap(({ numbers }) => Object.keys(numbers)))]
  const name = names.find((each) => each === route.query.get("output")) ?? names[0]
  if (isStale || name === undefined) return null
  const all = points
    .flatMap((point) => {
      const value = own(point.numbers, name)
      return value === undefined ? [] : { ...point, value, time: Date.parse(point.startedAt) }
    })
    .sort((a, b) => a.time - b.time)
  const inputs = [...new Set(all.map((dot) => dot.inputs).reverse())]
  const counts = new Map(inputs.map((each) => [each, all.filter((dot) => dot.inputs === each).length]))
  const lines = inputs
    .sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0))
    .slice(0, MOST_LINES)
    .sort()
  const dots = all.filter((dot) => lines.includes(dot.inputs))
  const choose = (output: string): void => location.replace(changed(route, { output }))
  return (
    <figure class="card chart">
      <figcaption>
        {names.length > 1 ? <Choice label="Output" options={names} value={name} onPick={choose} /> : <h2>{name}</h2>}
        <span class="dim">
          in {showCount(dots.length, "successful Run")}
          {inputs.length > lines.length && `, for ${lines.length} of ${inputs.length} sets of inputs`}
        </span>
        <ul class="legend">
          {lines.map((each, index) => (
            <li key={each} class={`s${index}`}>
              <span>{each || "latest"}</span>{" "}
              <b>{showNumber(dots.findLast((dot) => dot.inputs === each)?.value ?? 0)}</b>
            </li>
          ))}
        </ul>
      </figcaption>
      <Plot key={name} dots={dots} lines={lines} />
    </figure>
  )
}
