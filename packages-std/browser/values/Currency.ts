import { currencyCodes, isWordToo, type Sign, sharersOf } from "./Signs.js"
import { cached } from "./Words.js"

/** How many decimals a currency is written with. */
export const decimalsOf: (currency: string) => number | undefined = cached(
  (currency) => new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits,
)

/** English and Spanish name no country, and "$" on such a page settles nothing. */
const regionOf = (locale: Intl.Locale | undefined): string | undefined =>
  locale?.region ?? (locale && !["en", "es"].includes(locale.language) ? locale.maximize().region : undefined)

/**
 * Whether a page would write this currency, or a bare figure, in the way of the language that it names. Many a
 * template says "en" for a shop in any country, and no page says it by mistake beside that country's own currency.
 */
export const isAtHome = (currency: string | undefined, locale: Intl.Locale | undefined): boolean => {
  const isDeliberate = locale !== undefined && locale.language !== "en"
  if (currency === undefined) return isDeliberate && regionOf(locale) !== undefined
  return currency === "EUR" ? isDeliberate : currency.slice(0, 2) === regionOf(locale)
}

/** Whether a language writes the sign before the figure. */
export const signLeadsIn: (language: string) => boolean = cached(
  (language) =>
    !/^\P{Sc}*\p{Nd}/u.test(
      new Intl.NumberFormat(language, { style: "currency", currency: "EUR", currencyDisplay: "narrowSymbol" }).format(
        1,
      ),
    ),
)

/** The codes that all the signs allow. */
export const codesOf = (signs: ReadonlyArray<Sign>): ReadonlyArray<string> => {
  const strong = signs.filter(({ isWeak }) => !isWeak)
  const allowedBy = (some: ReadonlyArray<Sign>): ReadonlyArray<string> =>
    [...new Set(some.flatMap(({ codes }) => codes))].filter((code) => some.every((sign) => allows(sign, code)))
  const agreed = allowedBy(signs)
  return agreed.length > 0 ? agreed : allowedBy(strong)
}

const allows = ({ text, codes }: Sign, code: string): boolean =>
  codes.includes(code) || (/^\p{Sc}$/u.test(text) && !isWordToo(code) && sharersOf(text).includes(code))

/** Lists of the codes that a page states, the nearest to the figure first. */
export type Statements = ReadonlyArray<ReadonlyArray<string>>

/**
 * The ISO code that some signs settle on. A shared sign is settled by the first list of stated codes that has one which
 * fits it, and else by the page's region.
 */
export const currencyOf = (
  signs: ReadonlyArray<Sign>,
  statements: Statements,
  locale: Intl.Locale | undefined,
): string | null => {
  const codes = codesOf(signs)
  const only = (some: ReadonlyArray<string>): string | null => (new Set(some).size === 1 && some[0]) || null
  const fits = (code: string): boolean =>
    signs.length === 0
      ? currencyCodes().includes(code) && !isWordToo(code)
      : codes.includes(code) || signs.every((sign) => allows(sign, code))
  const stated = statements.map((list) => list.filter(fits)).find(({ length }) => length > 0)
  if (stated) return only(stated)
  const region = regionOf(locale)
  const usual = signs.flatMap(({ usual }) => (usual !== undefined && codes.includes(usual) ? usual : []))
  return only(codes.filter((code) => code.slice(0, 2) === region)) ?? only(usual)
}
