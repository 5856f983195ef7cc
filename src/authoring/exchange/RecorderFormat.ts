import * as Schema from "effect/Schema"
import { decode } from "../../core/domain/Decode.js"
import { isList, isRecord, own } from "../../core/domain/Json.js"
import { problemIn, type Source } from "../../core/domain/Source.js"

/* The JSON of Chrome DevTools' Recorder, as @puppeteer/replay defines it. Keys that we do not read may be anything. */

const { optional } = Schema
const Rest = Schema.Record({ key: Schema.String, value: Schema.Unknown })

const Selector = Schema.Union(Schema.String, Schema.Array(Schema.String))

const RecorderStep = Schema.Struct(
  {
    type: Schema.String,
    timeout: optional(Schema.NonNegative),
    /** `main`, or the address of another page. */
    target: optional(Schema.String),
    frame: optional(Schema.Array(Schema.NonNegativeInt)),
    selectors: optional(Schema.Array(Selector)),
    assertedEvents: optional(Schema.Array(Schema.Struct({ type: Schema.String, url: optional(Schema.String) }, Rest))),
    url: optional(Schema.String),
    value: optional(Schema.String),
    key: optional(Schema.NonEmptyString),
    button: optional(Schema.Literal("primary", "auxiliary", "secondary", "back", "forward")),
    duration: optional(Schema.Number),
    width: optional(Schema.Number),
    height: optional(Schema.Number),
    operator: optional(Schema.Literal(">=", "==", "<=")),
    count: optional(Schema.NonNegativeInt),
    visible: optional(Schema.Boolean),
    attributes: optional(Schema.Record({ key: Schema.String, value: Schema.String })),
    properties: optional(Rest),
  },
  Rest,
)

/** With its number, from 1. */
export type RecorderStep = typeof RecorderStep.Type & { readonly number: number }

const UserFlow = Schema.Struct(
  { title: optional(Schema.String), timeout: optional(Schema.NonNegative), steps: Schema.Array(RecorderStep) },
  Rest,
)

const REQUIRED: Readonly<Record<string, ReadonlyArray<string>>> = {
  navigate: ["url"],
  click: ["selectors"],
  doubleClick: ["selectors"],
  hover: ["selectors"],
  change: ["selectors", "value"],
  keyDown: ["key"],
  keyUp: ["key"],
  setViewport: ["width", "height"],
  waitForElement: ["selectors"],
}

export const INVALID = { code: "import.invalid" } as const

export const decodeUserFlow = (
  source: Source,
): { readonly title: string; readonly steps: ReadonlyArray<RecorderStep> } => {
  if (!isRecord(source.value) || !isList(source.value.steps)) {
    const hint = "In the Recorder panel of Chrome's DevTools, choose Export, then JSON."
    throw problemIn(source, { path: [] }, { ...INVALID, message: 'it has no list of "steps".', hint })
  }
  const { title = "", timeout, steps } = decode(UserFlow, source, { ...INVALID, name: "the recording" })
  return {
    title,
    steps: steps.map((step, index) => {
      const lacking = own(REQUIRED, step.type)?.find((key) => step[key] === undefined)
      if (lacking === undefined) return { ...step, timeout: step.timeout || timeout, number: index + 1 }
      const message = `step ${index + 1} (${step.type}) has no "${lacking}".`
      throw problemIn(source, { path: ["steps", index] }, { ...INVALID, message })
    }),
  }
}

/** Each alternative as a chain, from the outermost element in. */
export const chainsOf = ({ selectors = [] }: RecorderStep): ReadonlyArray<ReadonlyArray<string>> =>
  selectors.map((selector) => [selector].flat()).filter((chain) => chain.length > 0)

/** The selectors of the element itself, but for its text, which in a field is what was typed. */
export const ownSelectors = (step: RecorderStep): ReadonlyArray<string> =>
  chainsOf(step).flatMap((chain) => chain.slice(-1).filter((part) => !part.startsWith("text/")))

export const isSameElement = (a: RecorderStep | undefined, b: RecorderStep): boolean =>
  a !== undefined &&
  `${a.target ?? "main"} ${a.frame ?? ""}` === `${b.target ?? "main"} ${b.frame ?? ""}` &&
  // Two fields may have one name, so it counts only where there is nothing else.
  chainsOf(a).some(
    (chain, _, all) =>
      (all.length === 1 || !/^(aria|text)\//.test(chain.at(-1) ?? "")) &&
      chainsOf(b).some((other) => `${other}` === `${chain}`),
  )
