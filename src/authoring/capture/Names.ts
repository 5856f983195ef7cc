import * as Schema from "effect/Schema"
import { Name } from "../../../packages-std/browser/authoring.js"
import { words } from "../../core/domain/Text.js"

const MOST_WORDS = 3

/** A name for an input or an output, from a label: "New password" gives `newPassword`. Empty where none can be made. */
export const nameFrom = (label: string): string =>
  words(
    label
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .normalize("NFD")
      .replace(/\p{M}/gu, ""),
  )
    .filter((word) => /^[a-z][a-z\d]{0,29}$/.test(word))
    .slice(0, MOST_WORDS)
    .map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1)))
    .join("")

export const unused = (name: string, taken: ReadonlyArray<string>): string => {
  let free = name
  for (let number = 2; taken.includes(free); number++) free = `${name}${number}`
  return free
}

export const faultOfName = (name: string, taken: ReadonlyArray<string>): string | undefined => {
  if (!Schema.is(Name)(name)) return "A name has letters, digits, - and _, and starts with a letter"
  return taken.includes(name) ? `The name "${name}" is taken` : undefined
}
