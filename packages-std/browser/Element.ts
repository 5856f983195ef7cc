import type { Target } from "browserflow"
import {
  type By,
  type Clue,
  type Evidence,
  hasWords,
  type Located,
  type Locator,
  looksGenerated,
  placeholder,
} from "browserflow/pack"
import { chooseLocators, isCodedAddress, runsAsWritten, type Use } from "./Locators.js"
import type { RecordedElement } from "./Recording.js"

/** What says the same of "the first result" whichever result that is. */
const LASTING: ReadonlySet<By> = new Set(["label", "placeholder", "column", "testId", "kind"])

const FIELD = /^(input|select|textarea)$/

/** An input's example or a value that was read will be another tomorrow, so it is no evidence if there is any other. */
const withoutEchoes = (evidence: Evidence, echoes: ReadonlyArray<string>, target: Target, use: Use): Evidence => {
  const isEcho = (text: string | undefined): boolean =>
    text !== undefined && echoes.some((echo) => hasWords(text, echo))
  if (FIELD.test(evidence.tag)) return evidence
  const hasEchoingRow = evidence.row?.texts.some(isEcho) && !evidence.repeated
  const clues = evidence.clues
    .filter(({ by, value }) => by === "kind" || by === "path" || by === "hasText" || !isEcho(value))
    .map((clue): Clue => (hasEchoingRow && clue.unique === "row" ? { ...clue, unique: "no" } : clue))
  const quiet = { ...evidence, clues, row: hasEchoingRow ? undefined : evidence.row }
  const isFirm = ({ by, value }: Locator): boolean =>
    by !== "path" && (use.readsText || (by !== "kind" && !/\d/.test(JSON.stringify(value))))
  return chooseLocators(quiet, target, use).locators.some(isFirm) ? quiet : evidence
}

/** A path changes with every advertisement, and a row's text with the data. Each is kept only where it is used. */
const withoutUnused = (evidence: Evidence, { locators, frame }: Located): Evidence => {
  const usesRow = locators.some(({ row }) => row)
  const usesPath = locators.some(({ by }) => by === "path")
  return {
    ...evidence,
    clues: evidence.clues
      .filter(({ by }) => by !== "path" || usesPath)
      .map((clue) => (clue.unique === "row" && !usesRow ? { ...clue, unique: "no" } : clue)),
    row: usesRow ? evidence.row : undefined,
    varying: locators.some(({ varying }) => varying) ? evidence.varying : undefined,
    outline: usesPath ? evidence.outline : undefined,
    frame: evidence.frame && frame && "locators" in frame ? withoutUnused(evidence.frame, frame) : undefined,
  }
}

const isScrubbed = (text = ""): boolean => text.includes(placeholder("").slice(0, -1))

/** A clue that a secret was scrubbed from matches nothing. A weak password, such as "password", spoils many. */
const withoutScrubbed = (evidence: Evidence): Evidence => ({
  ...evidence,
  clues: evidence.clues.filter(({ value }) => !isScrubbed(value)),
})

/** What is kept of an element that Runs find by its op's own target. */
export const asWritten = (evidence: Evidence): RecordedElement => {
  const { tag, role, byRole, clues } = withoutScrubbed(evidence)
  const lasting = clues.filter(({ by }) => LASTING.has(by)).map((clue): Clue => ({ ...clue, unique: "no" }))
  return { evidence: { tag, role, byRole, clues: lasting } }
}

/** On a page that an input or a commit led to, a code in an address is likely that of today's example. */
const withoutTodaysAddress = (evidence: Evidence, echoes: ReadonlyArray<string>, isFixedPage: boolean): Evidence => {
  const { address = "" } = evidence.varying ?? {}
  const isTodays =
    (!isFixedPage && looksGenerated(address)) || isScrubbed(address) || echoes.some((echo) => hasWords(address, echo))
  return {
    ...evidence,
    clues: evidence.clues.filter((clue) => isFixedPage || !isCodedAddress(clue)),
    varying: isTodays ? undefined : evidence.varying,
    frame: evidence.frame && withoutTodaysAddress(evidence.frame, echoes, isFixedPage),
  }
}

/** What a Recording keeps of an element: the evidence that will hold tomorrow, and the locators chosen from it. */
export const recordElement = (
  described: Evidence,
  target: Target,
  use: Use,
  echoes: ReadonlyArray<string>,
  isFixedPage = false,
): RecordedElement => {
  const seen = withoutTodaysAddress(withoutScrubbed(described), echoes, isFixedPage)
  if (runsAsWritten(target)) return asWritten(seen)
  const evidence = withoutEchoes(seen, echoes, target, use)
  const finder = chooseLocators(evidence, target, use)
  return { evidence: withoutUnused(evidence, finder), finder }
}
