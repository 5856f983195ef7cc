import type { VNode } from "preact"
import type { Job, Task } from "../../../app/desk/Views.js"
import { Loaded, useAnswer } from "../Load.js"
import { link, type Route, useTitle } from "../Route.js"
import { Badge, Commit, Notice } from "../Widgets.js"
import { enterSecrets, Form, Inputs, inputsIn, MissingSecrets } from "./Form.js"
import { Output } from "./Output.js"
import { isUnderWay, linkToJob, linkToRun, Progress } from "./Progress.js"
import { outcomeOf, send } from "./Send.js"
import { RowsForm } from "./Spreadsheet.js"
import { WatchForm } from "./WatchForm.js"

const Result = ({ task, job }: { readonly task: Task; readonly job: Job }): VNode => {
  if (isUnderWay(job)) return <Progress job={job} />
  const { status, diagnostic, output } = job
  const isDone = status === "succeeded"
  return (
    <>
      <p class="buttons">
        <Badge tone={status === "stopped" ? "interrupted" : isDone ? "succeeded" : "failed"} />
      </p>
      {diagnostic && <Notice tone="failed" diagnostic={{ ...diagnostic, hint: undefined }} where={diagnostic.at} />}
      {output !== undefined && <Output output={output} />}
      <p class="buttons">
        {isDone && !task.canCommit && (
          <a class="button primary" href={link(["tasks", task.name, "watch"])}>
            Watch this
          </a>
        )}
        {job.runId && (
          <a class={isDone ? "button" : "button primary"} href={linkToRun(job)}>
            {isDone ? "Open the Run" : "See what to do"}
          </a>
        )}
      </p>
    </>
  )
}

const Following = ({ task, id }: { readonly task: Task; readonly id: string }): VNode => (
  <section class="card form" aria-label="Result">
    <Loaded answer={useAnswer<Job>(["jobs", id], isUnderWay)}>{(job) => <Result task={task} job={job} />}</Loaded>
  </section>
)

const RunOnce = ({ task, route }: Props & { readonly task: Task }): VNode => {
  const { name, inputs, canCommit } = task
  const id = route.query.get("job")
  const start = async (data: FormData, key: string): Promise<void> => {
    const input = inputsIn(data, inputs)
    await enterSecrets(data)
    const job = await send<Job>("POST", ["tasks", name, "runs"], { input }, canCommit ? key : undefined)
    location.replace(linkToJob(job))
    // The form stays busy, so that an impatient second press is not a second order.
    await outcomeOf(job)
  }
  return (
    <div class="halves">
      <Form label="Run once" class="card form" onSend={start}>
        <Inputs inputs={inputs} />
        <MissingSecrets secrets={task.secrets} />
        {Object.keys(inputs).length === 0 && <p class="dim">It takes no inputs.</p>}
        <p class="buttons">
          <button type="submit" class="primary">
            Run
          </button>
          {canCommit && (
            <span class="dim">
              <Commit /> It changes something outside.
            </span>
          )}
        </p>
      </Form>
      <div aria-live="polite">
        {id ? <Following key={id} task={task} id={id} /> : <p class="placeholder">The result shows here.</p>}
      </div>
    </div>
  )
}

interface Props {
  readonly route: Route
}

export const TaskPage = ({ route }: Props): VNode => {
  const [, name = "", tab = ""] = route.path
  useTitle(name)
  return (
    <main class="page desk">
      <Loaded answer={useAnswer<Task>(["tasks", name])}>
        {(task) => {
          const tabs = [
            ["", "Run once"],
            ...(Object.keys(task.inputs).length > 0 ? [["rows", "From a spreadsheet"]] : []),
            ["watch", "Watch this"],
          ]
          return (
            <>
              <header class="title">
                <div>
                  <h1>{name}</h1>
                  <p class="dim">{task.description}</p>
                </div>
                <p class="buttons">
                  <a href={link(["runs"], { flow: name })}>Its Runs</a>
                  {!task.isFlow && <a href={link(["recordings", name])}>Its Recording</a>}
                </p>
              </header>
              <nav class="segments" aria-label="Ways to run it">
                {tabs.map(([path = "", label]) => (
                  <a key={path} href={link(["tasks", name, path].filter(Boolean))} aria-current={path === tab}>
                    {label}
                  </a>
                ))}
              </nav>
              {tab === "rows" ? (
                <RowsForm key={name} task={task} />
              ) : tab === "watch" ? (
                <WatchForm key={name} task={task} />
              ) : (
                <RunOnce key={name} task={task} route={route} />
              )}
            </>
          )
        }}
      </Loaded>
    </main>
  )
}
