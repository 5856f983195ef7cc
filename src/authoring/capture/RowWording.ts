import { decodePercent } from "../../core/domain/Address.js"
import type { Evidence } from "../../core/domain/Evidence.js"
import { isRecord, mapTexts } from "../../core/domain/Json.js"
import type { Target } from "../../core/domain/Target.js"
import { escapeRegExp, hasWords } from "../../core/domain/Text.js"
import type { Sighting } from "../../page/capture/Protocol.js"
import type { Round } from "./Round.js"

/* Keeps the texts of the one row that was shown out of the ops for all rows. */

export interface RowField {
  readonly text: string
  readonly expression: string
  /** It is no other row's, and too long to be there by chance, so it counts inside a longer text too. */
  readonly isTelling: boolean
}

/** Those that tell the rows apart come first. */
export const fieldsOf = ({ values, keys }: Round): ReadonlyArray<RowField> =>
  [...new Set([...keys, ...Object.keys(values)])].flatMap((name) => {
    const value = values[name]
    const text = `${(isRecord(value) ? value.text : value) ?? ""}`
    const isTelling = keys.includes(name) && (text.length > 2 || /^(?=.*\p{L}).*\d/u.test(text))
    return text === "" ? [] : { text, expression: `\${{ row.${name} }}`, isTelling }
  })

/** Where the texts stand as whole words, the longest first. It also finds what is to be left alone. */
export const wholeWords = (texts: ReadonlyArray<string>): RegExp => {
  const any = texts.toSorted((a, b) => b.length - a.length).map(escapeRegExp)
  return new RegExp(
    `\\[secret:.*?\\]|\\$\\{\\{.*?\\}\\}|(?<![\\p{L}\\p{N}]|\\d[.,])(?:${any.join("|") || "(?!)"})(?![\\p{L}\\p{N}]|[.,]\\d)`,
    "gu",
  )
}

const withFields = (target: Target, fields: ReadonlyArray<RowField>, isInRow: boolean): Target => {
  const telling = fields.filter(({ isTelling }) => isTelling)
  const inWords = (text: string, among: ReadonlyArray<RowField>): string =>
    text.replace(
      wholeWords(among.map((field) => field.text)),
      (found) => among.find((field) => field.text === found)?.expression ?? found,
    )
  // A button "Open" is not the state "Open", nor is a field's label a value.
  const mayBeValue = (key: string): boolean => key !== "label" && !/^(button|tab|menuitem)$/.test(target.role ?? "")
  return mapTexts(target, (text, path) => {
    const key = `${path.at(-1)}`
    if (key === "xpath") return text.replace(/"[^"]*"/g, (quoted) => inWords(quoted, telling))
    if (!/^(name|text|label|hasText|placeholder)$/.test(key)) return text
    const whole = isInRow || !mayBeValue(key) ? undefined : fields.find((field) => field.text === text)
    return whole?.expression ?? inWords(text, telling)
  })
}

/** Whether an address, a selector or a text has something of this row alone. */
export const holdsRow = (text: string, { ownTexts }: Round): boolean => {
  const bare = decodePercent(text).replace(/\$\{\{.*?\}\}|:nth-of-type\(\d+\)|\[\d+\]|^https?:\/\/[^/]*/g, " ")
  return ownTexts.some((own) => hasWords(bare.replaceAll("_", " "), own.replaceAll("_", " ")))
}

const isRowsOwn = (target: Target, round: Round): boolean => {
  let holds = false
  mapTexts(target, (text, path) => {
    // The name of a button says what it does, and is worth more than any selector.
    const isFixed =
      /^(role|column)$/.test(`${path.at(-1)}`) || (target.role === "button" && round.ownTexts.includes(text))
    holds ||= !isFixed && holdsRow(text, round)
    return text
  })
  return holds
}

/** An element as it is to be found in any row's round. */
export const forAnyRow = (sighting: Sighting, round: Round): Pick<Sighting, "targets" | "evidence"> => {
  const { inRow } = sighting
  const fields = fieldsOf(round)
  const isInRow = round.isOwn(inRow)
  const targets = (inRow && isInRow ? [inRow.target] : sighting.targets).map((target) =>
    withFields(target, fields, isInRow),
  )
  const lasting = targets.filter((target) => !isRowsOwn(target, round))
  const isLasting = ({ by, value = "" }: Evidence["clues"][number]): boolean =>
    by === "column" ||
    !(holdsRow(value, round) || fields.some(({ text }) => hasWords(value, text)) || (isInRow && /\d/.test(value)))
  return {
    targets: lasting.length > 0 ? lasting : targets,
    evidence: { ...sighting.evidence, clues: sighting.evidence.clues.filter(isLasting) },
  }
}
