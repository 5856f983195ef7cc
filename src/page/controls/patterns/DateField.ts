import { daysIn, isoDay, isSameDay, layoutOf } from "./Days.js"
import type { Pattern } from "./Pattern.js"

/** A text field whose placeholder says how it wants a day, which is given in ISO 8601. */
export const dateField: Pattern = {
  op: "fill",
  matches: (element, value) =>
    element.matches("input:is(:not([type]), [type=text], [type=tel]):read-write") &&
    layoutOf(element) &&
    (value === undefined || /^\d{4}-\d\d-\d\d$/.test(value))
      ? element
      : undefined,

  *set(field, [value = ""]) {
    const [day, layout] = [isoDay(value), layoutOf(field)]
    if (!(field instanceof HTMLInputElement && day && layout)) return undefined
    field.focus()
    // A mask sets itself up on focus.
    yield { does: "wait", what: "the field" }
    field.select()
    yield { does: "type", text: layout.write(day) }
    return undefined
  },

  read: (_, field) => (field instanceof HTMLInputElement && field.value ? [field.value] : []),

  holds: (scan, field, [value = ""]) => {
    const [wanted, [shown = ""]] = [isoDay(value), dateField.read(scan, field)]
    return wanted !== undefined && daysIn(shown, field).some((day) => isSameDay(day, wanted))
  },
}
