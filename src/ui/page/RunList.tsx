import type { VNode } from "preact"
import type { BatchView, ListedRun, RunList as Listing } from "../../app/runs/Views.js"
import { FlowChart } from "./Chart.js"
import { showCount, showTime } from "./Format.js"
import { Loaded, useAnswer } from "./Load.js"
import { changed, link, type Route, useTitle } from "./Route.js"
import { BatchBadge, StatusFilter, showCounts } from "./Status.js"
import { Badge, Choice, Command, countIn, Empty, List, MoreLines } from "./Widgets.js"

const PAGE = 100

const idOf = (line: ListedRun | BatchView): string => ("batchId" in line ? line.batchId : line.runId)

const Line = ({ line }: { readonly line: ListedRun | BatchView }): VNode => {
  const isBatch = "batchId" in line
  const row = isBatch ? `batch of ${showCount(line.rows, "row")}` : line.row && `row ${line.row}`
  return (
    <tr>
      <td>{isBatch ? <BatchBadge batch={line} /> : <Badge tone={line.status} />}</td>
      <td>
        <a class="whole" href={link([isBatch ? "batches" : "runs", idOf(line)])}>
          {line.flow || "unknown"}
        </a>{" "}
        {row && <span class="tag">{row}</span>}
      </td>
      <td class="dim">
        {!isBatch && line.code && <code class="code">{line.code}</code>}
        <bdi class="brief">{isBatch ? showCounts(line.counts) : line.inputs}</bdi>
      </td>
      <td class="dim">{showTime(line.startedAt)}</td>
      <td class="dim mono">{idOf(line)}</td>
    </tr>
  )
}

const Runs = ({ list, route }: { readonly list: Listing; readonly route: Route }): VNode => {
  const { lines, left, counts } = list
  const flow = route.query.get("flow")
  const flows = [...new Set([...list.flows, flow ?? ""])].filter(Boolean).sort()
  const charted = flow ?? (flows.length === 1 ? flows[0] : undefined)
  if (lines.length === 0 && list.flows.length === 0 && route.query.size === 0)
    return (
      <Empty title="No Runs yet">
        <p>Run a Flow or a Tool in this workspace, and it shows here.</p>
        <Command command="browserflow run FLOW" />
      </Empty>
    )
  const choose = (name: string): void =>
    location.assign(changed(route, { flow: name || undefined, output: undefined, lines: undefined, count: undefined }))
  return (
    <>
      <div class="heading">
        <h1>Runs</h1>
        <Choice
          label="Flow"
          options={["", ...flows]}
          texts={["All Flows", ...flows]}
          value={flow ?? ""}
          onPick={choose}
        />
        <StatusFilter counts={counts} route={route} />
        {!charted && <span class="dim aside">Choose a Flow to chart its outputs.</span>}
      </div>
      {charted && <FlowChart flow={charted} route={route} />}
      {lines.length > 0 ? (
        <div class="card">
          <List kind="runs" columns={["Status", "Flow", "Details", "Started", "Id"]}>
            {lines.map((line) => (
              <Line key={idOf(line)} line={line} />
            ))}
          </List>
          <MoreLines route={route} shown={lines.length} left={left} />
        </div>
      ) : (
        <Empty title="No Run matches">
          <a href={link(["runs"])}>Show all Runs</a>
        </Empty>
      )}
    </>
  )
}

export const RunList = ({ route }: { readonly route: Route }): VNode => {
  useTitle("Runs")
  const [flow, status] = ["flow", "status"].map((name) => route.query.get(name) ?? undefined)
  const answer = useAnswer<Listing>({ path: ["runs"], query: { flow, status, count: countIn(route, PAGE) } })
  return (
    <main class="page">
      <Loaded answer={answer}>{(list) => <Runs list={list} route={route} />}</Loaded>
    </main>
  )
}
