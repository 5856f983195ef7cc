import { type Operation, validateOps } from "../../../packages-std/browser/authoring.js"
import type { PageSettings } from "../../core/capability/Browser.js"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { toJson } from "../../core/domain/Json.js"
import { problemIn, type Source } from "../../core/domain/Source.js"
import type { Target } from "../../core/domain/Target.js"
import { quote } from "../../core/domain/Text.js"
import { decodeUserFlow, INVALID, type RecorderStep } from "./RecorderFormat.js"
import { opsOf, type Scene } from "./Steps.js"
import { modifierOf, secretsIn, withoutKeystrokes, withoutTypedText } from "./Typing.js"

interface Imported {
  readonly title: string
  readonly ops: ReadonlyArray<Operation>
  readonly secrets: ReadonlyArray<string>
  readonly viewport: PageSettings["viewport"] | undefined
  readonly warnings: ReadonlyArray<DiagnosticData>
}

const MAIN = "main"
const MAX_TIMEOUT = 3_600_000

/** The Recorder names each step's page. Ops have one active page: a new one becomes it, and `close` goes back. */
class Pages {
  /** Each open page, by the addresses that it has had. */
  private readonly open: Array<Set<string>> = [new Set([MAIN])]
  private readonly frames = new Set<string>()
  private previous: RecorderStep | undefined

  /** The ops that lead to a step's page or, where its target is an iframe, that frame. */
  enter(step: RecorderStep): { readonly ops: ReadonlyArray<Operation>; readonly frame?: Target } {
    const { target = MAIN } = step
    const { previous } = this
    if (step.type !== "keyUp" && step.type !== "setViewport") this.previous = step
    const depth = this.open.findLastIndex((addresses) => addresses.has(target))
    if (depth >= 0) return { ops: this.open.splice(depth + 1).map(() => ({ op: "close" })) }
    const hasMoved = previous?.type === "navigate" || Boolean(previous?.assertedEvents?.length)
    const mayHaveOpened = ["click", "doubleClick", "keyDown"].includes(previous?.type ?? "")
    if (!this.frames.has(target)) {
      if (!previous || step.type === "navigate" || (hasMoved && this.open.length > 1)) this.open.at(-1)?.add(target)
      else if (mayHaveOpened) this.open.push(new Set([target]))
      else this.frames.add(target)
    }
    const frame = { css: `iframe[src*=${JSON.stringify(target.replace(/^https?:\/\/[^/]*(?=\/[^?#])|[?#].*/g, ""))}]` }
    return this.frames.has(target) ? { ops: [], frame } : { ops: [] }
  }

  close(): void {
    if (this.open.length > 1) this.open.pop()
  }
}

const pixels = (count = 0): number => Math.min(Math.max(Math.round(count), 100), 10_000)

/** Turns a file of Chrome DevTools' Recorder into ops. Throws a Diagnostic where it is none. */
export const importRecorder = (source: Source): Imported => {
  const flow = decodeUserFlow(source)
  const steps = withoutKeystrokes(flow.steps)
  const secrets = secretsIn(steps)
  const warnings: Array<DiagnosticData> = []
  const ops: Array<Operation> = []
  const pages = new Pages()
  const held = new Set<NonNullable<ReturnType<typeof modifierOf>>>()
  let viewport: Imported["viewport"]

  for (const [index, step] of steps.entries()) {
    const warn: Scene["warn"] = (message, hint) => {
      const what = `step ${step.number} (${quote(step.type, 40).slice(1, -1)})`
      const problem = { code: "import.no_equivalent", message: `${what}: ${message}`, hint } as const
      warnings.push(problemIn(source, { path: ["steps", step.number - 1] }, problem).toJSON())
      return []
    }
    const modifier = modifierOf(step.key ?? "")
    if (modifier && step.type === "keyDown") held.add(modifier)
    else if (modifier) held.delete(modifier)
    if (modifier || step.type === "keyUp") continue
    if (step.type === "setViewport") {
      const size = { width: pixels(step.width), height: pixels(step.height) }
      viewport ??= size
      if (size.width !== viewport.width || size.height !== viewport.height)
        warn("it is left out, since a Recording has one viewport.")
      else if (step.isMobile || step.hasTouch) warn("its size is kept, but no phone or touch screen is imitated.")
      continue
    }
    const { ops: leading, frame } = pages.enter(step)
    const around = [steps[index - 1], steps[index + 1]] as const
    const made = opsOf(withoutTypedText(step, [...secrets.keys()]), { frame, around, secrets, held: [...held], warn })
    if (step.type === "close") pages.close()
    if (step.assertedEvents?.some(({ type }) => type !== "navigation")) warn("its asserted event is left out.")
    const timeout = step.timeout ? Math.min(Math.ceil(step.timeout), MAX_TIMEOUT) : undefined
    ops.push(...leading, ...made.map((operation) => ({ ...operation, timeout })))
  }

  if (ops.length === 0)
    throw problemIn(source, { path: [] }, { ...INVALID, message: "it has no step that an op can do." })
  const names = [...secrets.values()]
  const inputs = Object.fromEntries(names.map((name) => [name, { secret: true }]))
  const checked = validateOps({ value: toJson(ops), locate: () => ({}) }, inputs)
  return { title: flow.title, ops: checked, secrets: names, viewport, warnings }
}
