import { namesIn, placeholdersIn, type RecordedOp, showOp } from "../../../packages-std/browser/authoring.js"

/** An op in words, with the inputs that its value takes, but never a value itself. */
export const showOpWithInputs = (operation: RecordedOp): string => {
  const words = showOp(operation)
  const inputs = namesIn(operation).filter((name) => !placeholdersIn(words).includes(name))
  return [words, ...inputs.map((name) => `← ${name}`)].join(" ").replace(/\$\{\{ ?(.*?) ?\}\}/g, "‹$1›")
}
