import type { Scan } from "./Scan.js"

const STATED = "meta[property$='price:currency'], [itemprop=priceCurrency]"
const MAX_NEIGHBOUR_LENGTH = 60

const codesIn = (text: string): ReadonlyArray<string> => text.match(/\b[A-Z]{3}\b/g) ?? []

const inMarkup = (): ReadonlyArray<string> => [
  ...[...document.querySelectorAll(STATED)].flatMap((element) =>
    codesIn(element.getAttribute("content") ?? element.textContent),
  ),
  ...[...document.querySelectorAll("script[type='application/ld+json']")].flatMap(({ textContent }) =>
    [...textContent.matchAll(/"priceCurrency"\s*:\s*"([A-Z]{3})"/g)].flatMap(([, code]) => code ?? []),
  ),
]

/** The codes that may say which currency some figures are in. Whether they are currencies is for the parser to say. */
export const currenciesFor = (
  scan: Pick<Scan, "text">,
  figures: ReadonlyArray<Element>,
): ReadonlyArray<string> | undefined => {
  const beside = figures.flatMap(({ parentElement }) => {
    const text =
      parentElement && parentElement.textContent.length < 10 * MAX_NEIGHBOUR_LENGTH ? scan.text(parentElement) : ""
    return text.length <= MAX_NEIGHBOUR_LENGTH ? codesIn(text) : []
  })
  const said = [
    ...(document.body?.textContent ?? "").matchAll(/\b[Pp]rices (?:are )?(?:shown |listed )?in ([A-Z]{3})\b/g),
  ].flatMap(([, code]) => code ?? [])
  const codes = [...new Set([...beside, ...inMarkup(), ...said])].slice(0, 20)
  return codes.length > 0 ? codes : undefined
}
