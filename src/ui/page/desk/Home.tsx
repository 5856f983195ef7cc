import type { ComponentChildren, VNode } from "preact"
import type { Attention, Overview } from "../../../app/desk/Views.js"
import { capitalised, showCount } from "../Format.js"
import { Loaded, useAnswer } from "../Load.js"
import { link, useTitle } from "../Route.js"
import { Commit, Icon, useFirst } from "../Widgets.js"
import { Last, Next } from "./News.js"
import { linkToJob, linkToRun, Progress } from "./Progress.js"
import { WatchItem } from "./WatchItem.js"

const PAGE = 50

const CALLS: Readonly<Record<Attention["kind"], string>> = {
  doubt: "Settle",
  rejected: "Correct",
  failed: "See why",
  secret: "Enter it",
  fault: "",
}

const Group = ({ title, children }: { readonly title: string; readonly children: ComponentChildren }): VNode => (
  <section class="topic" aria-label={title}>
    <h2>{title}</h2>
    <ul class="card">{children}</ul>
  </section>
)

const Call = ({ attention }: { readonly attention: Attention }): VNode => {
  const { kind, title, detail } = attention
  const href = kind === "secret" ? link(["secrets"]) : linkToRun(attention)
  return (
    <li class="item">
      <Icon tone={kind === "doubt" || kind === "secret" ? "warning" : "failed"} />
      <div class="about">
        <p class="headline">{title}</p>
        {detail && <p class="dim">{capitalised(detail)}</p>}
      </div>
      {href && (
        <a class="button" href={href} aria-label={`${CALLS[kind]}: ${title}`}>
          {CALLS[kind]}
        </a>
      )}
    </li>
  )
}

const TaskItem = ({ task }: { readonly task: Overview["tasks"][number] }): VNode => {
  const { name, description, canCommit, isFlow, last } = task
  return (
    <li class="item columns">
      <div class="about">
        <h3>
          <a href={link(["tasks", name])}>{name}</a> {isFlow && <span class="tag">Flow</span>} {canCommit && <Commit />}
        </h3>
        <p class="dim">{description}</p>
        <Next {...task} />
      </div>
      <Last last={last} />
      <p class="buttons">
        {!canCommit && (
          <a class="button" href={link(["tasks", name, "watch"])} aria-label={`Watch ${name}`}>
            Watch
          </a>
        )}
        <a class="button" href={link(["tasks", name])} aria-label={`Run ${name}`}>
          Run
        </a>
      </p>
    </li>
  )
}

const Welcome = (): VNode => (
  <section class="card welcome">
    <h2>Do it once. browserflow does it from then on.</h2>
    <ol>
      <li>
        <b>Record</b> a task on any site, by doing it in a window.
      </li>
      <li>
        <b>Run</b> it with other inputs, or for each row of a spreadsheet.
      </li>
      <li>
        <b>Watch</b> it, and get a message that says what has changed.
      </li>
    </ol>
    <a class="button primary" href={link(["record"])}>
      Record your first task
    </a>
  </section>
)

const Home = ({ attention, moreDoubts, jobs, watches, tasks }: Overview): VNode => {
  const [firstWatches, moreWatches] = useFirst(watches, PAGE)
  const [firstTasks, moreTasks] = useFirst(tasks, PAGE)
  const counts = [showCount(tasks.length, "task"), `${watches.length} ${watches.length === 1 ? "watch" : "watches"}`]
  return (
    <>
      <header class="title">
        <div>
          <h1>Home</h1>
          {tasks.length > 0 && (
            <p class="dim">
              {counts.join(" and ")}. {attention.length === 0 && "Nothing needs your attention."}
            </p>
          )}
        </div>
        {tasks.length > 0 && (
          <a class="button primary" href={link(["record"])}>
            Record a task
          </a>
        )}
      </header>
      {attention.length > 0 && (
        <Group title="Needs attention">
          {attention.map((one) => (
            <Call key={`${one.title} ${linkToRun(one)}`} attention={one} />
          ))}
          {moreDoubts > 0 && <li class="item dim">{moreDoubts} more in doubt show once these are settled.</li>}
        </Group>
      )}
      {jobs.length > 0 && (
        <Group title="Under way">
          {jobs.slice(-PAGE).map((job) => (
            <li key={job.id} class="item">
              <Progress job={job} href={linkToJob(job)} />
            </li>
          ))}
        </Group>
      )}
      {watches.length > 0 && (
        <Group title="Watches">
          {firstWatches.map((watch) => (
            <WatchItem key={watch.name} watch={watch} />
          ))}
        </Group>
      )}
      {moreWatches}
      {tasks.length === 0 ? (
        <Welcome />
      ) : (
        <Group title="Tasks">
          {firstTasks.map((task) => (
            <TaskItem key={task.name} task={task} />
          ))}
        </Group>
      )}
      {moreTasks}
    </>
  )
}

export const HomePage = (): VNode => {
  useTitle("Home")
  return (
    <main class="page desk">
      <Loaded answer={useAnswer<Overview>(["overview"])}>{(overview) => <Home {...overview} />}</Loaded>
    </main>
  )
}
