import { BlockList, isIP } from "node:net"

/* The hosts that are reached directly, read from NO_PROXY as curl and Go read it. */

export interface Exception {
  readonly matches: (host: string, port: string) => boolean
  /** The same, in the words of Chromium's list of hosts to bypass. */
  readonly rules: ReadonlyArray<string>
}

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4")

const inRange = (address: string, bits = isIP(address) === 6 ? 128 : 32): ((host: string) => boolean) => {
  const range = new BlockList()
  range.addSubnet(address, bits, familyOf(address))
  return (host) => isIP(host) > 0 && range.check(host, familyOf(host))
}

/** What is none of these forms is passed over, as other programs do. */
const exceptionOf = (entry: string): Exception | undefined => {
  if (entry === "*") return { matches: () => true, rules: ["*"] }
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? []
  if (isIP(network) && Number(bits) <= (isIP(network) === 6 ? 128 : 32))
    return { matches: inRange(network, Number(bits)), rules: [entry] }
  const [, written, port] =
    /^(?:\*?\.)?([\w.-]+|\[.+\])(?::(\d+))?$/.exec(isIP(entry) === 6 ? `[${entry}]` : entry) ?? []
  if (written === undefined) return undefined
  const name = written.replace(/^\[|[\].]$/g, "")
  const isIt = isIP(name) ? inRange(name) : (host: string) => `.${host}`.endsWith(`.${name}`)
  return {
    matches: (host, asked) => isIt(host) && (port ?? asked) === asked,
    rules: (isIP(name) ? [written] : [name, `*.${name}`]).map((rule) => (port ? `${rule}:${port}` : rule)),
  }
}

/** Loopback is always among them, since a proxy's own loopback is another machine's. */
export const exceptionsIn = (list: string): ReadonlyArray<Exception> =>
  `localhost,127.0.0.0/8,::1,${list.toLowerCase()}`.split(/[\s,;]+/).flatMap((entry) => exceptionOf(entry) ?? [])

export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|[\].]$/g, "")

export const portOf = ({ port, protocol }: URL): string => port || (protocol === "https:" ? "443" : "80")

export const isAmong = (exceptions: ReadonlyArray<Exception>, url: URL): boolean =>
  exceptions.some(({ matches }) => matches(hostOf(url), portOf(url)))

export const isLoopback = (url: URL): boolean => isAmong(exceptionsIn(""), url)
