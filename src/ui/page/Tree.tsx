import type { VNode } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import type { PartView, RunView } from "../../app/runs/Views.js"
import { showDuration } from "./Format.js"
import { currentRoute } from "./Route.js"
import { nameOf, type Row, selectedIn } from "./Rows.js"
import { Commit, Icon } from "./Widgets.js"

/** With more rows than this, only the selected step and the selected round show their ops. */
const MOST_OPEN = 60
const PAGE = 200

interface Props {
  readonly run: RunView
  readonly rows: ReadonlyArray<Row>
  readonly selected: Row
}

/** Left and right go from op to op, wherever the focus is. Up and down go through every row of the list. */
const rowAfter = (key: string, rows: ReadonlyArray<Row>, selected: Row, isInList: boolean): Row | undefined => {
  const at = rows.indexOf(selected)
  const hasParts = rows.some(({ part }) => part)
  const isStop = ({ part }: Row): boolean => !hasParts || (part !== undefined && part.status !== "unreached")
  if (key === "ArrowRight") return rows.slice(at + 1).find(isStop)
  if (key === "ArrowLeft") return rows.slice(0, at).findLast(isStop)
  return isInList ? { ArrowDown: rows[at + 1], ArrowUp: rows[at - 1], Home: rows[0], End: rows.at(-1) }[key] : undefined
}

const Label = ({ run, row: { step, part } }: { readonly run: RunView; readonly row: Row }): VNode => {
  const item = part ?? step
  const hasRun = item?.status !== "unreached" && !step?.note && !(part?.note && part.status === "skipped")
  const [verb, ...rest] = part?.title.split(" ") ?? []
  const isRepeat = step && (step.retried || step.attempt > 1)
  return (
    <>
      <Icon tone={item?.status === "succeeded" && item.warnings.length > 0 ? "warning" : (item ?? run).status} />
      <span class="name" title={part?.title ?? step?.tool}>
        {part?.isRound ? (
          <b>{part.title}</b>
        ) : part ? (
          <>
            {verb} <span class="dim">{rest.join(" ")}</span>
          </>
        ) : (
          <b>{step ? nameOf(step) : "Run"}</b>
        )}
        {!part && isRepeat && <span class="dim"> attempt {step.attempt}</span>}
      </span>
      {part?.committed && <Commit />}
      <span class="took">
        {hasRun
          ? showDuration(item ? item.to - item.from : run.duration)
          : item?.status === "skipped" && (part?.isRound ? "earlier" : "skipped")}
      </span>
    </>
  )
}

export const Tree = ({ run, rows, selected }: Props): VNode => {
  const list = useRef<HTMLElement>(null)
  useLayoutEffect(() => {
    const move = (event: KeyboardEvent): void => {
      const { key, target, altKey, ctrlKey, metaKey, shiftKey } = event
      if (
        altKey ||
        ctrlKey ||
        metaKey ||
        shiftKey ||
        !(target instanceof Element) ||
        target.matches("input, select, textarea, .stage")
      )
        return
      // The address is ahead of what is drawn while a key repeats.
      const { path, query } = currentRoute()
      const from = selectedIn(rows, path[1] ?? "", query) ?? selected
      const next = rowAfter(key, rows, from, list.current?.contains(target) === true)
      if (!next) return
      event.preventDefault()
      location.replace(next.href)
    }
    addEventListener("keydown", move)
    return () => removeEventListener("keydown", move)
  }, [rows, selected])

  // Read while drawing, since the row that has the focus may be about to go.
  const hadFocus = list.current?.contains(document.activeElement)
  useLayoutEffect(() => {
    const box = list.current?.firstElementChild
    const row = list.current?.querySelector<HTMLElement>("[aria-current=true]")
    if (!box || !row) return
    if (hadFocus) row.focus({ preventScroll: true })
    const { offsetTop, offsetHeight } = row
    box.scrollTop = Math.min(
      offsetTop - offsetHeight,
      Math.max(box.scrollTop, offsetTop + 2 * offsetHeight - box.clientHeight),
    )
  }, [selected.href])

  const isShort = rows.length <= MOST_OPEN
  const isUnfolded = (round: PartView): boolean => round === selected.part || selected.rounds?.includes(round) === true
  const open = rows.filter(
    ({ step, part, rounds = [] }) =>
      !part || (step === selected.step ? isShort || rounds.every(isUnfolded) : isShort && !step?.retried),
  )
  const start = Math.max(0, Math.floor(open.indexOf(selected) / PAGE) * PAGE - PAGE / 4)
  const end = start + PAGE * 1.5
  const jump = (row: Row | undefined, text: string): VNode | undefined =>
    row && (
      <li>
        <a class="dim" href={row.href}>
          {text}
        </a>
      </li>
    )
  return (
    <nav class="tree" aria-label="Steps" ref={list}>
      <ol>
        {jump(open[start - 1], `${start.toLocaleString()} earlier…`)}
        {open.slice(start, end).map((row) => (
          <li key={row.href}>
            <a
              href={row.href}
              class={(row.part ?? row.step)?.status}
              aria-current={row === selected}
              tabIndex={row === selected ? 0 : -1}
              style={{ "--depth": (row.step?.path.split("/").length ?? 1) + (row.part ? (row.part.depth ?? 0) : -1) }}
            >
              <Label run={run} row={row} />
            </a>
          </li>
        ))}
        {jump(open[end], `${(open.length - end).toLocaleString()} more…`)}
      </ol>
      <p class="keys dim">
        <kbd>←</kbd> <kbd>→</kbd> step through the ops
      </p>
    </nav>
  )
}
