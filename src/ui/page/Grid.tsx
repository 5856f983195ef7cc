import type { VNode } from "preact"
import type { CellView, ColumnView, FileView, LineView, ResultsView } from "../../app/runs/results/Views.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { showSize } from "./Format.js"
import { addressOf, changed, link, type Route } from "./Route.js"
import { Save } from "./Save.js"
import { showStatus } from "./Status.js"
import { Badge, walkRows } from "./Widgets.js"

type OnSaved = (failure: DiagnosticData | undefined) => void

const Download = ({ file, onSaved }: { readonly file: FileView; readonly onSaved: OnSaved }): VNode => {
  const { name, path, size, sha256, isGone } = file
  return isGone ? (
    <span class="dim" title={path}>
      <bdi>{name}</bdi> <span class="tag">no longer there</span>
    </span>
  ) : (
    <Save address={addressOf(["files", sha256], { path })} name={name} onEnd={onSaved}>
      <bdi>{name}</bdi> <span class="dim">{showSize(size)}</span>
    </Save>
  )
}

interface CellProps {
  readonly line: LineView
  readonly column: ColumnView | undefined
  readonly cell: CellView
  readonly onSaved: OnSaved
}

const Cell = ({ line: { runId, status }, column, cell: { text, before, files }, onSaved }: CellProps): VNode => {
  const { group, isNumeric } = column ?? {}
  const now = (
    <>
      {text && <bdi>{text}</bdi>}
      {files?.map((file) => (
        <Download key={file.path} file={file} onSaved={onSaved} />
      ))}
    </>
  )
  return (
    <td class={`of-${group}${isNumeric ? " numeric" : ""}`}>
      {group === "row" && runId ? (
        <a href={link(["runs", runId])} aria-label={`The Run of row ${text}`}>
          {text}
        </a>
      ) : group === "status" ? (
        <Badge tone={status} text={showStatus(status)} />
      ) : before === undefined ? (
        <div>{now}</div>
      ) : (
        <div>
          <del>
            <bdi>{before || "nothing"}</bdi>
          </del>{" "}
          <ins>{text || files ? now : "nothing"}</ins>
        </div>
      )}
    </td>
  )
}

const Header = ({
  column: { name, group, isNumeric },
  route,
}: {
  readonly column: ColumnView
  readonly route: Route
}): VNode => {
  const isDescending = route.query.get("order") === "descending"
  const order = route.query.get("sort") === name ? (isDescending ? "descending" : "ascending") : undefined
  const next = {
    sort: order === "descending" ? undefined : name,
    order: order === "ascending" ? "descending" : undefined,
  }
  return (
    <th scope="col" aria-sort={order} class={`of-${group}${isNumeric ? " numeric" : ""}`}>
      <button type="button" onClick={() => location.replace(changed(route, { ...next, from: undefined }))}>
        <bdi>{name}</bdi>
      </button>
    </th>
  )
}

interface Props {
  readonly results: ResultsView
  readonly route: Route
  readonly onSaved: OnSaved
}

export const Grid = ({ results: { columns, lines, comparison }, route, onSaved }: Props): VNode => {
  const isMarked = Object.values(comparison?.counts ?? {}).some(Boolean)
  return (
    <table class="grid" onKeyDown={walkRows}>
      <thead>
        <tr>
          {isMarked && (
            <th scope="col" class="of-mark">
              <span>change</span>
            </th>
          )}
          {columns.map((column) => (
            <Header key={column.name} column={column} route={route} />
          ))}
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={line.id} data-mark={line.mark}>
            {isMarked && <td class="of-mark">{line.mark && <span class={`tag ${line.mark}`}>{line.mark}</span>}</td>}
            {line.cells.map((cell, index) => (
              <Cell key={index} line={line} column={columns[index]} cell={cell} onSaved={onSaved} />
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
