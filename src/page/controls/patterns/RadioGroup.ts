import { collapse } from "../../../core/domain/Text.js"
import { isDisabled, traitsOf } from "../../query/Aim.js"
import { Scan } from "../../query/Scan.js"
import { type Pattern, unfit } from "./Pattern.js"

const radiosIn = (scan: Scan, group: Element): ReadonlyArray<Element> =>
  scan.inside(group).filter((element) => scan.role(element) === "radio")

const isChecked = (radio: Element): boolean => traitsOf(radio, "check").checked === true

/** Its label counts before its value, since that is what a person sees. */
const named = (scan: Scan, group: Element, value: string): ReadonlyArray<Element> => {
  const radios = radiosIn(scan, group)
  const byLabel = radios.filter((radio) => scan.name(radio) === collapse(value))
  return byLabel.length > 0 ? byLabel : radios.filter((radio) => radio.getAttribute("value") === value)
}

export const radioGroup: Pattern = {
  op: "select",
  matches: (element) =>
    element.matches("[role=radiogroup], :is(fieldset, [role=group]):has([type=radio], [role=radio])")
      ? element
      : undefined,

  *set(group, [value = "", ...more]) {
    if (more.length > 0) return unfit(`it takes one option, not ${more.length + 1}`)
    const scan = new Scan()
    const [radio, twin] = named(scan, group, value)
    if (!radio || twin) return { why: twin ? "twice" : "absent", value, options: radiosIn(scan, group).map(scan.name) }
    if (isDisabled(radio)) return unfit(`its option "${value}" is disabled`)
    if (!isChecked(radio)) yield { does: "click", on: radio }
    return undefined
  },

  read: (scan, group) => radiosIn(scan, group).filter(isChecked).map(scan.name),
  holds: (scan, group, [value = ""]) => named(scan, group, value).some(isChecked),
}
