import type { VNode } from "preact"
import type { Counts, Job } from "../../../app/desk/Views.js"
import { capitalised } from "../Format.js"
import { link } from "../Route.js"
import { Button, Refused } from "./Form.js"
import { send, useAction } from "./Send.js"

export const isUnderWay = ({ status }: Job): boolean => status === "running" || status === "asking"

const VERBS: Readonly<Record<Job["kind"], string>> = {
  run: "Running",
  batch: "Running",
  resume: "Going on with",
  rerun: "Sending again to",
  record: "Recording",
  repair: "Repairing",
}

export const titleOf = ({ kind, task }: Job): string => `${VERBS[kind]} ${task}`

export const linkToRun = ({ runId, batchId }: Pick<Job, "runId" | "batchId">): string | undefined =>
  batchId ? link(["batches", batchId]) : runId && link(["runs", runId])

export const linkToJob = (job: Job): string =>
  job.kind === "run" ? link(["tasks", job.task], { job: job.id }) : (linkToRun(job) ?? link(["jobs", job.id]))

export const showCounts = ({ total, succeeded, failed }: Counts): string =>
  `${succeeded.toLocaleString()} of ${total.toLocaleString()} rows done${failed > 0 ? `, ${failed.toLocaleString()} failed` : ""}`

/** How far a job has come, and the way to stop it. */
export const Progress = ({ job, href }: { readonly job: Job; readonly href?: string }): VNode => {
  const action = useAction()
  const { id, rows, doing, status } = job
  const words = status === "asking" ? "waiting for you" : rows ? showCounts(rows) : (doing ?? "starting")
  return (
    <div class="progress">
      <div>
        <p class="headline">{href ? <a href={href}>{titleOf(job)}</a> : titleOf(job)}</p>
        <p class="dim clipped">{action.isBusy ? "Stopping…" : capitalised(words)}</p>
        {status === "running" && (
          <progress aria-label={titleOf(job)} {...(rows && { max: rows.total, value: rows.succeeded + rows.failed })} />
        )}
      </div>
      <Button action={action} onPress={() => send("POST", ["jobs", id, "stop"])}>
        {job.kind !== "record" ? "Stop" : job.ref ? "Skip" : "Discard"}
      </Button>
      <Refused failure={action.failure} />
    </div>
  )
}
