import type { VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import { textOfEntry } from "../../app/runs/Search.js"
import type { EntryView } from "../../app/runs/Views.js"
import { isObject } from "../../core/domain/Json.js"
import { clip } from "../../core/domain/Text.js"
import { showCount, showDuration } from "./Format.js"
import { Loaded, useAnswer } from "./Load.js"
import type { Route } from "./Route.js"
import { ValueTree } from "./Value.js"
import { countIn, Empty, MoreLines, Search } from "./Widgets.js"

const PAGE = 200

const Line = ({
  entry: { at, kind, step, title, fields },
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
        <span>
          {title && <bdi>{title} </bdi>}
          <span class="dim mono">{clip(JSON.stringify(rest).slice(1, -1), 200)}</span>
        </span>
      </summary>
      {isOpen && <ValueTree value={fields} />}
    </details>
  )
}

interface Props {
  readonly runId: string
  readonly route: Route
}

interface LinesProps {
  readonly entries: ReadonlyArray<EntryView>
  readonly route: Route
  /** The numbers of the shortened entries in which the server has found the words. */
  readonly deep?: ReadonlyArray<number> | undefined
}

const Lines = ({ entries, route, deep }: LinesProps): VNode => {
  const wanted = route.query.get("find")?.toLowerCase() ?? ""
  const lines = useMemo(
    () => entries.map((entry, index) => ({ entry, number: index + 1, text: textOfEntry(entry, entry.fields.json) })),
    [entries],
  )
  const alsoFound = new Set(deep)
  const found = lines.filter(({ text, number }) => text.includes(wanted) || alsoFound.has(number))
  const shown = found.slice(0, countIn(route, PAGE))
  return (
    <>
      <div class="heading">
        <Search label="Find in the Journal" route={route} />
        <span class="dim" role="status">
          {showCount(found.length, "line")}
        </span>
      </div>
      <div class="card">
        {found.length === 0 && <Empty title="Nothing matches" />}
        {shown.map(({ entry, number }) => (
          <Line key={number} entry={entry} number={number} />
        ))}
        <MoreLines route={route} shown={shown.length} left={found.length - shown.length} />
      </div>
    </>
  )
}

/** Every entry as it was written, whatever its kind. */
export const JournalTable = ({ runId, route }: Props): VNode => {
  const query = { find: route.query.get("find") ?? undefined }
  const { value: deep } = useAnswer<ReadonlyArray<number>>({ path: ["runs", runId, "found"], query })
  return (
    <Loaded answer={useAnswer<ReadonlyArray<EntryView>>(["runs", runId, "entries"])}>
      {(entries) => <Lines entries={entries} route={route} deep={deep} />}
    </Loaded>
  )
}
