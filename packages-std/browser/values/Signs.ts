import { own } from "browserflow/pack"
import { plainDigits } from "./Digits.js"
import { cached, keyOf, spellingAt, squeeze, tableOf } from "./Words.js"

/** A currency's sign, code or name, as it stands beside a figure. */
export interface Sign {
  readonly text: string
  /** The ISO codes that it may stand for. */
  readonly codes: ReadonlyArray<string>
  /** The one of them that it means unless the page says otherwise. */
  readonly usual?: string | undefined
  /** It may as well be a word, a size or a unit, as "ALL", "L" and "KM" may. */
  readonly isWeak?: boolean | undefined
}

/** What shops write and Intl does not, and the usual meaning of a few shared signs. In any letter case. */
// biome-ignore format: a table
const SHOP_SIGNS: Readonly<Record<string, string>> = {
  "£": "GBP", "₩": "KRW", "円": "JPY", "원": "KRW", "元": "CNY TWD", "đ": "VND", "vnđ": "VND", "บาท": "THB", u$s: "USD",
  c$: "CAD", cdn$: "CAD", $cdn: "CAD", s$: "SGD", rmb: "CNY", "руб": "RUB", "рублей": "RUB", "рубля": "RUB", "р": "RUB BYN",
  "грн": "UAH", "лв": "BGN", euro: "EUR", euros: "EUR", ft: "HUF", rp: "IDR", rm: "MYR", tl: "TRY", "s/": "PEN",
  kd: "KWD", bd: "BHD", jd: "JOD", rs: "INR PKR LKR NPR MUR", fr: "CHF XAF XOF", "تومان": "",
}

export const currencyCodes: () => ReadonlyArray<string> = cached(() => Intl.supportedValuesOf("currency"))

/** Codes that a shop also has as words in capitals. They never count against another sign. */
export const isWordToo = (code: string): boolean => /^(ALL|TOP|TRY|CUP|GEL|PEN|MAD|BOB|SOS|MOP|BAM)$/.test(code)

/** Codes that are words only in small letters. */
const SMALL_WORD = /^(rub|cad|lak|yer|ang|ars|cop|nok|sar)$/i

type Display = "symbol" | "narrowSymbol" | "name"
type Entry = readonly [key: string, code: string]

/** A sign with capitals is known only by them: "DA" is the Algerian dinar, and "da" is Italian for "from". */
const entriesOf = (language: string, currency: string, currencyDisplay: Display): ReadonlyArray<Entry> => {
  const format = new Intl.NumberFormat(language, { style: "currency", currency, currencyDisplay })
  const spelling = format.formatToParts(2).find(({ type }) => type === "currency")?.value ?? currency
  if (spelling === currency) return []
  // Brackets in a name hold years, which would be taken for figures.
  return [[currencyDisplay === "name" ? keyOf(spelling.replace(/\(.*/, "")) : squeeze(plainDigits(spelling)), currency]]
}

const inEnglish = (display: Display): ReadonlyArray<Entry> =>
  currencyCodes().flatMap((code) => entriesOf("en", code, display))

const narrowSigns = cached(() => inEnglish("narrowSymbol"))
const symbolTable = cached(() => tableOf(narrowSigns()))

/** A code starts with its country, whose own sign may be known nowhere else. */
const homeSigns = cached(() =>
  currencyCodes().flatMap((code) => {
    const region = code.slice(0, 2)
    return entriesOf(`${new Intl.Locale("und", { region }).maximize().language}-${region}`, code, "symbol")
  }),
)

/** "AU$", "$AU", "AUD$" and "£GB". */
const qualifiedSigns = (): ReadonlyArray<Entry> =>
  narrowSigns().flatMap(([sign, code]) =>
    (/^\p{Sc}$/u.test(sign) ? [code.slice(0, 2), code] : []).flatMap(
      (name): ReadonlyArray<Entry> => [
        [`${name}${sign}`, code],
        [`${sign}${name}`, code],
      ],
    ),
  )

const fullTable = cached((language) =>
  tableOf([
    ...narrowSigns(),
    ...inEnglish("symbol"),
    ...homeSigns(),
    ...qualifiedSigns(),
    ...(["symbol", "narrowSymbol", "name"] as const).flatMap((display) =>
      currencyCodes().flatMap((code) => entriesOf(language, code, display)),
    ),
  ]),
)

/** The currencies that are written with a symbol, alone or with letters: "£" is also Egypt's "E£". */
export const sharersOf = (symbol: string): ReadonlyArray<string> =>
  narrowSigns().flatMap(([sign, code]) => (sign.endsWith(symbol) ? code : []))

const signOf = (text: string, language: string): Sign | undefined => {
  const key = squeeze(text)
  const code = key.toUpperCase()
  const isCode = /^[a-z]{3}\.?$/i.test(text) && currencyCodes().includes(code)
  if (isCode && (key === code || !(isWordToo(code) || SMALL_WORD.test(key))))
    return { text, codes: [code], usual: code, isWeak: isWordToo(code) }
  const isSymbol = /^\p{Sc}$/u.test(key)
  if (!isSymbol && !/\p{L}/u.test(key)) return undefined
  const table = isSymbol ? symbolTable() : fullTable(language)
  const isGlued = /^\p{L}{2,3}\p{Sc}$/u.test(text)
  const printed = table.get(key === "¢" ? "$" : key) ?? table.get(isGlued ? code : key.toLowerCase())
  const written = / /.test(text) && !/\p{Sc}/u.test(text) ? undefined : own(SHOP_SIGNS, key.toLowerCase())
  const listed = written?.match(/\w+/g) ?? []
  const codes = [...new Set([...listed, ...(printed ?? [])])]
  // Capitals that touch a shared symbol name a country, also one that is not known here.
  if (!printed && written === undefined)
    return isSymbol || /^([A-Z]{1,3}[$£¥]|[$£¥][A-Z]{1,3})$/.test(text) ? { text, codes } : undefined
  // "S $5" is a size and a price.
  if (/^[a-z] \p{Sc}|\p{Sc} [a-z]$/iu.test(text)) return undefined
  const isWeak = written === undefined && /^([A-Z][A-Za-z]?|\p{L})$/u.test(key) && key.toLowerCase() !== "kr"
  const [usual, other] = listed.length > 0 ? listed : codes
  return { text, codes, usual: other === undefined && !isWeak ? usual : undefined, isWeak }
}

export interface Surroundings {
  readonly before: string
  readonly after: string
}

export interface Signed extends Surroundings {
  readonly signs: ReadonlyArray<Sign>
}

/** Takes the currency signs from around a figure. A minus between a sign and the figure stays. */
export const takeSigns = ({ before, after }: Surroundings, language = "en"): Signed => {
  const at = (end: "start" | "end", text: string): ReturnType<typeof spellingAt<Sign>> =>
    spellingAt(end, text, (spelling) => signOf(spelling, language))
  const [gap = ""] = /[. -]{0,3}$/.exec(before) ?? []
  const first = at("end", before.slice(0, before.length - gap.length))
  // "AUD £5" has two, and so has "5 kr SEK".
  const outer = first && at("end", first.rest.replace(/ $/, ""))
  const last = at("start", after.replace(/^([.,]-{0,2})? ?/, ""))
  const outermost = last && at("start", last.rest.replace(/^ /, ""))
  const caption = (outer ?? first)?.rest
  return {
    signs: [outer, first, last, outermost].flatMap((found) => found?.meaning ?? []),
    before: caption === undefined ? before : /-\.?$/.test(gap) ? `${caption} -`.trimStart() : caption,
    after: (outermost ?? last)?.rest ?? after,
  }
}
