import { looksGenerated } from "../../domain/Generated.js"
import type { Proof } from "../../domain/Proof.js"
import type { Target } from "../../domain/Target.js"
import { words } from "../../domain/Text.js"
import { traitsOf } from "../../live/browser/page/Aim.js"
import { type Sketch, sketch } from "../../live/browser/page/NearMisses.js"
import { query } from "../../live/browser/page/Query.js"
import type { Scan } from "../../live/browser/page/Scan.js"

/* What may turn a list's page where its own Next is gone. These are guesses, so they only ever stop a Run. */

type Pager = Proof["pager"]

const ONWARD =
  /^((go to )?(next|forward|older|weiter|n[äa]chste|suivante?|siguiente|volgende|successiva|pr[óo]xima?|(load|show|see) more))( (page|seite|p[áa]gina|results?|items?|rows?|entries|posts?|\d+))*$|^(page|p[áa]gina) (suivante|siguiente|successiva)$/

const counterIn = (address: string, parameter: string): number =>
  Number(new URL(address).searchParams.get(parameter) ?? 0)

const addressOf = (element: Element): string | undefined =>
  element instanceof HTMLAnchorElement && element.pathname === location.pathname ? element.href : undefined

/** While recording: what else this Next could be known by. */
export const pagerOf = (element: Element): Pager => {
  const address = addressOf(element)
  const id = element.id && !looksGenerated(element.id) ? element.id : undefined
  const names = address ? [...new URL(address).searchParams.keys()] : []
  const parameter = names.find(
    (name) => address && counterIn(address, name) > counterIn(location.href, name) && !looksGenerated(name),
  )
  return id || parameter ? { id, parameter } : undefined
}

export const wayOnward = (
  scan: Scan,
  { name, text }: Target,
  each: Target,
  { id, parameter }: NonNullable<Pager> = {},
): Sketch | undefined => {
  const wanted = words(name ?? text ?? "").join(" ")
  const rows = query(scan, each)
  // A first page may be 0 or 1 in its address, where it is not in it at all.
  const isFirst = parameter !== undefined && !new URL(location.href).searchParams.has(parameter)
  const isPageOne = (address: string, said: string): boolean =>
    counterIn(address, parameter ?? "") === 1 && said !== "2"
  const leadsOn = (element: Element): boolean => {
    const [own, address] = [scan.name(element), addressOf(element)]
    const said = words(own).join(" ")
    const code = ["rel", "name", "id", "class"].map((attribute) => element.getAttribute(attribute) ?? "").join(" ")
    if (element.id !== "" && element.id === id) return true
    if (
      address &&
      parameter &&
      counterIn(address, parameter) > counterIn(location.href, parameter) &&
      !(isFirst && isPageOne(address, said))
    )
      return true
    if (
      element.closest("[class*=carousel], [class*=slide], [class*=swiper], [class*=calendar], [aria-roledescription]")
    )
      return false
    const isCodedSo = /(^|[^a-z])next([^a-z]|$)/i.test(code) && words(own).length <= 1
    return ONWARD.test(said) || /^[›»>→]+$/.test(own) || (wanted !== "" && said === wanted) || isCodedSo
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
