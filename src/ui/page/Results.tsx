import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { Comparison, ResultsView } from "../../app/runs/results/Views.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { showCount, showTime } from "./Format.js"
import { Grid } from "./Grid.js"
import { Loaded, useAnswer } from "./Load.js"
import { addressOf, changed, link, type Query, type Route } from "./Route.js"
import { Save } from "./Save.js"
import { Choice, Empty, Notice, Search, Segments } from "./Widgets.js"

interface Props {
  /** Of the Run or the batch. */
  readonly path: ReadonlyArray<string>
  /** Of the file that is saved, without its ending. */
  readonly name: string
  readonly route: Route
}

interface PartProps {
  readonly results: ResultsView
  readonly route: Route
}

const set = (route: Route, changes: Query): void => location.replace(changed(route, { from: undefined, ...changes }))

const Changes = ({ results, comparison, route }: PartProps & { readonly comparison: Comparison }): VNode => {
  const { since, key, keys, counts } = comparison
  const any = counts.added + counts.changed + counts.removed
  // Where all changes are of one kind, that is no further choice.
  const marks = (["added", "changed", "removed"] as const)
    .filter((mark) => counts[mark] < any || route.query.get("change") === mark)
    .map((mark) => [mark, mark, counts[mark]] as const)
  return (
    <div class="heading">
      {(any > 0 || route.query.has("change")) && (
        <Segments
          label="Changes"
          route={route}
          name="change"
          options={[[undefined, "all lines", results.total], ["any", "changes", any], ...marks]}
        />
      )}
      <span class="dim">
        {any === 0 && `Nothing${results.list === undefined ? "" : ` in ${results.list}`} has changed `}since{" "}
        {since ? (
          <a href={link(["runs", since.runId, "results"])}>the Run of {showTime(since.startedAt)}</a>
        ) : (
          "each row's last Run"
        )}
      </span>
      {results.list !== undefined && any > 0 && (
        <span class="dim aside">
          {key === undefined ? (
            "No field tells the lines apart, so one that has changed counts as removed and added."
          ) : (
            <>
              Lines are matched by{" "}
              <Choice label="Lines are matched by" options={keys} value={key} onPick={(key) => set(route, { key })} />
            </>
          )}
        </span>
      )}
    </div>
  )
}

const Pager = ({ results: { from, pageSize, matched, lines }, route }: PartProps): VNode => {
  const last = Math.floor((matched - 1) / pageSize) * pageSize
  // Not `disabled`, which would drop the focus at the last page.
  const turn = (text: string, to: number): VNode => (
    <button type="button" aria-disabled={to === from} onClick={() => set(route, { from: to || undefined })}>
      {text}
    </button>
  )
  return (
    <nav class="pager" aria-label="Pages">
      <span class="dim">
        {(from + 1).toLocaleString()}–{(from + lines.length).toLocaleString()} of {matched.toLocaleString()}
      </span>
      {turn("First", 0)}
      {turn("Previous", Math.max(0, from - pageSize))}
      {turn("Next", Math.min(last, from + pageSize))}
      {turn("Last", last)}
    </nav>
  )
}

const Table = ({ results, path, name, route }: Props & PartProps): VNode => {
  const { from, matched, total, list, lists, comparison, pageSize, columnsLeft, isPartial } = results
  const [failure, setFailure] = useState<DiagnosticData | undefined>(undefined)
  const query = Object.fromEntries(route.query)
  const choose = (list: string): void => set(route, { list, key: undefined, sort: undefined, order: undefined })
  return (
    <>
      <div class="heading">
        <Search label="Search the results" route={route} />
        {lists.length > 0 && (
          <Choice
            label="A line for"
            options={[...lists, ""]}
            texts={[...lists.map((each) => `A line for each of ${each}`), "A line for each Run"]}
            value={list ?? ""}
            onPick={choose}
          />
        )}
        <span class="dim" role="status">
          {matched !== total && !route.query.has("change") && `${matched.toLocaleString()} of `}
          {showCount(route.query.has("change") ? matched : total, "line")}
          {isPartial && ". Reading Runs…"}
        </span>
        <span class="saves">
          {["csv", "xlsx"].map((format) => (
            <Save
              key={format}
              address={addressOf([...path, "results", format], query)}
              name={`${name}.${format}`}
              onEnd={setFailure}
            >
              Save as {format === "csv" ? "CSV" : format}
            </Save>
          ))}
        </span>
      </div>
      {comparison && <Changes results={results} comparison={comparison} route={route} />}
      <div role="alert" hidden={!failure}>
        {failure && <Notice tone="failed" diagnostic={failure} />}
      </div>
      <div class="card">
        {matched === 0 ? (
          <Empty title={total > 0 || route.query.has("change") ? "Nothing matches" : "The list is empty"} />
        ) : (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
          <section key={from} class="scroller" aria-label="Results" tabIndex={0}>
            <Grid results={results} route={route} onSaved={setFailure} />
          </section>
        )}
        {matched > pageSize && <Pager results={results} route={route} />}
      </div>
      {columnsLeft > 0 && (
        <p class="dim">A saved file also has the {showCount(columnsLeft, "column")} that are left out here.</p>
      )}
    </>
  )
}

/** The output of a Run or a batch as a table. The server searches and sorts it, and sends one page. */
export const Results = (props: Props): VNode => {
  const answer = useAnswer<ResultsView>({
    path: [...props.path, "results"],
    query: Object.fromEntries(props.route.query),
  })
  return <Loaded answer={answer}>{(results) => <Table {...props} results={results} />}</Loaded>
}
