import type { ComponentChildren, VNode } from "preact"
import type { Change, OpView, RecordingSummary, RecordingView } from "../../app/runs/Views.js"
import { RecordedElement } from "./Element.js"
import { capitalised, showCount } from "./Format.js"
import { Loaded, useAnswer } from "./Load.js"
import { changed, link, type Route, useTitle } from "./Route.js"
import { ValueTree } from "./Value.js"
import { Choice, Command, Commit, countIn, Empty, Facts, List, MoreLines, Section } from "./Widgets.js"

const PAGE = 200

const Op = ({ op, route }: { readonly op: OpView; readonly route: Route }): VNode => {
  const { number } = op
  const isOpen = route.query.get("op") === number
  const count = op.elements.flatMap(({ locators }) => locators).length
  return (
    <li style={{ "--depth": number.split(".").length - 1 }}>
      <a class="op" href={changed(route, { op: isOpen ? undefined : number })} aria-expanded={isOpen}>
        <span class="rank">{number}</span>
        {op.case !== undefined && <span class="tag">case {op.case}</span>}
        <span class="name">{op.title}</span>
        {op.fields.when !== undefined && <span class="tag">when</span>}
        {op.commit && <Commit />}
        <span class="took">{count > 0 ? showCount(count, "locator") : op.elements.length > 0 && "as written"}</span>
      </a>
      {isOpen && (
        <div class="opened">
          {op.elements.map((element) => (
            <RecordedElement key={element.side} element={element} />
          ))}
          {Object.keys(op.fields).length > 0 && (
            <Section title="Fields">
              <ValueTree value={{ json: op.fields }} />
            </Section>
          )}
        </div>
      )}
    </li>
  )
}

interface Props {
  readonly recording: RecordingView
  readonly route: Route
  /** Beside its name. */
  readonly children?: ComponentChildren
  readonly changes?: ComponentChildren
}

export const Recording = ({
  recording: { name, version, task, digest, facts, ops },
  route,
  children,
  changes,
}: Props): VNode => {
  const shown = ops.slice(0, countIn(route, PAGE))
  const commits = ops.flatMap(({ commit, title, number }) => (commit ? `op ${number}: ${title}` : []))
  const all = {
    ref: `browser:${name}@${version}`,
    ...facts,
    commits: commits.join("\n") || "none: it only reads",
    digest,
  }
  return (
    <>
      <div class="heading">
        <h1>{name}</h1>
        {children}
        {task && <p class="dim task">{task}</p>}
      </div>
      <section class="card padded" aria-label="Contract">
        <Facts
          facts={Object.entries(all).map(([key, value]) => [capitalised(`${key} `), <code key={key}>{value}</code>])}
        />
      </section>
      {changes}
      <section class="card">
        <h2>{showCount(ops.length, "op")}</h2>
        <ol class="ops">
          {shown.map((op) => (
            <Op key={op.number} op={op} route={route} />
          ))}
        </ol>
        <MoreLines route={route} shown={shown.length} left={ops.length - shown.length} />
      </section>
    </>
  )
}

const Changes = ({ path }: { readonly path: ReadonlyArray<string> }): VNode => (
  <Loaded answer={useAnswer<ReadonlyArray<Change>>(path)}>
    {(changes) =>
      changes.length === 0 ? (
        <p class="change dim">Their contracts, ops and locators are the same.</p>
      ) : (
        changes.map(({ kind, title, before, after }) => (
          <div key={`${kind} ${title}`} class="change">
            <p>
              <span class={`tag ${kind}`}>{kind}</span> {title}
            </p>
            {before.map((fact) => (
              <del key={fact}>{fact}</del>
            ))}
            {after.map((fact) => (
              <ins key={fact}>{fact}</ins>
            ))}
          </div>
        ))
      )
    }
  </Loaded>
)

type VersionsProps = Pick<RecordingSummary, "name" | "versions"> & { readonly route: Route }

/** Always from the older of two versions to the newer. */
const Comparison = ({ name, versions, route, version }: VersionsProps & { readonly version: string }): VNode => {
  const at = versions.indexOf(version)
  const others = versions.filter((each) => each !== version)
  const other = others.find((each) => each === route.query.get("since")) ?? versions[at - 1] ?? others[0] ?? ""
  const isOlder = versions.indexOf(other) < at
  const choice = (
    <Choice
      key="other"
      label="Compare with"
      options={others.toReversed()}
      value={other}
      onPick={(since) => location.assign(changed(route, { since }))}
    />
  )
  const [from, to] = isOlder ? [other, version] : [version, other]
  return (
    <section class="card">
      <h2>
        What changed from {isOlder ? choice : from} to {isOlder ? to : choice}
      </h2>
      <Changes path={["recordings", name, "versions", to, "since", from]} />
    </section>
  )
}

const Versions = (props: VersionsProps): VNode => {
  const { name, versions, route } = props
  const version = route.query.get("version") ?? versions.at(-1) ?? ""
  // The last version stays until the next is there, under its own number, so that the choice keeps the focus.
  const { value, failure } = useAnswer<RecordingView>(["recordings", name, "versions", version])
  return (
    <Loaded answer={{ value, failure }}>
      {(recording) => (
        <Recording
          recording={recording}
          route={route}
          changes={versions.length > 1 && <Comparison {...props} version={recording.version} />}
        >
          <Choice
            label="Version"
            options={versions.toReversed()}
            value={version}
            onPick={(other) => location.assign(link(route.path, { version: other }))}
          />
        </Recording>
      )}
    </Loaded>
  )
}

export const RecordingPage = ({ name, route }: { readonly name: string; readonly route: Route }): VNode => {
  useTitle(name)
  return (
    <main class="page">
      <Loaded answer={useAnswer<ReadonlyArray<RecordingSummary>>(["recordings"])}>
        {(all) => (
          <Versions
            key={name}
            name={name}
            versions={all.find((each) => each.name === name)?.versions ?? ["any"]}
            route={route}
          />
        )}
      </Loaded>
    </main>
  )
}

export const RecordingList = (): VNode => {
  useTitle("Recordings")
  const table = (all: ReadonlyArray<RecordingSummary>): VNode => (
    <>
      <div class="heading">
        <h1>Recordings</h1>
      </div>
      <div class="card">
        <List kind="recordings" columns={["Name", "Version", "Task", "Ops"]}>
          {all.map(({ name, versions, task, ops, commits, diagnostic }) => (
            <tr key={name}>
              <td>
                <a class="whole" href={link(["recordings", name])}>
                  {name}
                </a>
              </td>
              <td class="mono">{versions.at(-1)}</td>
              <td class="dim">{diagnostic ? <code class="code">{diagnostic.code}</code> : task}</td>
              <td>
                {ops !== undefined && showCount(ops, "op")} {commits ? <Commit /> : null}
              </td>
            </tr>
          ))}
        </List>
      </div>
    </>
  )
  return (
    <main class="page">
      <Loaded answer={useAnswer<ReadonlyArray<RecordingSummary>>(["recordings"])}>
        {(all) =>
          all.length > 0 ? (
            table(all)
          ) : (
            <Empty title="No Recordings in this workspace">
              <p>Do a task once in a browser window, and it becomes a Tool.</p>
              <Command command="browserflow record NAME --url URL" />
            </Empty>
          )
        }
      </Loaded>
    </main>
  )
}
