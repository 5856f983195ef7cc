import { render, type VNode } from "preact"
import { useEffect, useErrorBoundary } from "preact/hooks"
import { bundle } from "./Load.js"
import { RecordingList, RecordingPage } from "./Recordings.js"
import { link, type Route, useRoute } from "./Route.js"
import { RunPage } from "./Run.js"
import { RunList } from "./RunList.js"
import base from "./styles/base.css"
import lists from "./styles/lists.css"
import run from "./styles/run.css"
import { Empty, Notice } from "./Widgets.js"

const View = ({ route }: { readonly route: Route }): VNode => {
  const [section = "runs", name] = route.path
  if (section === "runs") return name ? <RunPage key={name} runId={name} route={route} /> : <RunList route={route} />
  if (section === "recordings") return name ? <RecordingPage name={name} route={route} /> : <RecordingList />
  return <Empty title="There is no such view" />
}

const App = (): VNode => {
  const given = useRoute()
  const route = bundle && given.path[1] !== bundle.runId ? { ...given, path: ["runs", bundle.runId] } : given
  const [error, reset] = useErrorBoundary()
  const shownPath = route.path.join("/")
  useEffect(() => {
    scrollTo(0, 0)
    if (error) reset()
  }, [shownPath])
  return (
    <>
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
            {["Runs", "Recordings"].map((name) => (
              <a
                key={name}
                href={link([name.toLowerCase()])}
                aria-current={(route.path[0] ?? "runs") === name.toLowerCase() && "page"}
              >
                {name}
              </a>
            ))}
          </nav>
        )}
      </header>
      {error ? (
        <Notice tone="failed" diagnostic={{ code: "internal.error", message: `This view cannot be shown: ${error}` }} />
      ) : (
        <View route={route} />
      )}
    </>
  )
}

document.head.append(Object.assign(document.createElement("style"), { textContent: base + lists + run }))
render(<App />, document.body.appendChild(Object.assign(document.createElement("div"), { id: "app" })))
