import { render, type VNode } from "preact"
import { useEffect, useErrorBoundary } from "preact/hooks"
import { BatchPage } from "./Batch.js"
import { ConnectionNotice } from "./Connection.js"
import { DESK } from "./desk/Desk.js"
import { bundle, hasDesk } from "./Load.js"
import { keepPlaces } from "./Place.js"
import { RecordingList, RecordingPage } from "./Recordings.js"
import { link, useRoute } from "./Route.js"
import { RunPage } from "./Run.js"
import { RunList } from "./RunList.js"
import { type Section, Slots } from "./Slots.js"
import base from "./styles/base.css"
import lists from "./styles/lists.css"
import results from "./styles/results.css"
import run from "./styles/run.css"
import { Empty, Notice } from "./Widgets.js"

const slots = hasDesk ? DESK : {}

const SECTIONS: ReadonlyArray<Section> = [
  ...(slots.sections?.slice(0, 1) ?? []),
  {
    name: "runs",
    label: "Runs",
    View: ({
      route,
      route: {
        path: [, runId],
      },
    }) => (runId ? <RunPage key={runId} runId={runId} route={route} /> : <RunList route={route} />),
  },
  {
    name: "batches",
    View: ({ route }) => <BatchPage key={route.path[1]} batchId={route.path[1] ?? ""} route={route} />,
  },
  {
    name: "recordings",
    label: "Recordings",
    View: ({
      route,
      route: {
        path: [, name],
      },
    }) => (name ? <RecordingPage name={name} route={route} /> : <RecordingList />),
  },
  ...(slots.sections?.slice(1) ?? []),
]

const App = (): VNode => {
  const given = useRoute()
  const route = bundle && given.path[1] !== bundle.runId ? { ...given, path: ["runs", bundle.runId] } : given
  const section = route.path[0] ? SECTIONS.find(({ name }) => name === route.path[0]) : SECTIONS[0]
  const [error, reset] = useErrorBoundary()
  const shownPath = route.path.join("/")
  useEffect(() => {
    if (error) reset()
  }, [shownPath])
  return (
    <Slots.Provider value={slots}>
      <header class="bar">
        <a class="brand" href="#/">
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <rect width="16" height="16" rx="4" />
            <path d="M4 5l3 3-3 3m5-6l3 3-3 3" />
          </svg>
          browserflow
        </a>
        {!bundle && (
          <nav aria-label="Sections">
            {SECTIONS.filter(({ label }) => label).map(({ name, label }) => (
              <a key={name} href={link([name])} aria-current={name === section?.name && "page"}>
                {label}
              </a>
            ))}
          </nav>
        )}
      </header>
      <ConnectionNotice />
      {error ? (
        <Notice tone="failed" diagnostic={{ code: "internal.error", message: `This view cannot be shown: ${error}` }} />
      ) : section ? (
        <section.View route={route} />
      ) : (
        <Empty title="There is no such view" />
      )}
    </Slots.Provider>
  )
}

document.head.append(
  Object.assign(document.createElement("style"), { textContent: base + lists + run + results + (slots.styles ?? "") }),
)
keepPlaces()
render(<App />, document.body.appendChild(Object.assign(document.createElement("div"), { id: "app" })))
