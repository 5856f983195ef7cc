import type { ComponentChildren, VNode } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import type { RunStatus, Status } from "../../app/runs/Views.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { capitalised } from "./Format.js"
import { changed, currentRoute, type Route } from "./Route.js"

type Tone = Status | RunStatus | "warning"

/** Each has a shape of its own, so that none is told by colour alone. */
const GLYPHS: Readonly<Record<Tone, string>> = {
  succeeded: "M4.8 8.3l2.2 2.2 4.2-4.7",
  failed: "M5.5 5.5l5 5m0-5l-5 5",
  running: "M6.6 5.4v5.2L10.8 8z",
  queued: "M8 4.8V8l2.2 1.4",
  interrupted: "M6.4 5.4v5.2m3.2-5.2v5.2",
  damaged: "M9 4.4L6.4 8h3.2L7 11.6",
  warning: "M8 4.6v4m0 2.6v.1",
  skipped: "M5.2 8h5.6",
  unreached: "",
}

export const Icon = ({ tone }: { readonly tone: Tone }): VNode => (
  <svg class={`icon ${tone}`} viewBox="0 0 16 16" role="img" aria-label={tone === "unreached" ? "not reached" : tone}>
    <circle cx="8" cy="8" r="7" />
    <path d={GLYPHS[tone]} />
  </svg>
)

export const Badge = ({ tone, text }: { readonly tone: Tone; readonly text?: string | undefined }): VNode => (
  <span class={`badge ${tone}`}>
    <span aria-hidden="true">
      <Icon tone={tone} />
    </span>
    {text ?? (tone === "unreached" ? "not reached" : tone)}
  </span>
)

export const Commit = (): VNode => (
  <span class="tag commit" title="It changes something outside, and is never repeated by itself">
    commit
  </span>
)

export const Command = ({ command }: { readonly command: string }): VNode => {
  const [copied, setCopied] = useState(false)
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(command)
    setCopied(true)
    setTimeout(setCopied, 1500, false)
  }
  return (
    <span class="command">
      <code>{command}</code>
      <button type="button" onClick={copy} aria-label={`Copy ${command}`}>
        {copied ? "Copied" : "Copy"}
      </button>
    </span>
  )
}

interface NoticeProps {
  readonly tone: Tone
  readonly diagnostic: Pick<DiagnosticData, "message" | "hint"> & { readonly code: string }
  readonly where?: ComponentChildren
  readonly children?: ComponentChildren
}

export const Notice = ({ tone, diagnostic: { code, message, hint }, where, children }: NoticeProps): VNode => {
  const [headline = "", ...rest] = message.split("\n")
  return (
    <section class={`notice ${tone}`}>
      <Icon tone={tone} />
      <div class="said">
        <p class="headline">{capitalised(headline)}</p>
        {rest.length > 0 && <pre>{rest.join("\n")}</pre>}
        <p class="dim">
          {code && <code class="code">{code}</code>} {where}
        </p>
        {hint && <p class="hint">{hint}</p>}
      </div>
      {children}
    </section>
  )
}

interface TitledProps {
  readonly title: string
  readonly children?: ComponentChildren
}

export const Section = ({ title, children }: TitledProps): VNode => (
  <section class="section">
    <h3>{title}</h3>
    {children}
  </section>
)

export const Facts = ({ facts }: { readonly facts: ReadonlyArray<readonly [string, ComponentChildren]> }): VNode => (
  <dl class="facts">
    {facts
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
)

export const Empty = ({ title, children }: TitledProps): VNode => (
  <div class="empty">
    <h2>{title}</h2>
    {children}
  </div>
)

interface ChoiceProps {
  readonly label: string
  readonly options: ReadonlyArray<string>
  /** What is shown for each, where that is not the option itself. */
  readonly texts?: ReadonlyArray<string>
  readonly value: string
  readonly onPick: (option: string) => void
}

export const Choice = ({ label, options, texts = options, value, onPick }: ChoiceProps): VNode => (
  <select aria-label={label} value={value} onChange={({ currentTarget }) => onPick(currentTarget.value)}>
    {options.map((option, index) => (
      <option key={option} value={option}>
        {texts[index]}
      </option>
    ))}
  </select>
)

/** The arrow keys move among the rows' links. */
export const walkRows = (event: KeyboardEvent): void => {
  const row = event.target instanceof Element ? event.target.closest("tr") : null
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key]
  const control = next?.querySelector<HTMLElement>("a, button")
  if (!control) return
  event.preventDefault()
  control.focus()
}

interface ListProps {
  readonly kind: "runs" | "recordings"
  readonly columns: ReadonlyArray<string>
  readonly children: ComponentChildren
}

export const List = ({ kind, columns, children }: ListProps): VNode => (
  <table class={`list ${kind}`} onKeyDown={walkRows}>
    <thead>
      <tr>
        {columns.map((name) => (
          <th key={name}>{name}</th>
        ))}
      </tr>
    </thead>
    <tbody>{children}</tbody>
  </table>
)

const More = ({ left, onMore }: { readonly left: number; readonly onMore: () => void }): VNode | false =>
  left > 0 && (
    <button type="button" class="more" onClick={onMore}>
      Show more ({left.toLocaleString()} left)
    </button>
  )

/** The first items of a list that may be long, and a button for more while there are any. */
export const useFirst = <A,>(items: ReadonlyArray<A>, size: number): readonly [ReadonlyArray<A>, VNode | false] => {
  const [count, setCount] = useState(size)
  const more = items.length > count && <More left={items.length - count} onMore={() => setCount(count * 3)} />
  return [items.slice(0, count), more]
}

/** How many lines a view's main list shows. That is in its address, so Back finds them again. */
export const countIn = ({ query }: Route, size: number): number =>
  Math.max(size, Math.floor(Number(query.get("count"))) || 0)

export const MoreLines = ({
  route,
  shown,
  left,
}: {
  readonly route: Route
  readonly shown: number
  readonly left: number
}): VNode => <More left={left} onMore={() => location.replace(changed(route, { count: shown * 3 }))} />

interface SegmentsProps {
  readonly label: string
  readonly route: Route
  /** The setting of the address that they choose. */
  readonly name: string
  /** Each with its value, its text and its count. One that has none is left out, unless it is chosen. */
  readonly options: ReadonlyArray<readonly [string | undefined, string, number | undefined]>
}

export const Segments = ({ label, route, name, options }: SegmentsProps): VNode => {
  const chosen = route.query.get(name) ?? undefined
  return (
    <nav class="segments" aria-label={label}>
      {options
        .filter(([value, , count]) => count || value === undefined || value === chosen)
        .map(([value, text, count]) => (
          <a
            key={text}
            href={changed(route, { [name]: value, count: undefined, from: undefined })}
            aria-current={value === chosen}
          >
            {text} <span class="dim">{count?.toLocaleString() ?? (value === undefined ? "…" : 0)}</span>
          </a>
        ))}
    </nav>
  )
}

/** A search whose words are in the address, as `find`. */
export const Search = ({ label, route }: { readonly label: string; readonly route: Route }): VNode => {
  const field = useRef<HTMLInputElement>(null)
  const wanted = route.query.get("find") ?? ""
  // The address lags behind the keys, so it is copied only where it has changed by itself.
  useLayoutEffect(() => {
    if (field.current && wanted === (currentRoute().query.get("find") ?? "")) field.current.value = wanted
  }, [wanted])
  const find = (text: string): void =>
    location.replace(changed(currentRoute(), { find: text || undefined, count: undefined, from: undefined }))
  return (
    <input
      ref={field}
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={500}
      onInput={({ currentTarget }) => find(currentTarget.value)}
    />
  )
}
