import type { ActionOf } from "../../core/capability/Browser.js"
import { showFinder } from "../../core/domain/Locator.js"
import { collapse } from "../../core/domain/Text.js"
import { failure, withList } from "../Failures.js"
import type { Actor, Aim } from "./Actor.js"
import { readBack } from "./ReadBack.js"
import { refusalOf, setByPattern } from "./Setting.js"

/** An option's label counts before its value, since that is what a person sees. */
const indexesOf = ({ options = [] }: Aim, value: string): ReadonlyArray<number> => {
  const where = (test: (option: (typeof options)[number]) => boolean): ReadonlyArray<number> =>
    options.flatMap((option, index) => (test(option) ? index : []))
  const byLabel = where(({ label }) => collapse(label) === collapse(value))
  const found = byLabel.length > 0 ? byLabel : where((option) => option.value === value)
  // A list of countries often has its favourites twice.
  return found.filter((index, at) => found.findIndex((other) => options[other]?.value === options[index]?.value) === at)
}

export const select = async (actor: Actor, { target, values }: ActionOf<"select">): Promise<void> => {
  const { call } = actor
  const { session } = call
  for (; ; await call.pause()) {
    const aim = await actor.aimKeys(target)
    const { options, locator, multiple } = aim
    if (await setByPattern(actor, aim, { op: "select", target }, values)) return
    if (!options)
      throw failure(
        "not_actionable",
        `${showFinder(target)} is no <select>, combobox, listbox or group of radio buttons.`,
        "For a list without those roles, click it and then click the option.",
      )
    if (values.length > 1 && !multiple)
      throw failure("value_rejected", `${showFinder(target)} takes one option, not ${values.length}.`)
    const faulty = values.find((value) => indexesOf(aim, value).length !== 1)
    if (faulty === undefined) {
      const indexes = values.flatMap((value) => indexesOf(aim, value)).sort((a, b) => a - b)
      const chosen = indexes.flatMap((index) => options[index] ?? [])
      for (const { label, value } of chosen) session.entered.texts.add(label).add(value)
      await actor.begin()
      await locator.selectOption(
        indexes.map((index) => ({ index })),
        { timeout: call.remaining },
      )
      // A menu of actions goes back to its blank first line, and that is no refusal.
      return readBack(call, aim, target, {
        text: chosen.map(({ value }) => value).join("\n"),
        before: "",
        mayBeTaken: true,
      })
    }
    const twins = indexesOf(aim, faulty).map((index) => `the value ${session.quote(options[index]?.value ?? "")}`)
    if (twins.length > 1)
      throw failure(
        "locator_ambiguous",
        withList(`several options are labelled ${session.quote(faulty)}.`, "Matches", twins),
        "Select by value.",
      )
    if (call.isOver)
      throw refusalOf(call, target, { why: "absent", value: faulty, options: options.map(({ label }) => label) })
  }
}
