import { getDomain } from "tldts"

/** What tells a site's own requests from others': the registrable domain, or the host and port where there is none. */
export const siteOf = (address: string): string => {
  if (!URL.canParse(address)) return ""
  const { host, hostname } = new URL(address)
  return getDomain(hostname, { allowPrivateDomains: true }) ?? host
}
