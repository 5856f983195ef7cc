import {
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

/** Whether a text repeats a value. One that the op held before is a part of the site that a value happens to equal. */
export const echoTest = (values: Values, before: unknown): ((text: string | undefined) => boolean) => {
  const known = JSON.stringify(before, (key, value) => (key === "why" ? undefined : value))
  const echoes = textsIn(values).filter((echo) => !hasWords(known, echo))
  return (text) => text !== undefined && echoes.some((echo) => hasWords(text, echo))
}

const isStructural = ({ finder }: RecordedElement): boolean => finder?.locators[0]?.by === "path"

/** What `record` would keep of an element. Undefined where nothing but a value would identify it. */
export const elementOf = (
  { target, evidence }: Sighting,
  before: RecordedOp,
  values: Values,
): RecordedElement | undefined => {
  const isEcho = echoTest(values, before)
  const use = traitsOf(before)
  const row = evidence.row?.texts.some(isEcho) ? undefined : evidence.row
  const clues = evidence.clues
    .filter(({ by, value }) => by === "kind" || by === "path" || !isEcho(value))
    .map((clue): Clue => (!row && clue.unique === "row" ? { ...clue, unique: "no" } : clue))
  const quiet = recordElement({ ...evidence, row, clues }, target, use, textsIn(values))
  const lostItsRow = evidence.repeated && evidence.row && !row && quiet.finder && !use.readsText
  return lostItsRow || (isStructural(quiet) && !isStructural(recordElement(evidence, target, use, [])))
    ? undefined
    : quiet
}
