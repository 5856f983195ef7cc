import type { VNode } from "preact"
import { useContext } from "preact/hooks"
import type { BatchView } from "../../app/runs/Views.js"
import { showCount, showTime } from "./Format.js"
import { Loaded, useAnswer } from "./Load.js"
import { Results } from "./Results.js"
import { link, type Route, useTitle } from "./Route.js"
import { Slots } from "./Slots.js"
import { BatchBadge, StatusFilter } from "./Status.js"

const Batch = ({ batch, route }: { readonly batch: BatchView; readonly route: Route }): VNode => {
  const { batchId, flow, rows, counts, startedAt } = batch
  const { BatchActions } = useContext(Slots)
  useTitle(`Batch of ${flow}`)
  return (
    <>
      <div class="summary">
        <h1>
          <a href={link(["runs"], { flow })}>{flow}</a>
        </h1>
        <BatchBadge batch={batch} />
        <StatusFilter counts={counts} route={route} />
        <p class="dim meta">
          <span>a batch of {showCount(rows, "row")}</span>
          <span>{showTime(startedAt)}</span>
          <span class="mono">{batchId}</span>
        </p>
      </div>
      {BatchActions && <BatchActions batch={batch} />}
      <div class="page wide apart">
        <Results path={["batches", batchId]} name={flow} route={route} />
      </div>
    </>
  )
}

export const BatchPage = ({ batchId, route }: { readonly batchId: string; readonly route: Route }): VNode => (
  <main class="run">
    <Loaded answer={useAnswer<BatchView>(["batches", batchId])}>
      {(batch) => <Batch batch={batch} route={route} />}
    </Loaded>
  </main>
)
