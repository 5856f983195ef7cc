import type { RefObject, VNode } from "preact"
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks"
import type { EffectView } from "../../app/runs/Views.js"
import type { MarkKind, Snapshot } from "../../core/domain/Snapshot.js"
import { draw, type Outlined, SANDBOX } from "./Draw.js"
import { useAnswer } from "./Load.js"
import { Outlines, reveal, revealOnStage } from "./Outlines.js"
import type { Route } from "./Route.js"
import type { Row } from "./Rows.js"
import { useSize } from "./Size.js"
import { Choice } from "./Widgets.js"

type Shots = EffectView["snapshots"]

const NO_MARKS: ReadonlyArray<Outlined> = []
const MOMENTS = { before: "Before", after: "After", failure: "At the failure" }
const KINDS: Readonly<Record<MarkKind, string>> = { element: "Found", match: "Matches", near: "Near miss" }

const lastShotOf = (step: Row["step"]): Shots =>
  (step?.parts ?? [])
    .flatMap(({ effects }) => effects.filter(({ snapshots }) => snapshots.length > 0))
    .toSorted((a, b) => a.from - b.from)
    .flatMap(({ snapshots }) => snapshots)
    .slice(-1)

/** A step shows the page as it left it. So does an op that failed before it could ask anything of the browser. */
export const shotsOf = ({ step, part }: Row): Shots => {
  const own = part?.effects.flatMap(({ snapshots }) => snapshots) ?? []
  const hasFailed = (part ?? step)?.status === "failed"
  // What has failed inside a loop or a branch is shown with the page of that failure.
  const isOwn = part && (!hasFailed || (own.length > 0 && part.diagnostic))
  const all = isOwn ? own : lastShotOf(step)
  return all.map((shot, index) => (hasFailed && index === all.length - 1 ? { ...shot, moment: "failure" } : shot))
}

interface Drawn {
  readonly snapshot: Snapshot
  readonly marks: ReadonlyArray<Outlined>
}

/** Draws each snapshot out of sight, and then takes the last one away. */
export const useDrawing = (
  snapshot: Snapshot | undefined,
): readonly [RefObject<HTMLDivElement | null>, Drawn | undefined] => {
  const holder = useRef<HTMLDivElement>(null)
  const [drawn, setDrawn] = useState<Drawn | undefined>(undefined)
  useEffect(() => {
    if (!snapshot) return
    let isWanted = true
    const iframe = Object.assign(document.createElement("iframe"), {
      title: "The page",
      tabIndex: -1,
      ...snapshot.viewport,
    })
    iframe.setAttribute("sandbox", SANDBOX)
    draw(iframe, snapshot.document, snapshot.assets).then((marks) => {
      if (!isWanted) return
      while (iframe.previousSibling) iframe.previousSibling.remove()
      setDrawn({ snapshot, marks })
    })
    holder.current?.append(iframe)
    return () => {
      isWanted = false
    }
  }, [snapshot])
  return [holder, drawn]
}

interface Props {
  readonly runId: string
  readonly shots: Shots
  readonly route: Route
  /** Of the row that the snapshots belong to. */
  readonly href: string
}

export const SnapshotPane = ({ runId, shots, route, href }: Props): VNode => {
  const asked = Number(route.query.get("snapshot")) - 1
  const failed = shots.findIndex(({ moment }) => moment === "failure")
  const index = shots[asked] ? asked : Math.max(0, failed)
  const answer = useAnswer<Snapshot>(["runs", runId, "snapshots", shots[index]?.digest ?? ""], () => false)
  const { value, failure } = answer.isStale ? {} : answer
  const [holder, last] = useDrawing(value)
  // Another op's page must not be taken for this one's. Its size stays, so that nothing jumps.
  const drawn = last?.snapshot === value ? last : undefined
  const [lit, light] = useState<Outlined | undefined>(undefined)
  const [stage, room, height] = useSize()
  const [fits, setFits] = useState(true)
  const { viewport = { width: 1280, height: 720 } } = last?.snapshot ?? {}
  const { url, pictures = true, cut } = drawn?.snapshot ?? {}
  const marks = drawn?.marks ?? NO_MARKS
  const target = lit && marks.includes(lit) ? lit : marks[0]
  const show = (mark: Outlined | undefined): void => {
    if (!mark) return
    reveal(mark.element)
    if (!fits && stage.current) revealOnStage(mark.element, stage.current)
  }
  useLayoutEffect(() => show(target), [drawn, fits])
  const scale = fits ? Math.max(0.1, Math.min(1, room / viewport.width, height / viewport.height)) : 1
  const notes = [
    !pictures && "Pictures are left out, since this page had a secret or a login.",
    cut && "The end of this very large page is left out.",
  ]
  return (
    <section class="viewer" aria-label="The page">
      <div class="toolbar">
        {shots.length > 3 ? (
          <Choice
            label="Snapshot"
            options={shots.map((_, at) => `${at + 1}`)}
            texts={shots.map(({ moment }, at) => `${at + 1}. ${MOMENTS[moment]}`)}
            value={`${index + 1}`}
            onPick={(number) => location.replace(`${href}&snapshot=${number}`)}
          />
        ) : (
          <nav class="segments" aria-label="Moment">
            {shots.map(({ moment }, at) => (
              <a key={at} href={`${href}&snapshot=${at + 1}`} aria-current={at === index}>
                {MOMENTS[moment]}
              </a>
            ))}
          </nav>
        )}
        <span class="address" title={url}>
          {!failure && url}
        </span>
        <button type="button" aria-pressed={!fits} onClick={() => setFits(!fits)}>
          Actual size
        </button>
      </div>
      {failure && <p class="note">{failure.message}</p>}
      <div
        class={fits ? "stage fits" : "stage"}
        ref={stage}
        tabIndex={fits ? undefined : 0}
        hidden={failure !== undefined}
        style={{ "--shape": viewport.width / viewport.height }}
      >
        <div
          class="sheet"
          aria-busy={!drawn}
          style={{ width: `${viewport.width * scale}px`, height: `${viewport.height * scale}px` }}
        >
          <div ref={holder} style={{ transform: `scale(${scale})` }} />
          <Outlines marks={marks} scale={scale} lit={lit} />
          {!drawn && <p class="loading">Loading…</p>}
        </div>
      </div>
      <ul class="marks" hidden={failure !== undefined}>
        {marks
          .filter(({ kind }, at) => at === 0 || kind !== "element")
          .map(({ kind, label }, at, listed) => (
            <li key={at}>
              <button
                type="button"
                title={label}
                class={kind}
                aria-pressed={listed[at] === lit}
                onClick={() => {
                  light(listed[at])
                  show(listed[at])
                }}
              >
                <b>
                  {kind !== listed[at - 1]?.kind && KINDS[kind]} {kind !== "element" && at + 1}
                </b>{" "}
                <bdi>{label}</bdi>
                {listed.length < marks.length && " and more"}
              </button>
            </li>
          ))}
      </ul>
      {!failure && notes.some(Boolean) && <small class="dim">{notes.filter(Boolean).join(" ")}</small>}
    </section>
  )
}
