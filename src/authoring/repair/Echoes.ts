import {
  asWritten,
  plainTexts,
  type RecordedElement,
  type RecordedOp,
  recordElement,
  type Sighting,
  textsIn,
  traitsOf,
  type Values,
} from "../../../packages-std/browser/authoring.js"
import type { Clue } from "../../core/domain/Evidence.js"
import { hasWords } from "../../core/domain/Text.js"

/* A repair runs on someone's real inputs. Neither they nor what it reads may end up in a file that is committed. */

const numbersIn = (value: unknown): ReadonlyArray<string> => {
  if (typeof value === "number") return [`${value}`]
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(numbersIn) : []
}

const echoesOf = ({ input, output, item = null, row = {}, rowTarget }: Values): ReadonlyArray<string> => [
  ...new Set([
    ...textsIn({ input, output }),
    ...plainTexts(input),
    ...plainTexts([item, row]),
    ...numbersIn([input, item]),
    ...(rowTarget?.cells ?? []).flatMap(({ text }) => text ?? []),
  ]),
]

/** Whether a text repeats a value. One that the op held before is a part of the site that a value happens to equal. */
export const echoTest = (values: Values, before: unknown): ((text: string | undefined) => boolean) => {
  const known = JSON.stringify(before, (key, value) => (key === "why" ? undefined : value))
  const echoes = echoesOf(values).filter((echo) => !hasWords(known, echo))
  return (text) => text !== undefined && echoes.some((echo) => hasWords(text, echo))
}

const isStructural = ({ finder }: RecordedElement): boolean => finder?.locators[0]?.by === "path"

/** What `record` would keep of an element. Undefined where nothing but a value would identify it. */
export const elementOf = (
  { side, target, evidence }: Sighting,
  before: RecordedOp,
  values: Values,
  isInLoop: boolean,
): RecordedElement | undefined => {
  const isEcho = echoTest(values, before)
  const use = traitsOf(before)
  const row = evidence.row?.texts.some(isEcho) ? undefined : evidence.row
  const clues = evidence.clues
    .filter(({ by, value }) => by === "kind" || by === "path" || !isEcho(value))
    .map((clue): Clue => (!row && clue.unique === "row" ? { ...clue, unique: "no" } : clue))
  // One round cannot tell what belongs to the page from what belongs to its row, nor one example what several have shown.
  if (isInLoop || !before.recorded?.[side]?.finder) return asWritten({ ...evidence, clues })
  const quiet = recordElement({ ...evidence, row, clues }, target, use, echoesOf(values))
  const lostItsRow = evidence.repeated && evidence.row && !row && quiet.finder && !use.readsText
  return lostItsRow || (isStructural(quiet) && !isStructural(recordElement(evidence, target, use, [])))
    ? undefined
    : quiet
}
