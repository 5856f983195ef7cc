import { destinationOf } from "../../core/domain/Address.js"
import { lastingOf, partsOfDestination } from "../../core/domain/Destination.js"
import { looksGenerated } from "../../core/domain/Generated.js"

/* Where links lead, and what the page's other links say about a parameter. */

interface Page {
  readonly inside: () => ReadonlyArray<Element>
}

export const addressOf = (element: Element): string | undefined => {
  const address = element.getAttribute(element.matches("iframe, frame") ? "src" : "href")
  return address === null ? undefined : destinationOf(address, document.baseURI)
}

/** For each path whose links carry this parameter, the values that it has there. */
export const pathsWith = (scan: Page, key: string): ReadonlyMap<string, ReadonlySet<string>> => {
  const paths = new Map<string, Set<string>>()
  for (const link of scan.inside().filter((element) => element.getAttribute("href")?.includes(`${key}=`))) {
    const { path, query } = partsOfDestination(addressOf(link) ?? "")
    const value = query.get(key)
    if (value !== undefined) paths.set(path.join("/"), (paths.get(path.join("/")) ?? new Set<string>()).add(value))
  }
  return paths
}

/** Its address, with the parts that may not last blanked out. */
export const lastingAddressOf = (scan: Page, element: Element): string | undefined => {
  const address = addressOf(element)
  if (address === undefined || !looksGenerated(address)) return address
  const path = partsOfDestination(address).path.join("/")
  return lastingOf(address, (key) => (pathsWith(scan, key).get(path)?.size ?? 0) > 1)
}
