import type { VNode } from "preact"
import type { Leftovers, OpenRun } from "../../../app/desk/Views.js"
import type { BatchView, RunView } from "../../../app/runs/Views.js"
import { showValue } from "../../../core/domain/Shown.js"
import { clip } from "../../../core/domain/Text.js"
import { capitalised, showCount } from "../Format.js"
import { useAnswer } from "../Load.js"
import { link } from "../Route.js"
import { Badge, Icon, useFirst } from "../Widgets.js"
import { Button, enterSecrets, Form, Inputs, inputsIn, MissingSecrets, Refused } from "./Form.js"
import { linkToJob, Progress } from "./Progress.js"
import { carryOut, send, useAction } from "./Send.js"

/* What can be done about a Run or a batch, on its page. */

const PAGE = 5

const Row = ({ run: { runId, row, input } }: { readonly run: OpenRun }): VNode | null =>
  row === undefined ? null : (
    <p class="clipped">
      <a href={link(["runs", runId])}>Row {row}</a> <bdi>{clip(showValue(input), 200)}</bdi>
    </p>
  )

const Doubt = ({ run, isAlone }: { readonly run: OpenRun; readonly isAlone: boolean }): VNode => {
  const action = useAction()
  const which = run.row === undefined || isAlone ? "" : `, row ${run.row}`
  const word = (assume: string, text: string): VNode => (
    <Button
      action={action}
      label={`${text}${which}`}
      onPress={(key) => carryOut(["runs", run.runId, "resume"], { assume, doubt: run.doubt }, key)}
    >
      {text}
    </Button>
  )
  return (
    <li class="item">
      <div class="about">
        {!isAlone && <Row run={run} />}
        <p class="dim">{capitalised(run.said)}</p>
      </div>
      <p class="buttons">
        {word("done", "It happened")}
        {word("not-done", "It did not: do it now")}
      </p>
      <Refused failure={action.failure} />
    </li>
  )
}

interface RejectedProps {
  readonly run: OpenRun
  readonly inputs: Leftovers["inputs"]
  readonly isAlone: boolean
}

const Rejected = ({ run, inputs, isAlone }: RejectedProps): VNode => {
  const { runId, row, said, input, wouldRepeat } = run
  // The API keeps an input that is left out, but a field that was emptied must not send its old value.
  const defaults = Object.fromEntries(Object.entries(inputs).map(([name, spec]) => [name, spec.default]))
  const again = (data: FormData, key: string): Promise<unknown> =>
    carryOut(["reruns"], { runs: [{ runId, input: { ...defaults, ...inputsIn(data, inputs) } }] }, key)
  return (
    <li class="item">
      <Form label={isAlone ? "Correct it" : `Correct row ${row}`} class="correction" onSend={again}>
        {!isAlone && (
          <p>
            <a href={link(["runs", runId])}>Row {row}</a> {capitalised(said)}
          </p>
        )}
        <div class="fields">
          <Inputs inputs={inputs} values={input} />
          <button type="submit">Run it again</button>
        </div>
        {wouldRepeat && <p class="dim">With other inputs, the commits of the steps before are done again too.</p>}
      </Form>
    </li>
  )
}

const Open = ({ left, isAlone }: { readonly left: Leftovers; readonly isAlone: boolean }): VNode => {
  const { open, inDoubt, rejected, inputs } = left
  const action = useAction()
  const waiting = open.filter(({ kind, correctedBy }) => kind === "rejected" && !correctedBy)
  const [doubts, moreDoubts] = useFirst(
    open.filter(({ kind }) => kind === "doubt"),
    PAGE,
  )
  const [refusals, moreRefusals] = useFirst(waiting, PAGE)
  const [corrected, moreCorrected] = useFirst(
    open.filter(({ correctedBy }) => correctedBy),
    PAGE,
  )
  return (
    <>
      {inDoubt > 0 && (
        <section class="card" aria-label="In doubt">
          <header class="item">
            <Icon tone="warning" />
            <div class="about">
              <h2>{isAlone ? "Did it happen?" : `${showCount(inDoubt, "row")} in doubt`}</h2>
              <p class="dim">browserflow never guesses. Look at the site, and say what you find there.</p>
            </div>
          </header>
          <ul>
            {doubts.map((run) => (
              <Doubt key={run.runId} run={run} isAlone={isAlone} />
            ))}
          </ul>
          {moreDoubts}
        </section>
      )}
      {rejected > 0 && (
        <section class="card" aria-label="Rejected">
          <header class="item">
            <Icon tone="failed" />
            <div class="about">
              <h2>The site rejected {isAlone ? "it" : showCount(rejected, "row")}</h2>
              <p class="dim">It was not saved there, so it is safe to correct and send again.</p>
            </div>
            {waiting.length > 1 && (
              <Button
                action={action}
                onPress={(key) => send("POST", ["reruns"], { runs: waiting.map(({ runId }) => ({ runId })) }, key)}
              >
                Send {waiting.length} again unchanged
              </Button>
            )}
            <Refused failure={action.failure} />
          </header>
          <ul>
            {refusals.map((run) => (
              <Rejected key={run.runId} run={run} inputs={inputs} isAlone={isAlone} />
            ))}
          </ul>
          {moreRefusals}
        </section>
      )}
      {corrected.map(({ runId, row, correctedBy = "", correction }) => (
        <p key={runId}>
          {isAlone ? "It" : `Row ${row}`} was corrected, and <a href={link(["runs", correctedBy])}>run again</a>.{" "}
          {correction && <Badge tone={correction} />}
        </p>
      ))}
      {moreCorrected}
    </>
  )
}

interface Props {
  readonly id: string
  readonly isAlone: boolean
  /** What the button says that goes on with it, if that can help. */
  readonly goOn: (left: Leftovers) => string | false
  /** The Recordings that can be repaired. */
  readonly repairs?: ReadonlyArray<string>
}

const Actions = ({ id, isAlone, goOn, repairs = [] }: Props): VNode | null => {
  const { value: left } = useAnswer<Leftovers>(["leftovers", id])
  const action = useAction()
  if (!left) return null
  const resume = goOn(left)
  const isIdle = !resume && repairs.length === 0 && left.open.length === 0
  if (isIdle && !left.job) return null
  const repair = async (name: string, key: string): Promise<void> =>
    location.assign(linkToJob(await send("POST", ["repairs"], { name, run: id }, key)))
  return (
    <div class="desk actions">
      {left.job && (
        <section class="card form">
          <Progress job={left.job} />
        </section>
      )}
      {!isIdle && left.secrets.some(({ from }) => !from) && (
        <Form label="Its secrets" class="card form" onSend={enterSecrets}>
          <MissingSecrets secrets={left.secrets} />
          <p class="buttons">
            <button type="submit">Use it</button>
          </p>
        </Form>
      )}
      <Open left={left} isAlone={isAlone} />
      {!left.job && (resume || repairs.length > 0) && (
        <p class="buttons">
          {repairs.map((name) => (
            <Button key={name} action={action} class="primary" onPress={(key) => repair(name, key)}>
              Repair {name}
            </Button>
          ))}
          {resume && (
            <Button action={action} class="primary" onPress={(key) => carryOut(["runs", id, "resume"], {}, key)}>
              {resume}
            </Button>
          )}
        </p>
      )}
      <Refused failure={action.failure} />
    </div>
  )
}

export const RunActions = ({ run: { runId, remedies } }: { readonly run: RunView }): VNode => (
  <Actions
    id={runId}
    isAlone
    goOn={() => remedies.find(({ kind }) => kind === "resume")?.label ?? false}
    repairs={remedies.flatMap(({ recording }) => recording ?? [])}
  />
)

export const BatchActions = ({ batch }: { readonly batch: BatchView }): VNode => (
  <Actions
    id={batch.batchId}
    isAlone={false}
    goOn={({ unfinished }) => unfinished > 0 && `Run the ${showCount(unfinished, "unfinished row")}`}
  />
)
