import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Value } from "../../app/runs/Views.js"
import { isList, isObject, type Json, type JsonObject } from "../../core/domain/Json.js"
import { clip } from "../../core/domain/Text.js"
import { showCount } from "./Format.js"
import { bundle } from "./Load.js"
import { currentRoute, pathOf } from "./Route.js"
import { useFirst } from "./Widgets.js"

const secretIn = (json: Json): Json | undefined =>
  isObject(json) && Object.keys(json).length === 1 ? json.$secret : undefined

type Container = JsonObject | ReadonlyArray<Json>

const isBranch = (json: Json): json is Container =>
  typeof json === "object" && json !== null && Object.keys(json).length > 0 && typeof secretIn(json) !== "string"

/** A shortened list ends in a word on how many were left out. */
const showLength = (list: ReadonlyArray<Json>): string => {
  const last = list.at(-1)
  const [, rest] = (typeof last === "string" && /^… ([\d,]+) more items$/.exec(last)) || []
  return showCount(rest ? list.length - 1 + Number(rest.replaceAll(",", "")) : list.length, "item")
}

/** A value on one line. */
export const Leaf = ({ json, length }: { readonly json: Json; readonly length?: number }): VNode => {
  const secret = secretIn(json)
  if (typeof secret === "string") return <span class="tag">secret {secret}</span>
  const text = typeof json === "string" ? `"${json}"` : JSON.stringify(json)
  return <bdi class={`leaf ${typeof json}`}>{length ? clip(text, length) : text}</bdi>
}

interface Props<A extends Json> {
  readonly json: A
  /** How many levels are open at first. */
  readonly opens: number
}

const Field = ({ name, json, opens }: Props<Json> & { readonly name: string }): VNode => {
  const [isOpen, setOpen] = useState(opens > 0)
  if (!isBranch(json))
    return (
      <li>
        <span class="key">{name}</span> <Leaf json={json} />
      </li>
    )
  return (
    <li>
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <span class="key">{name}</span>{" "}
          <span class="dim">{isList(json) ? showLength(json) : !isOpen && clip(JSON.stringify(json), 60)}</span>
        </summary>
        {isOpen && <Branch json={json} opens={opens - 1} />}
      </details>
    </li>
  )
}

const Branch = ({ json, opens }: Props<Container>): VNode => {
  const all = Object.entries<Json>(json)
  const [fields, more] = useFirst(all, 30)
  return (
    <ul>
      {fields.map(([name, item]) => (
        <Field key={name} name={name} json={item} opens={isList(json) && all.length > 8 ? 0 : opens} />
      ))}
      {more && <li>{more}</li>}
    </ul>
  )
}

export const ValueTree = ({
  value: { json, wholeAt },
  opens = 2,
}: {
  readonly value: Value
  readonly opens?: number
}): VNode => (
  <div class="value">
    {wholeAt !== undefined && (
      <p class="dim shortened">
        Shortened.{" "}
        {bundle ? (
          `Line ${wholeAt} of the Journal has all of it.`
        ) : (
          <a href={`api/${pathOf([...currentRoute().path.slice(0, 2), "entries", `${wholeAt}`])}`}>Open all of it</a>
        )}
      </p>
    )}
    {isBranch(json) ? <Branch json={json} opens={opens} /> : <Leaf json={json} />}
  </div>
)
