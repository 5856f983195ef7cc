import { decodePercent } from "../../core/domain/Address.js"
import { looksGenerated } from "../../core/domain/Generated.js"
import { loosen } from "../../core/domain/Text.js"

/* What a request or a page is known by from one Run to the next: its address, with blanks for what varies. */

const isMadeFrom = (segment: string, value: string): boolean => {
  const [own, given] = [loosen(decodePercent(segment).replace(/-/g, " ")), loosen(value.replace(/[-/:]/g, " "))]
  return given !== "" && (own === given || (given.length >= 4 && own.includes(given)))
}

const pathOf = (pathname: string, values: ReadonlyArray<string>): string =>
  pathname
    .split("/")
    .map((segment) => {
      const isBlank = /^\d+$/.test(segment) || looksGenerated(segment) || segment.includes("secret:")
      return isBlank || (segment !== "" && values.some((value) => isMadeFrom(segment, value))) ? "*" : segment
    })
    .join("/")

export interface Context {
  /** It is left out of a key. */
  readonly origin: string
  readonly values: ReadonlyArray<string>
  readonly scrub: (text: string) => string
}

/** The origin and the path, without the page's own origin. */
export const routeOf = (address: string, { origin, values, scrub }: Context): string => {
  if (!/^(http|ws)s?:\/\//.test(address) || !URL.canParse(address)) return "*"
  const url = new URL(address.replace(/^ws/, "http"))
  // Scrubbed first, or the key would keep those segments of a secret that do not look like ids.
  return `${url.origin === origin ? "" : url.origin}${pathOf(scrub(url.pathname), values)}`
}

/** A page's route includes the part of its address in which an application keeps its own. */
export const pageRouteOf = (address: string, context: Context): string => {
  const inner = /#!?(\/[^?]*)/.exec(address)?.[1]
  return routeOf(address, context) + (inner ? `#${pathOf(context.scrub(inner), context.values)}` : "")
}

export const isSameKey = (a: string, b: string): boolean => {
  const [first, second] = [a.split("/"), b.split("/")]
  return (
    first.length === second.length &&
    first.every((part, index) => [part, "*"].includes(`${second[index]}`) || part === "*")
  )
}

export const isAmong = (keys: Iterable<string>, key: string): boolean =>
  [...keys].some((other) => isSameKey(other, key))

/** For a message: no query, which may hold a token. */
export const showRequest = ({ method, url }: { readonly method: string; readonly url: string }): string =>
  `${method === "SEND" ? "a message to" : method} ${url.replace(/[?#].*/, "")}`

export const showStatus = (status: number): string => (status === 0 ? "got no reply" : `was answered with ${status}`)
