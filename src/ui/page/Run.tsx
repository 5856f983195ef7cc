import type { VNode } from "preact"
import { useContext, useMemo } from "preact/hooks"
import type { RunView } from "../../app/runs/Views.js"
import { isObject, own } from "../../core/domain/Json.js"
import { Details } from "./Details.js"
import { showDuration, showTime } from "./Format.js"
import { JournalTable } from "./Journal.js"
import { bundle, Loaded, useAnswer } from "./Load.js"
import { Recording } from "./Recordings.js"
import { Results } from "./Results.js"
import { link, type Route, useTitle } from "./Route.js"
import { causeIn, type Row, rowsOf, selectedIn } from "./Rows.js"
import { Slots } from "./Slots.js"
import { SnapshotPane, shotsOf } from "./SnapshotPane.js"
import { Timeline } from "./Timeline.js"
import { Tree } from "./Tree.js"
import { Leaf, ValueTree } from "./Value.js"
import { Badge, Command, Empty, Notice } from "./Widgets.js"

const MOST_INPUTS = 12

interface Props {
  readonly runId: string
  readonly route: Route
}

const Header = ({ run }: { readonly run: RunView }): VNode => {
  const { flow, status, runId, startedAt, duration, batch, row } = run
  const inputs = Object.entries(isObject(run.input?.json) ? run.input.json : {})
  return (
    <div class="summary">
      <h1>{bundle || !flow ? flow || "Unknown Flow" : <a href={link(["runs"], { flow })}>{flow}</a>}</h1>
      <Badge tone={status} />
      {inputs.length > 0 && (
        <ul class="inputs" aria-label="Inputs">
          {inputs.slice(0, MOST_INPUTS).map(([name, json]) => (
            <li key={name}>
              <span class="key">{name}</span> <Leaf json={json} length={80} />
            </li>
          ))}
          {inputs.length > MOST_INPUTS && <li>…</li>}
        </ul>
      )}
      <p class="dim meta">
        {batch && (
          <span>
            row {row} of {bundle ? "a batch" : <a href={link(["batches", batch])}>a batch</a>}
          </span>
        )}
        <span>{showTime(startedAt)}</span>
        <span>{showDuration(duration)}</span>
        <span class="mono">{runId}</span>
      </p>
    </div>
  )
}

interface VerdictProps {
  readonly run: RunView
  readonly rows: ReadonlyArray<Row>
  readonly cause: Row | undefined
}

/** What went wrong, where, and the command that mends it. */
const Verdict = ({ run, rows, cause }: VerdictProps): VNode | null => {
  const { status, damage, diagnostic, remedies, warnings } = run
  const stopped = {
    code: "",
    message: "This Run was stopped before its end.",
    step: cause?.step?.path,
    at: [cause?.part?.op && cause.part.round, cause?.part?.title].filter(Boolean).join(", "),
  }
  const warning = warnings.find(({ code }) => code === "tool.browser.locator_drifted") ?? warnings[0]
  const said = damage ?? diagnostic ?? (status === "interrupted" ? stopped : warning)
  if (!said) return null
  const where = damage
    ? [damage.file, damage.line && `line ${damage.line}`, `${run.entryCount} entries can still be read`]
    : [
        said.step && (said.at ? said.step : `step ${said.step}`),
        said.at,
        said === warning && warnings.length > 1 && `one of ${warnings.length} warnings`,
      ]
  const label = where.filter(Boolean).join(", ")
  const scene =
    said === warning
      ? rows.find(({ step, part }) => step?.path === said.step && part?.warnings.some(({ at }) => at === said.at))
      : cause
  const commands = remedies.flatMap(({ label, command }) => (command ? { label, command } : []))
  return (
    <Notice
      tone={said === warning ? "warning" : status}
      diagnostic={said}
      where={scene && !damage ? <a href={scene.href}>{label}</a> : label}
    >
      {remedies.map(
        ({ label, command }) =>
          !command && (
            <p key={label} class="advice">
              {label}
            </p>
          ),
      )}
      {commands.length > 0 && (
        <dl class="remedies">
          {commands.map(({ label, command }) => (
            <div key={command}>
              <dt>{label}</dt>
              <dd>
                <Command command={command} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Notice>
  )
}

const Run = ({ run, runId, route }: Props & { readonly run: RunView }): VNode => {
  useTitle(`${run.flow} ${run.status}`)
  const { RunActions } = useContext(Slots)
  const rows = useMemo(() => rowsOf(runId, run), [runId, run])
  const cause = useMemo(() => causeIn(rows, run), [rows, run])
  const selected = selectedIn(rows, runId, route.query) ?? cause ?? rows[0] ?? { href: "" }
  const shots = shotsOf(selected)
  const [, , tab, ref = ""] = route.path
  const recording = own(run.recordings, ref)
  const hasResults = !bundle && (run.output?.json ?? null) !== null
  const tabs = [
    { name: "Steps", path: [] },
    ...(hasResults ? [{ name: "Results", path: ["results"] }] : []),
    { name: "Journal", path: ["journal"] },
    ...(run.spec ? [{ name: "Flow", path: ["flow"] }] : []),
    ...Object.keys(run.recordings).map((name) => ({ name: name.replace("browser:", ""), path: ["recordings", name] })),
  ]
  return (
    <>
      <Header run={run} />
      <Verdict run={run} rows={rows} cause={cause} />
      {RunActions && <RunActions run={run} />}
      <nav class="tabs" aria-label="Views of this Run">
        {tabs.map(({ name, path }) => (
          <a
            key={name}
            href={link(["runs", runId, ...path])}
            aria-current={path.join() === route.path.slice(2).join() && "page"}
          >
            {name}
          </a>
        ))}
      </nav>
      {tab === undefined ? (
        <>
          <Timeline rows={rows} selected={selected} duration={run.duration} />
          <div class={shots.length > 0 ? "bench with-page" : "bench"}>
            <Tree run={run} rows={rows} selected={selected} />
            {shots.length > 0 && <SnapshotPane runId={runId} shots={shots} route={route} href={selected.href} />}
            <Details key={selected.href} runId={runId} run={run} row={selected} hasPage={shots.length > 0} />
          </div>
        </>
      ) : tab === "results" && !bundle ? (
        <div class="page wide">
          {hasResults ? (
            <Results path={["runs", runId]} name={run.flow} route={route} />
          ) : (
            <Empty title="This Run has no output" />
          )}
        </div>
      ) : (
        <div class="page">
          {tab === "journal" ? (
            <JournalTable runId={runId} route={route} />
          ) : tab === "flow" && run.spec ? (
            <div class="card padded">
              <ValueTree value={run.spec} opens={5} />
            </div>
          ) : recording ? (
            <Recording recording={recording} route={route}>
              {!bundle && (
                <a href={link(["recordings", recording.name], { version: recording.version })}>All versions</a>
              )}
            </Recording>
          ) : (
            <Empty title="There is no such view" />
          )}
        </div>
      )}
    </>
  )
}

export const RunPage = (props: Props): VNode => {
  const answer = useAnswer<RunView>(["runs", props.runId])
  return (
    <main class={props.route.path.length > 2 ? "run" : "run fitted"}>
      <Loaded answer={answer}>{(run) => <Run {...props} run={run} />}</Loaded>
    </main>
  )
}
