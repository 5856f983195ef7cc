import type { RecordedOp } from "../../../packages-std/browser/authoring.js"
import { mapTexts } from "../../core/domain/Json.js"
import { collapse } from "../../core/domain/Text.js"
import { type Sighting, UNNAMED } from "../../page/capture/Protocol.js"
import { isText, type Move, sightingOf } from "./Move.js"
import { nameFrom } from "./Names.js"
import { input } from "./Wording.js"

/* Inputs that are named only after their examples have been used. */

/** An element as it would have been sighted, had these inputs been given beforehand. One that is `withheld` may only name its row. */
export const withNamed = (
  sighting: Sighting,
  named: ReadonlyMap<string, string>,
  withheld: ReadonlyArray<string>,
): Sighting => {
  for (const [name, example] of named) {
    const variant = sighting.variants?.find((each) => each.example === collapse(example))
    if (!variant || (withheld.includes(name) && !(variant.target.within ?? variant.target.has))) continue
    const target = mapTexts(variant.target, (text) => (text === input(UNNAMED) ? input(name) : text))
    return { ...sighting, targets: [target, ...sighting.targets], evidence: variant.evidence }
  }
  return sighting
}

/** The text that an op enters, or the name of what it chooses, unless that is an input's or a secret's already. */
export const literalOf = (operation: RecordedOp, move: Move): string | undefined => {
  const chosen = "target" in operation && /^(click|check)$/.test(operation.op) ? operation.target?.name : undefined
  const isChoice = sightingOf(move)?.variants?.some(({ example }) => example === chosen)
  const value = "value" in operation ? operation.value : isChoice && chosen
  return typeof value === "string" && /\S/.test(value) && !/\$\u200b?\{\{|\[secret:/.test(value) ? value : undefined
}

/** By its field's label, and never by the value. */
export const nameOfValue = (move: Move): string => {
  const clues = isText(move) || move.intent.op === "select" ? (sightingOf(move)?.evidence.clues ?? []) : []
  const captions = ["label", "placeholder", "name", "caption", "nameAttribute"].flatMap(
    (way) => clues.find(({ by }) => by === way)?.value ?? [],
  )
  return captions.map(nameFrom).find(Boolean) ?? "value"
}
