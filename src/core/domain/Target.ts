import { collapse, quote } from "./Text.js"

/** A field of a list's row, and what it read. */
export interface RowCell {
  readonly target?: Target | undefined
  readonly attribute?: string | undefined
  readonly figure?: boolean | undefined
  /** Null where the row lacks it. */
  readonly text: string | null
}

/** An element, as an author describes it. */
export interface Target {
  readonly role?: string | undefined
  readonly name?: string | undefined
  readonly label?: string | undefined
  readonly placeholder?: string | undefined
  readonly text?: string | undefined
  readonly testId?: string | undefined
  /** The header of a table's column, for the cells under it. */
  readonly column?: string | undefined
  readonly css?: string | undefined
  readonly xpath?: string | undefined
  /** Targets, of which the first that matches counts. */
  readonly anyOf?: ReadonlyArray<Target> | undefined
  /** The row that a list's `do` is at. The Browser gets the list's `each` in its place, with `cells`. */
  readonly row?: true | undefined
  readonly cells?: ReadonlyArray<RowCell> | undefined
  readonly hasText?: string | undefined
  readonly has?: Target | undefined
  readonly within?: Target | undefined
  /** The iframe that it is in. */
  readonly frame?: Target | undefined
  /** From 0; -1 is the last. */
  readonly nth?: number | undefined
  /** Count hidden elements too. */
  readonly hidden?: boolean | undefined
}

export const WAYS = [
  "role",
  "name",
  "label",
  "placeholder",
  "text",
  "testId",
  "column",
  "css",
  "xpath",
  "anyOf",
  "row",
] as const

export const frameOf = (target: Target): Target | undefined => target.frame ?? (target.within && frameOf(target.within))

/** A target and all the targets inside it, but for its frame. */
export const partsOf = (target: Target): ReadonlyArray<Target> => [
  target,
  ...[target.has, target.within, ...(target.anyOf ?? [])].flatMap((inner) => (inner ? partsOf(inner) : [])),
]

const POSITIONAL_CSS = /:(nth-|first-|last-|only-)/
const POSITIONAL_XPATH = /\[\s*\d+\s*\]|\b(last|position)\(\)/

/** Whether a selector in it counts elements. */
export const isPositional = (target: Target): boolean =>
  partsOf(target).some(({ css = "", xpath = "" }) => POSITIONAL_CSS.test(css) || POSITIONAL_XPATH.test(xpath))

/** A target in words: `button "Delete" in row with text "Washer"`. */
export const showTarget = (target: Target): string => {
  const way = WAYS.find((key) => target[key] !== undefined) ?? "css"
  const name = target.name === undefined ? "" : ` ${JSON.stringify(target.name)}`
  const reading = target.cells?.find(({ text }) => text)?.text
  return [
    target.anyOf?.map(showTarget).join(" or ") ??
      (way === "row" ? "the row" : way === "role" ? `${target.role}${name}` : `${way} ${JSON.stringify(target[way])}`),
    reading && `that reads ${quote(collapse(reading), 60)}`,
    target.hasText && `containing ${JSON.stringify(target.hasText)}`,
    target.has && `with ${showTarget(target.has)}`,
    target.nth !== undefined && `(nth ${target.nth})`,
    target.within && `in ${showTarget(target.within)}`,
    target.frame && `in frame ${showTarget(target.frame)}`,
  ]
    .filter(Boolean)
    .join(" ")
}
