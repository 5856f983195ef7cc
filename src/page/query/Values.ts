import type { Reading } from "../../core/capability/Browser.js"
import type { Evidence } from "../../core/domain/Evidence.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"
import type { Provenance } from "../Protocol.js"
import { isStirring } from "../work/Cause.js"
import { pendingWork } from "../work/Pending.js"
import { provenanceOf } from "../work/Provenance.js"
import { settings } from "../work/Report.js"
import { isLazy, reveal } from "../work/View.js"
import { readCell } from "./Cell.js"
import { currenciesFor } from "./Currencies.js"
import { describe } from "./Describe.js"
import { closest } from "./Dom.js"
import { type Look, look } from "./Look.js"
import { underHeader } from "./Read.js"

/* Reading one value. */

export interface Surroundings {
  readonly language: string
  readonly base: string
  /** The page says that this part is still being filled in. */
  readonly isBusy: boolean
  /** Something is animating, which may be a figure that counts up. */
  readonly isStirring: boolean
}

export const surroundings = (element?: Element): Surroundings => ({
  language: (element ?? document.documentElement).closest("[lang]")?.getAttribute("lang") ?? "",
  base: document.baseURI,
  isBusy: element !== undefined && closest(element, "[aria-busy=true]") !== undefined,
  isStirring: isStirring(),
})

export interface Wish extends Reading {
  readonly target: Finder
  /** The header that a cell had which is found by counting. */
  readonly column?: string | undefined
}

export interface Value extends Surroundings {
  readonly cell: string | null
  readonly currencies: ReadonlyArray<string> | undefined
  readonly provenance: Provenance | undefined
  /** The page may be waiting for it to come into view. */
  readonly isLazy: boolean
  /** It has gone, and this is how it last showed. */
  readonly isGlimpse?: boolean
}

let lastRead: Element | undefined

const readNow = (wish: Wish): Look<Value> =>
  look(wish.target, undefined, (scan, found) => {
    const element = wish.column === undefined ? found : underHeader(scan, found, wish.column)
    lastRead = element
    return (
      element && {
        cell: readCell(scan, element, wish),
        ...surroundings(element),
        currencies: wish.figure ? currenciesFor(scan, [element]) : undefined,
        provenance: provenanceOf(() => [element]),
        isLazy: isLazy(element, false),
      }
    )
  })

const describeNow = (
  target: Target,
  op: string | undefined,
  reads: Reading | undefined,
): Look<{ readonly evidence: Evidence }> =>
  look(target, op, (scan, element) => ({ evidence: describe(scan, element, target, reads) }))

const isBlank = (value: Look<Value>): boolean =>
  value.status === "missing" || (value.status === "found" && !value.cell?.trim())

/* A message may go again, by a timer, while the page is still settling. So the reads that follow an action look first. */

let wishes: ReadonlyArray<Wish> = []
const glimpses = new Map<
  string,
  { readonly value: Look<Value>; readonly described: ReturnType<typeof describeNow> | undefined }
>()

const keyOf = ({ target, attribute }: Wish): string => JSON.stringify([target, attribute])

export const awaitGlimpses = (wanted: ReadonlyArray<Wish>, isNewAction: boolean): void => {
  wishes = wanted
  if (isNewAction) glimpses.clear()
}

export const glance = (): void => {
  if (wishes.length === 0 || pendingWork().some(({ kind }) => kind === "request")) return
  for (const wish of wishes) {
    try {
      const value = readNow(wish)
      if (value.status !== "found" || isBlank(value) || value.isBusy || /(…|\.\.\.)$/.test(`${value.cell}`.trim()))
        continue
      const { target, attribute } = wish
      const described =
        settings.learns && !("locators" in target) ? describeNow(target, "extract", { attribute }) : undefined
      glimpses.set(keyOf(wish), { value: { ...value, isGlimpse: true, isStirring: false, isLazy: false }, described })
    } catch {
      // A target that is not valid is reported by its own op, and must not break the page's timer.
    }
  }
}

export const readValue = (wish: Wish): Look<Value> => {
  const value = readNow(wish)
  return (isBlank(value) && glimpses.get(keyOf(wish))?.value) || value
}

export const describeElement: typeof describeNow = (target, op, reads) => {
  const described = describeNow(target, op, reads)
  return (reads && described.status === "missing" && glimpses.get(keyOf({ target, ...reads }))?.described) || described
}

export const revealValue = (): Promise<boolean> => reveal(lastRead ? [lastRead] : [], false)
