import { substitute } from "../Substitution.js"

/** A text as an XPath string. */
export const xpathString = (text: string): string =>
  substitute({ xpath: '"${{ input.text }}"' }, { input: { text }, output: {} }).xpath
