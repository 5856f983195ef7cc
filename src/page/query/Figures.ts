import { kinshipOf } from "../../core/domain/Destination.js"
import type { Varying } from "../../core/domain/Locator.js"
import { collapse, uncounted, words } from "../../core/domain/Text.js"
import { addressOf, pathsWith } from "./Addresses.js"
import { lineOf } from "./Dom.js"
import type { Scan } from "./Scan.js"

/* Figures in a name. "Inbox (3)" is "Inbox (4)" tomorrow, but "Invoice 3" is never "Invoice 4". */

const START = String.raw`(?<![\p{L}\p{N}\p{Sc}#.,/-]|\p{Sc} )`
const NUMBER = String.raw`${START}(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+| \d{3}\b)*[km万]?\+?`
const UNIT = String.raw`(?:second|minute|min|hour|hr|day|night|week|month|year|star|piece|pc|pack|seat|user|dollar|euro)s\b`
const COUNTED =
  "(?:item|result|review|rating|comment|repl(?:y|ie)|answer|message|notification|job|product|article|view|vote|like|follower|member|photo|entr(?:y|ie))s?|new|unread|artikel|treffer|einträge|nachrichten|résultats|resultados"

/** Where a figure counts something, rather than naming a model, a year, a size or a price. */
const COUNT = new RegExp(
  [
    // (12) and (3 unread), but not the copy in "report (2).pdf"
    String.raw`[(\[（]\s*${NUMBER}(?:\s*(?!${UNIT})\p{L}{3,}[\p{L} ]*)?\s*[)\]）](?!\.\w)`,
    // 12 orders, and all 12 orders
    String.raw`(?<=^|\ball )${NUMBER}(?= (?:open |more )?(?!${UNIT})\p{L}{2,}s\b)`,
    // Cart 12 items, but not "Phone 12 cases"
    String.raw`(?<!\b(?:top|best|first|last|next) )${NUMBER}(?= (?:open |more )?(?:${COUNTED})\b)`,
    // 12,400 and 12 400+
    String.raw`${START}\d{1,3}(?:(?:,\d{3})+\+?|(?:[. ]\d{3})+\+)(?![\d.,]| ?\p{Sc})`,
    // Chinese and Japanese put a counting word after it, and mark an ordinal before it.
    String.raw`(?<![第\d.])\d+(?:\.\d+)?万?(?=\s?(?:[个個](?!月)|[人条件篇]))`,
  ].join("|"),
  "giu",
)

const BADGE = /(?<!ac|dis)count|badge|qty|quantity|unread/i

/** The elements in it, or in its label, that hold a figure and nothing else. */
const figuresIn = (scan: Scan, element: Element): ReadonlyArray<Element> =>
  [element, ...scan.labelsOf(element)]
    .flatMap((box) => scan.inside(box))
    .filter(({ textContent }) => /^\s*(?!(19|20)\d\d\s*$)\d[\d.,]*[km]?\+?\s*$/i.test(textContent))

const isBadge = (figure: Element): boolean =>
  BADGE.test(`${figure.id} ${figure.getAttribute("class")}`) ||
  (/^\s*\d\d?\+?\s*$/.test(figure.textContent) && getComputedStyle(figure).backgroundColor !== "rgba(0, 0, 0, 0)")

const FEWEST_TALLIES = 3
const MOST_NEIGHBOURS = 20

/** In a list of links that their words tell apart, each with a figure of its own, that figure is a tally or a rank. */
const isTally = (scan: Scan, link: Element, figure: Element): boolean => {
  const list = lineOf(link)
    .slice(1, 4)
    .find((box) => box.querySelectorAll("a[href]").length >= FEWEST_TALLIES)
  if (!list || addressOf(link) === undefined || /\p{Sc}/u.test(scan.name(link))) return false
  const isLikeIt = (other: Element): boolean =>
    other.localName === figure.localName && other.getAttribute("class") === figure.getAttribute("class")
  const letterings = [...list.querySelectorAll("a[href]")]
    .slice(0, MOST_NEIGHBOURS)
    .filter((other) => figuresIn(scan, other).some(isLikeIt))
    .map((other) => letteringOf(scan.name(other)))
  return letterings.length >= FEWEST_TALLIES && new Set(letterings).size === letterings.length
}

const wordsOf = (name: string): string => words(name).map(uncounted).join("")

/** Its name without the figures that count something. Undefined where it has none, or nothing else. */
export const stemOf = (scan: Scan, element: Element): string | undefined => {
  const name = scan.name(element)
  if (!/\d/.test(name)) return undefined
  const badges = figuresIn(scan, element).filter((figure) => isBadge(figure) || isTally(scan, element, figure))
  const bare = badges
    .map(({ textContent }) => collapse(textContent))
    .reduce((rest, badge) => rest.replace(new RegExp(`(?<!\\d)${badge.replace(/[.+]/g, "\\$&")}(?!\\d)`), " "), name)
  const stem = collapse(bare.replace(COUNT, " "))
  return stem !== name && /\p{L}/u.test(stem) ? stem : undefined
}

export const hasStem = (scan: Scan, element: Element, stem: string): boolean =>
  wordsOf(stemOf(scan, element) ?? scan.name(element)) === wordsOf(stem)

/** The words of a name, without any figure. */
export const letteringOf = (name: string): string =>
  wordsOf(name.replace(/[+−-]?\d+(?:[.,:/]\d+)*(?:[km]\b)?\+?/gi, " "))

const MANY_PATHS = 3

/**
 * Whether it is the element that was recorded under this name, with other figures. A count may change unless the link now
 * leads to a sibling of its page. Any other figure may change only while it leads to the same page.
 */
export const hasOtherFigures = (scan: Scan, element: Element, name: string, { stem, address }: Varying): boolean => {
  const isRecounted = stem !== undefined && hasStem(scan, element, stem)
  if (!isRecounted && letteringOf(scan.name(element)) !== letteringOf(name)) return false
  const present = addressOf(element)
  if (address === undefined || present === undefined) return isRecounted
  const kinship = kinshipOf(address, present, {
    figures: `${name} ${scan.name(element)}`.match(/\d+/g) ?? [],
    isEverywhere: (key) => pathsWith(scan, key).size >= MANY_PATHS,
  })
  return kinship === "same" || (isRecounted && kinship === "unknown")
}

/** A count in brackets and an amount to pay change from day to day on the same button. */
export const withoutAmounts = (name: string): string =>
  name.replace(/\(\s*\d+[^()]*\)|\p{Sc}\s?[\d.,]+|[\d.,]+\s?\p{Sc}/gu, " ")

/** Figures that are an amount, a date or a count of something. Any other says which, or how many: "Delete 3". */
const MEASURE = /(?<![\p{L}\d])(\d+([.,:/-]\d+)+|\d+(?= ?%| \p{L}))(?![\p{L}\d])/gu

/** What an element that must keep its name is held to. */
export const wordingOf = (name: string, isCommit: boolean): string =>
  words(isCommit ? withoutAmounts(name).replace(MEASURE, " ") : withoutAmounts(name))
    .filter((word) => /\p{L}/u.test(word) || (isCommit && /\d/.test(word)))
    .map(uncounted)
    .join(" ")
