import type { VNode } from "preact"
import type { RunStatus, RunSummary } from "../../app/runs/Views.js"
import { FlowChart } from "./Chart.js"
import { showTime } from "./Format.js"
import { Loaded, useAnswer } from "./Load.js"
import { changed, link, type Route, useTitle } from "./Route.js"
import { Badge, Choice, Command, Empty, List, useFirst } from "./Widgets.js"

const PAGE = 100
const STATUSES: ReadonlyArray<RunStatus> = ["succeeded", "failed", "interrupted", "running", "queued", "damaged"]

const Table = ({ runs }: { readonly runs: ReadonlyArray<RunSummary> }): VNode => {
  const [shown, more] = useFirst(runs, PAGE)
  return (
    <div class="card">
      <List kind="runs" columns={["Status", "Flow", "Cause", "Started", "Run"]}>
        {shown.map(({ runId, flow, status, startedAt, code }) => (
          <tr key={runId}>
            <td>
              <Badge tone={status} />
            </td>
            <td>
              <a class="whole" href={link(["runs", runId])}>
                {flow || "unknown"}
              </a>
            </td>
            <td>{code && <code class="code">{code}</code>}</td>
            <td class="dim">{showTime(startedAt)}</td>
            <td class="dim mono">{runId}</td>
          </tr>
        ))}
      </List>
      {more}
    </div>
  )
}

interface Props {
  readonly runs: ReadonlyArray<RunSummary>
  readonly route: Route
}

const Runs = ({ runs, route, isPartial }: Props & { readonly isPartial: boolean }): VNode => {
  const [flow, status] = [route.query.get("flow"), route.query.get("status")]
  const flows = [...new Set([...runs.map((run) => run.flow), flow ?? ""])].filter(Boolean).sort()
  const ofFlow = flow ? runs.filter((run) => run.flow === flow) : runs
  const shown = status ? ofFlow.filter((run) => run.status === status) : ofFlow
  const charted = flow ?? (flows.length === 1 && !isPartial ? flows[0] : undefined)
  const counts = STATUSES.map((name) => [name, ofFlow.filter((run) => run.status === name).length] as const)
  return (
    <>
      <div class="heading">
        <h1>Runs</h1>
        <Choice
          label="Flow"
          options={["", ...flows]}
          texts={["All Flows", ...flows]}
          value={flow ?? ""}
          onPick={(name) => location.assign(changed(route, { flow: name || undefined, output: undefined }))}
        />
        <nav class="segments" aria-label="Status">
          {[[undefined, ofFlow.length] as const, ...counts.filter(([name, count]) => count > 0 || name === status)].map(
            ([name, count]) => (
              <a key={name} href={changed(route, { status: name })} aria-current={(name ?? null) === status}>
                {name ?? "all"} <span class="dim">{isPartial ? "…" : count.toLocaleString()}</span>
              </a>
            ),
          )}
        </nav>
        {!charted && <span class="dim aside">Choose a Flow to chart its outputs.</span>}
      </div>
      {charted && <FlowChart flow={charted} route={route} />}
      {shown.length > 0 ? (
        <Table key={`${flow} ${status}`} runs={shown} />
      ) : (
        <Empty title="No Run matches">
          <a href={link(["runs"])}>Show all Runs</a>
        </Empty>
      )}
    </>
  )
}

/** The newest Runs show at once, while all the others are read. */
const AllRuns = ({ runs: newest, route }: Props): VNode => {
  const { value } = useAnswer<ReadonlyArray<RunSummary>>(["runs"], (runs) =>
    runs.some(({ status }) => status === "running"),
  )
  const isPartial = !value && newest.length === PAGE
  if (isPartial && route.query.size > 0) return <p class="loading">Loading…</p>
  return <Runs runs={value ?? newest} route={route} isPartial={isPartial} />
}

export const RunList = ({ route }: { readonly route: Route }): VNode => {
  useTitle("Runs")
  return (
    <main class="page">
      <Loaded answer={useAnswer<ReadonlyArray<RunSummary>>(["newest", `${PAGE}`])}>
        {(runs) =>
          runs.length > 0 ? (
            <AllRuns runs={runs} route={route} />
          ) : (
            <Empty title="No Runs yet">
              <p>Run a Flow or a Tool in this workspace, and it shows here.</p>
              <Command command="browserflow run FLOW" />
            </Empty>
          )
        }
      </Loaded>
    </main>
  )
}
