import type { VNode } from "preact"
import { useLayoutEffect, useState } from "preact/hooks"
import type { Job } from "../../../app/desk/Views.js"
import type { Snapshot } from "../../../core/domain/Snapshot.js"
import type { Outlined } from "../Draw.js"
import { capitalised } from "../Format.js"
import { useAnswer } from "../Load.js"
import { Outlines, reveal } from "../Outlines.js"
import { useSize } from "../Size.js"
import { useDrawing } from "../SnapshotPane.js"
import { Form } from "./Form.js"
import { refuse, send } from "./Send.js"

/** A candidate's mark ends in its number, since one that has left the page has no mark. */
const numberOf = ({ label }: Outlined): number => Number(/\((\d+)\)$/.exec(label)?.[1])

interface PageProps {
  readonly snapshot: Snapshot
  readonly choice: number | undefined
  readonly choose: (choice: number) => void
}

const Page = ({ snapshot, choice, choose }: PageProps): VNode => {
  const [holder, drawn] = useDrawing(snapshot)
  const [stage, room] = useSize()
  const { width, height } = snapshot.viewport
  const scale = Math.max(0.1, Math.min(1, room / width))
  const lit = drawn?.marks.find((mark) => numberOf(mark) === choice)
  useLayoutEffect(() => {
    const shown = lit ?? drawn?.marks[0]
    if (shown) reveal(shown.element)
  }, [drawn, lit])
  return (
    <div ref={stage}>
      <div class="sheet" style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
        <div ref={holder} style={{ transform: `scale(${scale})` }} />
        {drawn && (
          <Outlines
            marks={drawn.marks}
            scale={scale}
            lit={lit}
            numberOf={numberOf}
            onPick={(mark) => choose(numberOf(mark))}
          />
        )}
      </div>
    </div>
  )
}

interface Props {
  readonly id: string
  readonly question: NonNullable<Job["question"]>
}

/** A repair's candidates, to be chosen in the list or on the page. Only a clear winner is chosen at first. */
export const Proposals = ({ id, question: { number, at, old = "", clear, candidates = [] } }: Props): VNode => {
  const { value: snapshot } = useAnswer<Snapshot | null>(["jobs", id, "snapshot"], () => false)
  const [choice, choose] = useState(clear ? 1 : undefined)
  const answer = (data: FormData): Promise<unknown> =>
    send("POST", ["jobs", id, "answer"], {
      question: number,
      choice: data.has("none") ? undefined : (choice ?? refuse("Choose one, in the list or on the page.")),
    })
  return (
    <div class="halves proposals">
      <Form label="Proposals" class="card form" onSend={answer}>
        <div>
          <h2>Which is it now?</h2>
          <p class="dim">{capitalised(at ?? "")}</p>
          <p>{capitalised(old)}.</p>
        </div>
        <fieldset aria-label="Candidates">
          {candidates.map(({ element, reasons, vetoes }, index) => (
            <label key={index} class="option candidate">
              <span class="checkable">
                <input type="radio" name="choice" checked={choice === index + 1} onChange={() => choose(index + 1)} />
                <b>
                  {index + 1}. <bdi>{element}</bdi>
                </b>
                {clear && index === 0 && <span class="tag chosen">clear</span>}
              </span>
              {[...reasons.map((reason) => `+ ${reason}`), ...vetoes.map((veto) => `− ${veto}`)].map((line) => (
                <small key={line}>{line}</small>
              ))}
            </label>
          ))}
        </fieldset>
        <p class="buttons">
          <button type="submit" class="primary">
            Use this one
          </button>
          <button type="submit" name="none">
            None of them
          </button>
        </p>
      </Form>
      {snapshot && <Page snapshot={snapshot} choice={choice} choose={choose} />}
    </div>
  )
}
