import type { ListFacts, Reading, ReadOutcome } from "../../../../core/capability/Browser.js"
import { textsIn } from "../../../../page/outcome/Scene.js"
import type { Scene } from "../../../../page/Protocol.js"
import { isDisabled, looksDisabled } from "../../../../page/query/Aim.js"
import { readCell } from "../../../../page/query/Cell.js"
import { cellsUnder } from "../../../../page/query/Columns.js"
import { currenciesFor } from "../../../../page/query/Currencies.js"
import { closest, descendantsOf, isElement, isVisible, lineOf } from "../../../../page/query/Dom.js"
import { extentOf } from "../../../../page/query/Extent.js"
import { identityOf, inShownOrder } from "../../../../page/query/Lists.js"
import { saysOnward } from "../../../../page/query/Pager.js"
import { TextReader } from "../../../../page/query/ShownText.js"

/* A Run's ways of looking at a page, for the elements that Playwright has found. */

const textOf = (element: Element): string => new TextReader().read(element)

/** A selector engine, whose selector is a header in JSON. */
export const columnInPage = (root: Node, header: string): ReadonlyArray<Element> => {
  const scope = isElement(root) ? root : document.documentElement
  return cellsUnder({ text: textOf, inside: () => descendantsOf(scope) }, JSON.parse(header), scope)
}

export interface Cell extends Pick<ReadOutcome, "language" | "base" | "currencies"> {
  readonly text: string | null
  readonly isBusy: boolean
}

export const cellInPage = (element: Element, reading: Reading): Cell => ({
  text: readCell({ visible: isVisible }, element, reading),
  isBusy: closest(element, "[aria-busy=true]") !== undefined,
  language: element.closest("[lang]")?.getAttribute("lang") ?? "",
  base: document.baseURI,
  currencies: reading.figure ? currenciesFor({ text: textOf }, [element]) : undefined,
})

interface List extends ListFacts {
  /** In the order in which they show. */
  readonly rows: ReadonlyArray<{ readonly index: number; readonly markup: string }>
  /** Something outside the rows looks as if it turned the page. */
  readonly leadsOn: boolean
}

const isUsable = (control: Element): boolean => isVisible(control) && !isDisabled(control) && !looksDisabled(control)

const leadsOn = (control: Element): boolean =>
  (control.matches("[rel~=next]") || saysOnward(control.ariaLabel ?? textOf(control))) &&
  isUsable(control) &&
  !closest(control, "[class*=carousel], [class*=slide], [class*=calendar], [aria-roledescription]")

export const listInPage = (found: ReadonlyArray<Element>): List => {
  const rows = inShownOrder(found)
  const controls = [...document.querySelectorAll("a[href], button, input, [role=button], [role=link]")]
  return {
    ...extentOf(rows),
    rows: rows.map((row) => ({ index: found.indexOf(row), markup: row.outerHTML + row.shadowRoot?.innerHTML })),
    identities: rows.map((row) => identityOf(row, [])),
    leadsOn: controls.some((control) => leadsOn(control) && !rows.some((row) => row.contains(control))),
  }
}

export const nextInPage = ([next]: ReadonlyArray<Element>): "missing" | "disabled" | undefined =>
  next ? (isUsable(next) ? undefined : "disabled") : "missing"

export const scrollInPage = (rows: ReadonlyArray<Element>, toEnd: boolean): void => {
  const last = inShownOrder(rows).at(-1)
  if (!toEnd) last?.scrollIntoView({ block: "start", behavior: "instant" })
  else if (last) for (const box of lineOf(last).slice(1)) box.scrollTo({ top: box.scrollHeight, behavior: "instant" })
}

/** A Run's own would bring a library for accessible names along, so this one knows no invalid fields. */
export const sceneInPage = (): Scene => ({
  invalid: [],
  values: [],
  document: performance.timeOrigin,
  url: location.href,
  texts: document.body ? textsIn(document.body) : [],
  fields: [...document.querySelectorAll<HTMLInputElement>("input, select, textarea")]
    .filter(isVisible)
    .flatMap(({ name, id, value }) => (value ? [name || id, `${name || id}=`] : [name || id])),
})
