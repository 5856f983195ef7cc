import type { VNode } from "preact"
import { isList, isObject, type Json, type JsonObject, own } from "../../../core/domain/Json.js"
import { showValue } from "../../../core/domain/Shown.js"
import { clip } from "../../../core/domain/Text.js"
import { showCount } from "../Format.js"

const SHOWN_ROWS = 8

const isTable = (value: Json): value is ReadonlyArray<JsonObject> =>
  isList(value) && value.length > 0 && value.every(isObject)

const Rows = ({ rows }: { readonly rows: ReadonlyArray<JsonObject> }): VNode => {
  const shown = rows.slice(0, SHOWN_ROWS)
  const names = [...new Set(shown.flatMap(Object.keys))]
  return (
    <div class="scrolls">
      <table class="glance">
        <thead>
          <tr>
            {names.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {names.map((name) => (
                <td key={name}>
                  <bdi>{clip(showValue(own(row, name)), 120)}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

/** A glance at what a Run gave. Its own page has all of it. */
export const Output = ({ output }: { readonly output: Json }): VNode => (
  <dl class="output">
    {Object.entries(isObject(output) || output === null ? (output ?? {}) : { output }).map(([name, value]) => (
      <div key={name}>
        <dt>
          {name}
          {isList(value) && ` · ${showCount(value.length, isTable(value) ? "row" : "item")}`}
        </dt>
        <dd>{isTable(value) ? <Rows rows={value} /> : <bdi>{clip(showValue(value), 600) || "–"}</bdi>}</dd>
      </div>
    ))}
  </dl>
)
