import type { ComponentChildren, VNode } from "preact"
import { useState } from "preact/hooks"
import type { WatchOptions } from "../../../app/desk/Views.js"
import type { Condition } from "../../../app/watch/Request.js"
import { textIn } from "./Form.js"
import { refuse } from "./Send.js"

/* What a watch tells of. */

const CHANGES = ["added", "removed", "changed"] as const

export const conditionIn = (data: FormData, { numbers, lists, fields }: WatchOptions): Condition => {
  const pathIn = (choices: WatchOptions["fields"]) => choices[Number(textIn(data, "part"))]?.path ?? []
  const kind = textIn(data, "kind")
  if (kind === "change") return { kind, path: pathIn(fields) }
  if (kind === "failure") return { kind }
  if (kind === "limit")
    return {
      kind: data.get("side") === "above" ? "above" : "below",
      path: pathIn(numbers),
      limit: Number(data.get("limit")),
    }
  const [first = refuse("Choose at least one of added, removed and changed."), ...others] = CHANGES.filter((change) =>
    data.has(change),
  )
  return { kind: "rows", path: pathIn(lists), key: textIn(data, "key"), changes: [first, ...others] }
}

interface PartProps {
  readonly label: string
  readonly choices: WatchOptions["fields"]
  readonly onPick?: (index: number) => void
  readonly children?: ComponentChildren
}

const Part = ({ label, choices, onPick, children }: PartProps): VNode => (
  <select name="part" aria-label={label} onChange={({ currentTarget }) => onPick?.(Number(currentTarget.value))}>
    {children}
    {choices.map((choice, index) => (
      <option key={index} value={index}>
        {choice.label}
      </option>
    ))}
  </select>
)

const Limit = ({ numbers }: WatchOptions): VNode => {
  const [index, setIndex] = useState(0)
  const { value } = numbers[index] ?? {}
  return (
    <>
      <Part label="Number" choices={numbers} onPick={setIndex} />
      <select name="side" aria-label="Side of the limit">
        <option value="below">is below</option>
        <option value="above">is above</option>
      </select>
      <input name="limit" type="number" step="any" aria-label="Limit" required />
      {value !== undefined && <span class="dim">It was {value} last.</span>}
    </>
  )
}

const Rows = ({ lists }: WatchOptions): VNode => {
  const [index, setIndex] = useState(0)
  return (
    <>
      <Part label="List" choices={lists} onPick={setIndex} />
      {CHANGES.map((change) => (
        <label key={change} class="checkable">
          <input type="checkbox" name={change} defaultChecked /> {change}
        </label>
      ))}
      <label class="inline">
        Tell rows apart by
        <select key={index} name="key">
          {lists[index]?.keys.map((key) => (
            <option key={key}>{key}</option>
          ))}
        </select>
      </label>
    </>
  )
}

const Change = ({ fields }: WatchOptions): VNode => (
  <Part label="What changes" choices={fields}>
    <option value="-1">in the whole result</option>
  </Part>
)

export const Conditions = (options: WatchOptions): VNode => {
  const kinds = [
    ...(options.lists.length > 0 ? [{ kind: "rows", text: "Rows are added, removed or changed", Details: Rows }] : []),
    { kind: "change", text: "Anything changes", Details: Change },
    ...(options.numbers.length > 0 ? [{ kind: "limit", text: "A number passes a limit", Details: Limit }] : []),
    { kind: "failure", text: "Only when it fails", Details: undefined },
  ]
  const [chosen, choose] = useState(kinds[0]?.kind)
  return (
    <fieldset>
      <legend>Tell me when</legend>
      {kinds.map(({ kind, text, Details }) => (
        <div key={kind} class="option">
          <label class="checkable">
            <input type="radio" name="kind" value={kind} checked={kind === chosen} onChange={() => choose(kind)} />{" "}
            {text}
          </label>
          {kind === chosen && Details && (
            <div class="inline">
              <Details {...options} />
            </div>
          )}
        </div>
      ))}
      <small>A failure is always told, once, and so is the recovery.</small>
    </fieldset>
  )
}
