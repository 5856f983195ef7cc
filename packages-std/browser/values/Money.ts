import { codesOf, currencyOf, decimalsOf, isAtHome, type Statements, signLeadsIn } from "./Currency.js"
import { type Language, localeOf, plainDigits, Unreadable } from "./Digits.js"
import { amountOf, decimalMarks, eitherMark, type Numeral, numeralsIn, PICK_ONE } from "./Numeral.js"
import { scaleAfter } from "./Scale.js"

export interface Money {
  readonly amount: number
  /** An ISO 4217 code, or null where the page does not settle it. */
  readonly currency: string | null
  readonly text: string
}

const FREE =
  /^\P{L}*(?:price: )?(free|gratis|grátis|gratuite?|gratuito|kostenlos|kostenfrei|zdarma|za darmo|ücretsiz|бесплатно|безкоштовно|無料|免费|免費|무료)\P{L}*$/iu

/** "12€50" and "$119. 95" have their cents set apart. */
const joinCents = (text: string): string =>
  text
    .replace(
      /^(\D*\d+(?:[ .,]\d{3})*) ?€ ?(\d\d)(?![\d%.,]| ?[%€])(\D*)$/,
      (_, whole: string, cents, rest) => `${whole}${whole.includes(",") ? "." : ","}${cents} €${rest}`,
    )
    .replace(/^(\D*\d[\d.,]*?)(?: ([.,]) ?|([.,]) )(\d\d)(?![\d%]| %)(\D*)$/, "$1$2$3$4$5")

const isStronglySigned = ({ signed }: Numeral): boolean => signed.signs.some(({ isWeak }) => !isWeak)

/** What joins two figures into a range, a fraction or one amount. */
const isLink = (between: string): boolean =>
  /^ ?(?:-|~|〜|⁄|to|bis|à|a|до)? ?$/i.test(between) ||
  ((between.trim().length > 1 || /\P{ASCII}/u.test(between)) && scaleAfter(between) === between.trim())

/** The figures that may be the price: not a percentage, not a remark in brackets, and with a currency if any has one. */
const candidatesIn = (text: string, language: string | undefined): ReadonlyArray<Numeral> => {
  const figuresOf = (part: string): ReadonlyArray<Numeral> =>
    numeralsIn(joinCents(part), language).filter(({ before, after }) => !/^ ?%/.test(after) && !/^ ?%$/.test(before))
  const headline = figuresOf(text.replace(/\([^()]*\)/g, " | "))
  const figures = headline.some(isStronglySigned) ? headline : figuresOf(text)
  if (!figures.some(isStronglySigned)) return figures
  const isSigned = (index: number): boolean => figures.slice(Math.max(0, index), index + 1).some(isStronglySigned)
  // "$19 99" and "10 - 20 €" are not 19 and 20.
  return figures.filter(
    ({ before, after }, index) =>
      isSigned(index) || (isSigned(index - 1) && isLink(before)) || (isSigned(index + 1) && isLink(after)),
  )
}

/**
 * Whether the mark of "1,799" is the decimal one. Many pages name a language that they are not in, so the page's word
 * counts only where the currency's number of decimals agrees with it, or the currency is the page's own.
 */
const isDecimalIn = (mark: string, codes: ReadonlyArray<string>, isOwn: boolean, given: Language): boolean => {
  const language = localeOf(given)?.baseName
  const isPagesMark = language === undefined ? undefined : mark === decimalMarks(language).money
  if (given.locale !== undefined && isPagesMark !== undefined) return isPagesMark
  const allHave = (decimals: number): boolean =>
    codes.length > 0 && codes.every((code) => decimalsOf(code) === decimals)
  if (allHave(3) ? (isPagesMark ?? mark === ".") : !isPagesMark || allHave(0)) return allHave(3)
  if (isPagesMark && isOwn) return true
  throw eitherMark(mark, "the page's language and the currency do not agree on which")
}

const priceOf = (numeral: Numeral, given: Language, statements: Statements): Omit<Money, "text"> => {
  const { signs, after } = numeral.signed
  const locale = localeOf(given)
  // "$5 AU"
  const region = signs.length > 0 ? /^ ?\(?([A-Z]{2})(?!\p{L})/u.exec(after)?.[1] : undefined
  const regional = codesOf(signs).filter((code) => code.slice(0, 2) === region)
  const currency = currencyOf(signs, [regional, ...statements], locale)
  const codes = currency === null ? codesOf(signs) : [currency]
  const setting = { language: locale?.baseName, isMoney: true }
  // "€1,299" on a German page is written in the English way.
  const isOwn = (): boolean =>
    signs.length === 0
      ? isAtHome(currency ?? undefined, locale)
      : currency !== null &&
        isAtHome(currency, locale) &&
        signLeadsIn(locale?.baseName ?? "en") === (numeral.signed.before !== numeral.before)
  const amount = amountOf(numeral, setting, (mark) => isDecimalIn(mark, codes, isOwn(), given))
  return { amount: signs.some(({ text }) => text.includes("¢")) ? Number(`${amount}e-2`) : amount, currency }
}

/** `stated` are the codes that the page gives beside the text, or for all its prices. */
export const parseMoney = (text: string, language: Language, stated: ReadonlyArray<string> = []): Money => {
  if (FREE.test(text)) return { amount: 0, currency: null, text }
  const plain = plainDigits(text)
  const statements = [plain.match(/(?<!\p{L})[A-Z]{3}(?!\p{L})/gu) ?? [], stated]
  const prices = candidatesIn(plain, localeOf(language)?.baseName).map((one) => priceOf(one, language, statements))
  const [price] = prices
  if (!price) throw new Unreadable("it holds no amount")
  if (prices.some(({ amount }) => amount !== price.amount)) throw new Unreadable("it holds several amounts", PICK_ONE)
  return { ...price, text }
}
