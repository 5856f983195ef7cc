import type { VNode } from "preact"
import { useState } from "preact/hooks"
import type { EffectView, PartView, RunView, StepView, Value } from "../../app/runs/Views.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { isList, isObject, own } from "../../core/domain/Json.js"
import { RecordedElement } from "./Element.js"
import { showDuration } from "./Format.js"
import { link } from "./Route.js"
import { nameOf, type Row } from "./Rows.js"
import { Leaf, ValueTree } from "./Value.js"
import { Badge, Commit, Facts, Icon, Notice, Section, useFirst } from "./Widgets.js"

const Shown = ({ title, value }: { readonly title: string; readonly value: Value | undefined }): VNode | null =>
  value ? (
    <Section title={title}>
      <ValueTree value={value} />
    </Section>
  ) : null

const Warnings = ({ warnings }: { readonly warnings: ReadonlyArray<DiagnosticData> }): VNode => {
  const [shown, more] = useFirst(warnings, 10)
  return (
    <>
      {shown.map((warning) => (
        <Notice
          key={warning}
          tone="warning"
          diagnostic={warning}
          where={[warning.step, warning.at].filter(Boolean).join(", ")}
        />
      ))}
      {more}
    </>
  )
}

const Exchange = ({ effect: { request, output } }: { readonly effect: EffectView }): VNode => (
  <>
    <Shown title="Request" value={request} />
    <Shown title="Outcome" value={output} />
  </>
)

const Effect = ({ effect }: { readonly effect: EffectView }): VNode => {
  const [isOpen, setOpen] = useState(false)
  return (
    <details class="effect" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon tone={effect.status} />
        <span class="name">{effect.title}</span>
        {effect.committed && <Commit />}
        <span class="took">{showDuration(effect.to - effect.from)}</span>
      </summary>
      {isOpen && <Exchange effect={effect} />}
    </details>
  )
}

interface EffectsProps {
  readonly title: string
  readonly effects: ReadonlyArray<EffectView>
}

const Effects = ({ title, effects }: EffectsProps): VNode | null => {
  const [shown, more] = useFirst(effects, 20)
  return effects.length === 0 ? null : (
    <Section title={title}>
      {shown.map((effect, index) => (
        <Effect key={index} effect={effect} />
      ))}
      {more}
    </Section>
  )
}

/** The Run's own failure stands at the top of the page already. */
const Fault = ({ run, of }: { readonly run: RunView; readonly of: StepView | PartView }): VNode | null =>
  of.diagnostic && (run.damage || of.diagnostic.message !== run.diagnostic?.message) ? (
    <Notice tone={of.status} diagnostic={of.diagnostic} />
  ) : null

const Overview = ({ run }: { readonly run: RunView }): VNode => (
  <>
    <header>
      <h2>Run</h2>
      <Badge tone={run.status} />
    </header>
    <Shown title="Output" value={run.output} />
    <Shown title="Input" value={run.input} />
    <Shown title="Previous output" value={run.previous} />
    {run.warnings.length > 1 && <Warnings warnings={run.warnings} />}
    <Section title="Kept in">
      <Facts
        facts={[
          ["Journal", run.location],
          ["Batch", run.batch],
        ]}
      />
    </Section>
  </>
)

interface StepProps {
  readonly run: RunView
  readonly step: StepView
}

const Step = ({ runId, run, step }: StepProps & { readonly runId: string }): VNode => {
  const { tool, status, note, from, to } = step
  const named =
    tool && own(run.recordings, tool) ? <a href={link(["runs", runId, "recordings", tool])}>{tool}</a> : tool
  return (
    <>
      <header>
        <h2>{nameOf(step)}</h2>
        <Badge tone={status} />
      </header>
      {note && <p class="note">{note}</p>}
      {step.verdict && <p class="note">{step.verdict}</p>}
      <Fault run={run} of={step} />
      <Facts
        facts={[
          ["Tool", named],
          ["Attempt", step.retried || step.attempt > 1 ? step.attempt : undefined],
          ["Time", note ? undefined : `${showDuration(to - from)}, from ${showDuration(from)} into the Run`],
        ]}
      />
      <Shown title="Input" value={step.input} />
      <Shown title="Output" value={step.output} />
      <Warnings warnings={step.warnings} />
      <Effects title="Effects before its ops" effects={step.setup} />
    </>
  )
}

const Part = ({ run, step, part }: StepProps & { readonly part: PartView }): VNode => {
  const ops = own(run.recordings, step.tool ?? "")?.ops
  const op = ops?.find(({ number }) => number === part.op)
  const total = ops?.filter(({ number }) => !number.includes(".")).length
  const last = part.effects.at(-1)
  const [request, outcome] = [last?.request, last?.output].map((value) => (isObject(value?.json) ? value.json : {}))
  const [row] = request?.op === "value" && isList(outcome?.rows) ? outcome.rows : []
  const given = request?.value ?? request?.values ?? request?.files ?? request?.url
  const result = !part.round && isObject(step.output?.json) ? own(step.output.json, `${op?.fields.as}`) : undefined
  const where = [
    nameOf(step),
    op ? `op ${op.number}${op.number.includes(".") ? "" : ` of ${total}`}` : !ops && last?.effect,
    part.round !== part.title && part.round,
    (last || part.to > part.from) && showDuration(part.to - part.from),
  ]
  const leaf = (json: typeof given): VNode | undefined =>
    json === undefined ? undefined : (
      <Leaf json={isList(json) && json.length === 1 ? (json[0] ?? null) : json} length={300} />
    )
  return (
    <>
      <header>
        <h2>{part.title}</h2>
        <Badge tone={part.status} />
        <p class="dim">{where.filter(Boolean).join(" · ")}</p>
      </header>
      {part.note && <p class="note">{part.note}</p>}
      <Fault run={run} of={part} />
      <Warnings warnings={part.warnings.map(({ code, message }) => ({ code, message }))} />
      {op && (
        <Facts
          facts={[
            ["Given", leaf(given)],
            ["Read", leaf(row)],
            ["Result", leaf(result)],
            ["Ended on", leaf(outcome?.url)],
          ]}
        />
      )}
      {op?.elements.map((element) => (
        // The Journal tells of the element that was looked for last.
        <RecordedElement
          key={element.side}
          element={element}
          part={!op.cases && (op.elements.length === 1 || (part.abstained && element.side === "to")) ? part : undefined}
        />
      ))}
      <Shown title="Output" value={part.output} />
      {ops ? <Effects title="Effects" effects={part.effects} /> : last && <Exchange effect={last} />}
      {part.status === "failed" && !run.input && <Shown title="Input of the step" value={step.input} />}
    </>
  )
}

interface Props {
  readonly runId: string
  readonly run: RunView
  readonly row: Row
  readonly hasPage: boolean
}

export const Details = ({ runId, run, row: { step, part }, hasPage }: Props): VNode => (
  <aside class="details" aria-label="Details">
    <div>
      {step && part ? (
        <Part run={run} step={step} part={part} />
      ) : step ? (
        <Step runId={runId} run={run} step={step} />
      ) : (
        <Overview run={run} />
      )}
      {!hasPage && part?.op && part.status === "succeeded" && (
        <p class="note">
          To see the page at every op, run with <code>--trace</code>.
        </p>
      )}
    </div>
  </aside>
)
