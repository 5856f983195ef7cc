import { distance } from "fastest-levenshtein"
import { loosen, words } from "../../core/domain/Text.js"

/* What names mean, as far as a few lists of English words can say. In another language, only equal words are alike. */

const list = (text: string): ReadonlyArray<string> => text.trim().split(/\s*,\s*/)

/** Each line is one thing to do, in the words that sites have for it. No two lines may stand for each other. */
const VERBS = [
  "search, find, look up, lookup, look for, looking for, query, keyword",
  "login, log in, sign in, signin, log on",
  "logout, log out, sign out, signout",
  "register, sign up, signup, create account, create an account",
  "buy, place order, place your order, submit order, confirm order, complete order, complete purchase, order now, purchase",
  "delete, remove, trash",
  "edit, change, modify",
  "next, continue, proceed, older",
  "previous, prev, back, newer",
  "accept, agree, allow",
  "reject, decline, deny, refuse",
  "close, dismiss",
  "view, show, see, open",
  "download, export",
  "upload, attach, import",
  "add, create",
  "send, submit",
  "checkout, check out",
  "confirm, repeat, verify, again",
  "clear, reset",
  "not, no, dont, never, without",
  ...list(`save, cancel, undo, stop, start, pay, refund, sell, approve, archive, restore, publish, unpublish, subscribe,
    unsubscribe, enable, disable, follow, unfollow, block, unblock, lock, unlock, hide, copy, move, share, print, discard,
    skip, apply, forgot, preview, increase, decrease, deposit, withdraw`),
].map(list)

/** What a field may ask for. No two of these stand for each other either. */
const TOPICS = [
  "email, e mail, mail, email address, e mail address",
  "password, passphrase, pwd",
  "username, user name, user id",
  "phone, telephone, mobile, tel, phone number",
  "forename, first name, given name, firstname",
  "surname, last name, family name, lastname",
  "postcode, zip, zip code, postal code, post code",
  "quantity, qty",
  "coupon, voucher, promo code, discount code",
  "city, town",
  "message, comment",
].map(list)

const THINGS = [
  "price, cost, amount",
  "cart, basket, bag, trolley",
  "result, hit, item, product, card, listing, tile, row, entry",
  "title, name, heading, headline",
  "shipping, delivery, postage",
  "settings, preferences",
  "help, support",
].map(list)

const termsIn = (groups: ReadonlyArray<ReadonlyArray<string>>): ReadonlySet<string> =>
  new Set(groups.flatMap(([term]) => term ?? []))

export const VERB = termsIn(VERBS)
export const TOPIC: ReadonlySet<string> = new Set([...termsIn(TOPICS), "search"])

/** Added to a name, each of these makes it the name of something else. */
export const QUALIFIER: ReadonlySet<string> = new Set(
  list(`all, everything, account, draft, later, history, advanced, permanently, selected, other, new, old, was, original,
    regular, rrp, msrp, compare, shipping, billing, tax, vat, fee, discount, saving, sub, subtotal, total, unit, per, monthly,
    month, yearly, min, minimum, max, maximum, first, last, wishlist, gift, tip, app, +, −,
    alle, nicht, tout, pas, todo`),
)

/** Places whose things look like results, and are none. */
export const SIDESHOW: ReadonlySet<string> = new Set(
  list(`ad, advert, sponsored, promo, promoted, recommended, recommendation, related, similar, suggested, suggestion,
    popular, trending, featured, bestseller, recent, recently, also, upsell, cart, header, footer, nav, aside`),
)

const FILLER: ReadonlySet<string> = new Set(
  list("a, an, the, your, my, our, this, to, for, of, in, on, and, or, now, here, please, enter, what, are, you, me"),
)
const MARKUP: ReadonlySet<string> = new Set(list("btn, button, input, field, link, js, txt, text, value, box, wrapper"))

const SYNONYMS = new Map(
  [...VERBS, ...TOPICS, ...THINGS].flatMap((group) => group.map((phrase) => [phrase, group[0] ?? phrase])),
)
const PHRASE = new RegExp(
  `\\b(${[...SYNONYMS.keys()]
    .filter((phrase) => phrase.includes(" "))
    .sort((a, b) => b.length - a.length)
    .join("|")})\\b`,
  "g",
)

/** A count in brackets and an amount to pay change from day to day. */
const FIGURES = /\(\s*\d+[^()]*\)|\p{Sc}\s?[\d.,]+|[\d.,]+\s?\p{Sc}/gu

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu
const segmenter = new Intl.Segmenter("en", { granularity: "word" })
const spaced = (run: string): string => ` ${[...segmenter.segment(run)].map(({ segment }) => segment).join(" ")} `

const termOf = (word: string): string => {
  const singular = word.replace(/(?<=\p{L}[^su\d])s$/u, "")
  return SYNONYMS.get(word) ?? SYNONYMS.get(singular) ?? singular
}

export type Terms = ReadonlyArray<string>

/** The words of a name that carry its meaning, each in one spelling. */
export const termsOf = (text: string): Terms => {
  const plain = words(text.replace(FIGURES, " ").replace(UNSPACED, spaced))
    .join(" ")
    .replace(PHRASE, (phrase) => SYNONYMS.get(phrase) ?? phrase)
  return [...new Set(plain.split(" ").flatMap((word) => (word === "" || FILLER.has(word) ? [] : termOf(word))))]
}

/** The same for an id, a class or an address. */
export const termsOfCode = (code: string): Terms =>
  termsOf(code.replace(/(?<=[a-z])(?=[A-Z])|[-_/.+]/g, " ")).filter((term) => !MARKUP.has(term))

export const without = (terms: Terms, others: Terms): Terms => terms.filter((term) => !others.includes(term))

/** From 0 to 1. A name that has gained words is nearer than one that has lost some, and that than one with others. */
export const likeness = (old: Terms, now: Terms): number => {
  const shared = old.length - without(old, now).length
  if (shared === 0) return 0
  if (shared === old.length) return 0.55 + (0.45 * shared) / now.length
  return ((shared === now.length ? 0.9 : 0.8) * 2 * shared) / (old.length + now.length)
}

/** For another spelling or form of a word. */
export const spelledAlike = (old: string, now: string): number => {
  const [a, b] = [loosen(old), loosen(now)]
  const longest = Math.max(a.length, b.length)
  const share = longest > 2 * Math.min(a.length, b.length) ? 0 : 1 - distance(a, b) / longest
  return share >= 0.5 ? share : 0
}
