import { currencyOf, hasThreeDecimals, signsAround } from "./Currency.js"
import { type Language, localeOf, plainDigits, Unreadable } from "./Digits.js"
import { amountOf, decimalMarkOf, type Numeral, numeralsIn, PICK_ONE } from "./Numeral.js"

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

const hasSign = ({ before, after }: Numeral): boolean => signsAround(before, after).length > 0

/** The figures that may be the price: not a percentage, not a remark in brackets, and with a currency if any has one. */
const candidatesIn = (text: string): ReadonlyArray<Numeral> => {
  const figuresOf = (part: string): ReadonlyArray<Numeral> =>
    numeralsIn(joinCents(part)).filter(({ before, after }) => !/^ ?%/.test(after) && !/^ ?%$/.test(before))
  const headline = figuresOf(text.replace(/\([^()]*\)/g, " | "))
  const figures = headline.some(hasSign) ? headline : figuresOf(text)
  const signed = figures.filter(hasSign)
  const isTiedToPrice = (figure: Numeral, index: number): boolean => {
    const [previous, next] = [figures[index - 1], figures[index + 1]]
    const link = /^ ?(?:-|~|〜|to|bis|à|a|до)? ?$/i
    return Boolean(
      (previous && hasSign(previous) && link.test(figure.before)) || (next && hasSign(next) && link.test(figure.after)),
    )
  }
  // "$19 99" and "10 - 20 €" are not 19 and 20.
  return signed.length === 0
    ? figures
    : figures.filter((figure, index) => hasSign(figure) || isTiedToPrice(figure, index))
}

const priceOf = (numeral: Numeral, language: Language): Omit<Money, "text"> => {
  const signs = signsAround(numeral.before, numeral.after)
  const currency = currencyOf(signs, localeOf(language))
  if (signs.length === 0 && /^[pc]\b/.test(numeral.after))
    throw new Unreadable("it may be in pence or cents", "Read it as a number.")
  const amount = amountOf(numeral, (mark) =>
    language.locale === undefined ? hasThreeDecimals(currency) : mark === decimalMarkOf(localeOf(language)),
  )
  return { amount: signs.includes("¢") ? Number(`${amount}e-2`) : amount, currency }
}

export const parseMoney = (text: string, language: Language): Money => {
  if (FREE.test(text)) return { amount: 0, currency: null, text }
  const prices = candidatesIn(plainDigits(text)).map((numeral) => priceOf(numeral, language))
  const [price] = prices
  if (!price) throw new Unreadable("it holds no amount")
  if (prices.some(({ amount }) => amount !== price.amount)) throw new Unreadable("it holds several amounts", PICK_ONE)
  return { ...price, text }
}
