import type { VNode } from "preact"
import type { Job } from "../../../app/desk/Views.js"
import type { CommitView } from "../../../app/repair/Commits.js"
import { toJson } from "../../../core/domain/Json.js"
import { showValue } from "../../../core/domain/Shown.js"
import { capitalised } from "../Format.js"
import { Loaded, useAnswer } from "../Load.js"
import { link, type Route, useTitle } from "../Route.js"
import { Commit, Notice } from "../Widgets.js"
import { Button, Refused } from "./Form.js"
import { isUnderWay, Progress, titleOf } from "./Progress.js"
import { Proposals } from "./Proposals.js"
import { send, useAction } from "./Send.js"

/* The page of a recording or a repair. Any other job shows with its Run or its batch. */

const InTheWindow = ({ job: { id, question } }: { readonly job: Job }): VNode => {
  const action = useAction()
  return (
    <section class="card form">
      <h2>Do the task in the window that has opened</h2>
      <ol class="steps">
        <li>Click and type as you always do. Where an input belongs, type its example.</li>
        <li>
          To get something from the page, press <b>Read a value</b> or <b>Read a list</b> on the toolbar, and click it.
        </li>
        <li>
          Press <b>Finish</b>, there or here.
        </li>
      </ol>
      <p class="buttons">
        <Button
          action={action}
          class="primary"
          onPress={() => send("POST", ["jobs", id, "answer"], { question: question?.number })}
        >
          Finish
        </Button>
        <Button action={action} onPress={() => send("POST", ["jobs", id, "stop"])}>
          Discard
        </Button>
      </p>
      <Refused failure={action.failure} />
    </section>
  )
}

const MayCommit = ({ id, number, commit }: { id: string; number: number; commit: CommitView }): VNode => {
  const action = useAction()
  const { at, input, begunBy } = commit
  const answer = (choice?: number): Promise<unknown> =>
    send("POST", ["jobs", id, "answer"], { question: number, choice })
  return (
    <section class="card form">
      <h2>Is the repair to do this on the site?</h2>
      <p>
        <Commit /> {capitalised(at)}
      </p>
      {Object.keys(input).length > 0 && <p>With {showValue(toJson(input))}.</p>}
      <p class="dim">
        The ops after it can be checked only if it is really done. Without it, those before it are mended.
      </p>
      {begunBy && (
        <p class="state">
          <a href={link(["runs", begunBy])}>The Run that failed</a> has begun a commit already, which this may repeat.
        </p>
      )}
      <p class="buttons">
        <Button action={action} class="primary" onPress={() => answer()}>
          No, end here
        </Button>
        <Button action={action} onPress={() => answer(1)}>
          Yes, really do it
        </Button>
      </p>
      <Refused failure={action.failure} />
    </section>
  )
}

const Ended = ({ job: { kind, task, status, ref, trial, lines = [], diagnostic } }: { readonly job: Job }): VNode => {
  if (status !== "succeeded")
    return (
      <section class="card form">
        <Notice
          tone={diagnostic ? "failed" : "interrupted"}
          diagnostic={diagnostic ?? { code: "", message: "It was stopped, and nothing was saved." }}
        />
        <a href={link(kind === "record" ? ["record"] : [])}>{kind === "record" ? "Record it again" : "Back to Home"}</a>
      </section>
    )
  return (
    <section class="card form">
      <h2>{ref ? `Saved as ${ref.replace("browser:", "")}` : "It has nothing to repair"}</h2>
      {lines.length > 0 && (
        <ol class="lines">
          {lines.map((line, index) => (
            <li key={index}>{line}</li>
          ))}
        </ol>
      )}
      {trial === "passed" && <p class="dim">It was tried once in a fresh browser, up to any commit, and works.</p>}
      {ref && kind === "repair" && <p class="dim">New Runs and watches use this version from now on.</p>}
      <p class="buttons">
        <a class="button primary" href={link(["tasks", task])}>
          Run it
        </a>
        <a class="button" href={link(["recordings", task])}>
          See the Recording
        </a>
      </p>
    </section>
  )
}

const Shown = ({ job }: { readonly job: Job }): VNode => {
  const { id, kind, question, warnings = [] } = job
  useTitle(titleOf(job))
  return (
    <main class={question?.candidates ? "page desk" : "page desk narrow"}>
      <h1>{isUnderWay(job) ? titleOf(job) : job.task}</h1>
      <div aria-live="polite">
        {!isUnderWay(job) ? (
          <Ended job={job} />
        ) : !question ? (
          <section class="card form">
            <Progress job={job} />
          </section>
        ) : kind === "record" ? (
          <InTheWindow job={job} />
        ) : question.commit ? (
          <MayCommit key={question.number} id={id} number={question.number} commit={question.commit} />
        ) : (
          <Proposals key={question.number} id={id} question={question} />
        )}
      </div>
      {warnings.map((warning, index) => (
        <Notice key={index} tone="warning" diagnostic={warning} where={warning.at} />
      ))}
    </main>
  )
}

export const JobPage = ({ route }: { readonly route: Route }): VNode => (
  <Loaded answer={useAnswer<Job>(["jobs", route.path[1] ?? ""], isUnderWay)}>{(job) => <Shown job={job} />}</Loaded>
)
