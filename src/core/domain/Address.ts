const TRACKING = /^(utm_\w+|pf_rd_\w+|pd_rd_\w+|mc_[ce]id|[a-z]+clid|_ga|_gl|ref_?|spm|_encoding|[io]e|utf8)$/i

/** Where a page has landed that stayed at its address. */
export const HERE = "here"

/** Unlike `decodeURIComponent`, it leaves a stray % as it is. */
export const decodePercent = (text: string): string =>
  new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? text

/**
 * Where a link leads, in the form in which two links are compared: without scheme, www, trailing slash or tracking
 * parameters, and without the host where that is the page's own.
 */
export const destinationOf = (href: string, base: string): string | undefined => {
  if (!URL.canParse(href, base) || /^\s*#?!?\s*$/.test(href)) return undefined
  const url = new URL(href, base)
  if (url.protocol === "mailto:" || url.protocol === "tel:") return url.href
  if (url.protocol !== "http:" && url.protocol !== "https:") return undefined
  if (href.trim().startsWith("#")) return decodePercent(url.hash)
  const hostOf = ({ host }: URL): string => host.replace(/^www\./, "")
  const host = hostOf(url) === hostOf(new URL(base)) ? "" : hostOf(url)
  const path = decodePercent(url.pathname)
    .replace(/\/ref=[^/]*/, "")
    .replace(/\/+$/, "")
  const query = [...url.searchParams]
    .filter(([key]) => !TRACKING.test(key))
    .map((pair) => pair.join("="))
    .sort()
  return `${host}${path || "/"}${query.length > 0 ? `?${query.join("&")}` : ""}${decodePercent(url.hash)}`
}

export const isWebAddress = (address: string): boolean => /^https?:\/\//i.test(address) && URL.canParse(address)

export const originOf = (address: string): string => (URL.canParse(address) ? new URL(address).origin : "null")

export const withoutPassword = (address: string): string =>
  Object.assign(new URL(address), { username: "", password: "" }).href
