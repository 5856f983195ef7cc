import type { VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import type { EntryView } from "../../app/runs/Views.js"
import { isObject } from "../../core/domain/Json.js"
import { clip } from "../../core/domain/Text.js"
import { showCount, showDuration } from "./Format.js"
import { Loaded, useAnswer } from "./Load.js"
import { changed, type Route } from "./Route.js"
import { ValueTree } from "./Value.js"
import { Empty, useFirst } from "./Widgets.js"

const Line = ({
  entry: { at, kind, step, fields },
  number,
}: {
  readonly entry: EntryView
  readonly number: number
}): VNode => {
  const [isOpen, setOpen] = useState(false)
  const { step: _, attempt: __, call: ___, ...rest } = isObject(fields.json) ? fields.json : {}
  return (
    <details class="entry" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="dim">{number}</span>
        <span class="dim">{showDuration(at)}</span>
        <b class={rest.diagnostic ? (kind === "warning" ? "warning" : "failed") : undefined}>{kind}</b>
        <span>{step}</span>
        <span class="dim mono">{clip(JSON.stringify(rest).slice(1, -1), 200)}</span>
      </summary>
      {isOpen && <ValueTree value={fields} />}
    </details>
  )
}

const Lines = ({ entries, route }: { readonly entries: ReadonlyArray<EntryView>; readonly route: Route }): VNode => {
  const [wanted, setWanted] = useState(route.query.get("find") ?? "")
  const lines = useMemo(
    () =>
      entries.map((entry, index) => ({
        entry,
        number: index + 1,
        text: `${entry.kind} ${JSON.stringify(entry.fields.json)}`.toLowerCase(),
      })),
    [entries],
  )
  const found = lines.filter(({ text }) => text.includes(wanted.toLowerCase()))
  const [shown, more] = useFirst(found, 200)
  const find = (text: string): void => {
    setWanted(text)
    location.replace(changed(route, { find: text || undefined }))
  }
  return (
    <>
      <div class="heading">
        <input
          type="search"
          aria-label="Find in the Journal"
          placeholder="Find in the Journal"
          value={wanted}
          onInput={({ currentTarget }) => find(currentTarget.value)}
        />
        <span class="dim">{showCount(found.length, "line")}</span>
      </div>
      <div class="card">
        {found.length === 0 && <Empty title="Nothing matches" />}
        {shown.map(({ entry, number }) => (
          <Line key={number} entry={entry} number={number} />
        ))}
        {more}
      </div>
    </>
  )
}

/** Every entry as it was written, whatever its kind. */
export const JournalTable = ({ runId, route }: { readonly runId: string; readonly route: Route }): VNode => (
  <Loaded answer={useAnswer<ReadonlyArray<EntryView>>(["runs", runId, "entries"])}>
    {(entries) => <Lines entries={entries} route={route} />}
  </Loaded>
)
