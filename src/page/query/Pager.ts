import { looksGenerated } from "../../core/domain/Generated.js"
import type { Proof } from "../../core/domain/Proof.js"
import type { Target } from "../../core/domain/Target.js"
import { words } from "../../core/domain/Text.js"
import { traitsOf } from "./Aim.js"
import { CLUES } from "./Clues.js"
import { type Sketch, sketch } from "./NearMisses.js"
import { query } from "./Query.js"
import type { Scan } from "./Scan.js"

/* What may turn a list's page where its own Next is gone. These are guesses, so they only ever stop a Run. */

type Pager = Proof["pager"]

const ONWARD =
  /^((go to )?(next|forward|older|weiter|n[äa]chste|suivante?|siguiente|volgende|successiva|pr[óo]xima?|(load|show|see) more))( (page|seite|p[áa]gina|results?|items?|rows?|entries|posts?|\d+))*$|^(page|p[áa]gina) (suivante|siguiente|successiva)$/

export const saysOnward = (name: string): boolean => ONWARD.test(words(name).join(" ")) || /^[›»>→]+$/.test(name)

const counterIn = (address: string, parameter: string): number =>
  Number(new URL(address).searchParams.get(parameter) ?? 0)

const addressOf = (element: Element): string | undefined =>
  element instanceof HTMLAnchorElement && element.pathname === location.pathname ? element.href : undefined

const MOST_OTHERS = 8

/** The names of the controls in one kind of place. Those with a figure are pages, which come and go. */
const namesAt = (scan: Scan, css: string, rows: ReadonlyArray<Element>): ReadonlyMap<Element, string> =>
  new Map(
    query(scan, { css })
      .filter((control) => !rows.some((row) => row.contains(control)) && !/\d/.test(scan.name(control)))
      .map((control) => [control, scan.name(control)]),
  )

/** While recording: what else this Next could be known by. */
export const pagerOf = (scan: Scan, element: Element, rows: ReadonlyArray<Element>): Pager => {
  const address = addressOf(element) ?? location.href
  const id = element.id && !looksGenerated(element.id) ? element.id : undefined
  const parameter = [...new URL(address).searchParams.keys()].find(
    (name) => counterIn(address, name) > counterIn(location.href, name) && !looksGenerated(name),
  )
  const second =
    parameter && !new URL(location.href).searchParams.has(parameter) ? counterIn(address, parameter) : undefined
  const css = `${CLUES.kind(scan, element.parentElement ?? element)} > ${element.localName}`
  const others = [...namesAt(scan, css, rows)].flatMap(([control, name]) => (control === element ? [] : name))
  return { id, parameter, second, place: others.length <= MOST_OTHERS ? { css, others } : undefined }
}

export const wayOnward = (
  scan: Scan,
  { name, text }: Target,
  each: Target,
  { id, parameter, second = 0, place }: NonNullable<Pager> = {},
): Sketch | undefined => {
  const wanted = words(name ?? text ?? "").join(" ")
  const rows = query(scan, each)
  const neighbours = place ? namesAt(scan, place.css, rows) : new Map<Element, string>()
  const leadsOn = (element: Element): boolean => {
    const [own, address] = [scan.name(element), addressOf(element)]
    const said = words(own).join(" ")
    const code = ["rel", "name", "id", "class"].map((attribute) => element.getAttribute(attribute) ?? "").join(" ")
    if (element.id !== "" && element.id === id) return true
    if (neighbours.has(element) && !place?.others.includes(own)) return true
    const page = address && parameter ? counterIn(address, parameter) : 0
    if (parameter && page >= second && page > counterIn(location.href, parameter)) return true
    if (
      element.closest("[class*=carousel], [class*=slide], [class*=swiper], [class*=calendar], [aria-roledescription]")
    )
      return false
    const isCodedSo = /(^|[^a-z])next([^a-z]|$)/i.test(code) && words(own).length <= 1
    return saysOnward(own) || (wanted !== "" && said === wanted) || isCodedSo
  }
  const isUsable = (element: Element): boolean => {
    const { disabled, looksDisabled } = traitsOf(element, "turn")
    const isHere =
      element.matches("[aria-current]") ||
      (element instanceof HTMLAnchorElement && element.href === location.href && !element.href.endsWith("#"))
    return scan.visible(element) && !disabled && !looksDisabled && !isHere && !rows.some((row) => row.contains(element))
  }
  const found = [...scan.withRole("link"), ...scan.withRole("button")].find((each) => leadsOn(each) && isUsable(each))
  return found && sketch(scan, found)
}
