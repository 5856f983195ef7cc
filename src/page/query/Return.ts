import type { Target } from "../../core/domain/Target.js"
import { query } from "./Query.js"
import { Scan } from "./Scan.js"

/* The page's part in going from a list into a row, and back. */

export interface ListPlace {
  readonly document: number
  /** The key of its entry in the tab's history. */
  readonly entry: string | undefined
  readonly hasRows: boolean
  /** Enough of its rows to tell this page of the list from another. */
  readonly rows: string
}

export const listPlace = (each: Target): ListPlace => {
  const rows = query(new Scan(), each)
  return {
    document: performance.timeOrigin,
    entry: navigation.currentEntry?.key,
    hasRows: rows.length > 0,
    rows: JSON.stringify([rows.length, rows[0]?.textContent, rows.at(-1)?.textContent]),
  }
}

/** Says whether the history still has that entry, in this same document. */
export const traverseTo = (entry: string | undefined): boolean => {
  const found = navigation.entries().find(({ key, sameDocument }) => key === entry && sameDocument)
  if (!found || found === navigation.currentEntry) return false
  navigation.traverseTo(found.key)
  return true
}

let withheld: string | undefined

const withhold = (event: NavigateEvent): void => {
  const { destination, formData, downloadRequest, navigationType } = event
  const isPlainLink = navigationType === "push" && !destination.sameDocument && !formData && downloadRequest === null
  if (!isPlainLink || !event.cancelable || !/^https?:/.test(destination.url)) return
  event.preventDefault()
  withheld = destination.url
}

/** From here on, this document stays where a link or a script would leave it. */
export const stayOpen = (): void => navigation.addEventListener("navigate", withhold)

/** Ends that, and gives the address that the page would have gone to. */
export const wouldHaveOpened = (): string | undefined => {
  const url = withheld
  withheld = undefined
  navigation.removeEventListener("navigate", withhold)
  return url
}

const { open } = window

/** A tab that the page opens gets a copy of its session storage, where a login may be kept. */
export const openBlankTab = (): void => void open.call(window)
