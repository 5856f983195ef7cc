import type { VNode } from "preact"
import type { ChartView } from "../../app/runs/Views.js"
import { own } from "../../core/domain/Json.js"
import { showCount } from "./Format.js"
import { useAnswer } from "./Load.js"
import { type Dot, Plot, showNumber } from "./Plot.js"
import { changed, type Route } from "./Route.js"
import { Choice } from "./Widgets.js"

/** As many as there are colours. */
const MOST_LINES = 6

const byName = new Intl.Collator(undefined, { numeric: true }).compare

interface PickerProps {
  readonly label: string
  readonly options: ReadonlyArray<string>
  readonly onPick: (inputs: string) => void
}

/** A field with suggestions, since there may be thousands. Enter takes the first that has the typed text. */
const LinePicker = ({ label, options, onPick }: PickerProps): VNode => {
  const take = (field: HTMLInputElement, inputs: string | undefined): void => {
    if (inputs === undefined) return
    field.value = ""
    onPick(inputs)
  }
  const meantBy = (typed: string): string | undefined =>
    options.find((each) => each === typed) ?? options.find((each) => each.toLowerCase().includes(typed.toLowerCase()))
  return (
    <>
      <input
        list="chart-lines"
        aria-label={label}
        placeholder={label}
        onInput={({ currentTarget: field, inputType }) => {
          const isSuggestion = !inputType || inputType === "insertReplacementText"
          if (isSuggestion)
            take(
              field,
              options.find((each) => each === field.value),
            )
        }}
        onKeyDown={({ currentTarget: field, key }) =>
          key === "Enter" && field.value && take(field, meantBy(field.value))
        }
      />
      <datalist id="chart-lines">
        {options.map((inputs) => (
          <option key={inputs} value={inputs} />
        ))}
      </datalist>
    </>
  )
}

/** One of a Flow's numeric outputs over time, with a line for each set of inputs. */
export const FlowChart = ({ flow, route }: { readonly flow: string; readonly route: Route }): VNode | null => {
  const { value, isStale } = useAnswer<ChartView>(["flows", flow])
  const { points = [], isPartial } = value ?? {}
  const names = [...new Set(points.flatMap(({ numbers }) => Object.keys(numbers)))]
  const name = names.find((each) => each === route.query.get("output")) ?? names[0]
  if (isStale || name === undefined) return null
  const series = new Map<string, Array<Dot>>()
  for (const point of points.toReversed()) {
    const value = own(point.numbers, name)
    const dot = value !== undefined && { ...point, value, time: Date.parse(point.startedAt) }
    if (dot && !series.get(point.inputs)?.push(dot)) series.set(point.inputs, [dot])
  }
  const lengthOf = (inputs: string): number => series.get(inputs)?.length ?? 0
  const chosen = [...new URLSearchParams(route.query.get("lines") ?? "").keys()].filter(lengthOf).slice(-MOST_LINES)
  const longest = [...series.keys()].sort((a, b) => lengthOf(b) - lengthOf(a)).slice(0, MOST_LINES)
  const lines = chosen.length > 0 ? chosen : longest.sort(byName)
  const dots = lines
    .flatMap((inputs) => series.get(inputs) ?? [])
    .sort((a, b) => a.time - b.time || (a.runId < b.runId ? -1 : 1))
  const others = [...series.keys()].filter((inputs) => !chosen.includes(inputs)).sort(byName)
  const show = (wanted: ReadonlyArray<string>): void =>
    location.replace(changed(route, { lines: wanted.map(encodeURIComponent).join("&") || undefined }))
  const choose = (output: string): void => location.replace(changed(route, { output }))
  return (
    <figure class="card chart">
      <figcaption>
        {names.length > 1 ? <Choice label="Output" options={names} value={name} onPick={choose} /> : <h2>{name}</h2>}
        <span class="dim">
          in {showCount(dots.length, "successful Run")}
          {series.size > lines.length && `, for ${lines.length} of ${series.size.toLocaleString()} sets of inputs`}
          {isPartial && ". Reading earlier Runs…"}
        </span>
        {series.size > 1 && (
          <LinePicker
            label={chosen.length > 0 ? "Add a line" : "Choose a line"}
            options={others}
            onPick={(inputs) => show([...chosen, inputs])}
          />
        )}
        <ul class="legend">
          {lines.map((inputs, index) => (
            <li key={inputs} class={`s${index}`}>
              <span title={inputs}>{inputs || "latest"}</span> <b>{showNumber(series.get(inputs)?.[0]?.value ?? 0)}</b>
              {chosen.length > 0 && (
                <button
                  type="button"
                  aria-label={`Remove ${inputs}`}
                  onClick={() => show(chosen.filter((each) => each !== inputs))}
                >
                  ×
                </button>
              )}
            </li>
          ))}
        </ul>
      </figcaption>
      <Plot key={name} dots={dots} lines={lines} />
    </figure>
  )
}
