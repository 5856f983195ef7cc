import { looksGenerated } from "./Generated.js"
import { SECRET_NAME } from "./Tokens.js"

/* The parts of a link's destination, as `destinationOf` writes it, and what each may mean. */

interface Parts {
  readonly path: ReadonlyArray<string>
  readonly query: ReadonlyMap<string, string>
  readonly hash: string
}

export const partsOfDestination = (destination: string): Parts => {
  const [, path = "", query = "", hash = ""] = /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(destination) ?? []
  const values = new Map<string, string>()
  for (const [key = "", value = ""] of query.split("&").flatMap((pair) => (pair ? [pair.split(/=(.*)/s)] : [])))
    values.set(key, values.has(key) ? `${values.get(key)}&${key}=${value}` : value)
  return { path: path.split("/"), query: values, hash }
}

/** Stands for a part that may be another at each visit, or may let its holder in. */
const PASSING = "*"

/** Parameters that say how a visitor came, and nothing of where to. */
const VISIT_KEY =
  /^(sess\w*|\w*sess(ion)?_?id|(s|q|req|request|visit|visitor|trace|click)_?id|_|ts|cb|rnd|rand|src|source|via|referr?er|(int)?cmp\w*|campaign\w*|trk\w*|tracking\w*)$/i
/** These may say where to, and may as well be good for one visit. */
const UNSURE_KEY = /^_|^(u?uid|t|time\w*|v|ver|version|state|sig|hash|auth|key|code|ticket)$/i
const NAMING_KEY = /id$|^(no|nr|num|number|sku|code|key|node|item|product|page|p|n|q|name|user)$/i
const ID_KEY = /(^|_)(id|ID)$|[a-z]I[dD]$/

/** No longer than a catalogue's or a database's numbers are, and no time in seconds or milliseconds. */
const isCode = (part: string): boolean =>
  !/;|\(\w\(|[0-9a-f]{8}-[0-9a-f]{4}-|(?<!\d)1[5-9]\d{8}(\d{3})?(?!\d)/i.test(part) &&
  part.split(/[^a-z0-9]+/i).every((token) => token.length < 16 || !looksGenerated(token))

/**
 * A destination with what may not last blanked out. A code that looks generated stays in the path, and in a parameter that
 * names something, or by which `tellsApart` sees the page's links differ.
 */
export const lastingOf = (destination: string, tellsApart: (key: string) => boolean): string => {
  const { path, query, hash } = partsOfDestination(destination)
  const kept = (part: string, mayBeCode: boolean): string =>
    !looksGenerated(part) || (mayBeCode && isCode(part)) ? part : PASSING
  const pairs = [...query].map(([key, value]) => {
    const mayBeCode =
      ![VISIT_KEY, UNSURE_KEY, SECRET_NAME].some((kind) => kind.test(key)) && (NAMING_KEY.test(key) || tellsApart(key))
    return `${kept(key, false)}=${kept(value, mayBeCode)}`
  })
  const steps = path.map((step, index) => kept(step, !SECRET_NAME.test(path[index - 1] ?? "")))
  return `${steps.join("/")}${pairs.length > 0 ? `?${pairs.join("&")}` : ""}${kept(hash, !hash.includes("="))}`
}

/**
 * - `same`: one page, but for parameters that choose nothing.
 * - `sibling`: another of its kind, as `/order/2` is to `/order/1`, or `?id=2` to `?id=1`.
 */
export type Kinship = "same" | "sibling" | "unknown"

export interface Signs {
  /** The figures in the names of the two links. */
  readonly figures: ReadonlyArray<string>
  /** Whether links to many different pages carry this parameter. */
  readonly isEverywhere: (key: string) => boolean
}

export const kinshipOf = (recorded: string, present: string, { figures, isEverywhere }: Signs): Kinship => {
  const [before, now] = [partsOfDestination(recorded), partsOfDestination(present)]
  const isFigure = (step = ""): boolean => /\d/.test(step) || step === PASSING
  const steps = [...before.path.keys()].filter((index) => before.path[index] !== now.path[index])
  if (before.path.length !== now.path.length) return "unknown"
  if (steps.length > 0) {
    const areFigures = steps.every((index) => isFigure(before.path[index]) && isFigure(now.path[index]))
    return areFigures || (steps.length === 1 && before.path.length > 2) ? "sibling" : "unknown"
  }
  if (before.hash !== now.hash) return isFigure(before.hash) && isFigure(now.hash) ? "sibling" : "unknown"
  const changed = [...new Set([...before.query.keys(), ...now.query.keys()])]
    .map((key) => ({ key, values: [before.query.get(key), now.query.get(key)].flatMap((value) => value ?? []) }))
    .filter(({ key, values }) => values[0] !== values[1] && !VISIT_KEY.test(key))
  const holdsFigure = (value: string): boolean => value.split(/\D+/).some((digits) => figures.includes(digits))
  const chooses = ({ key, values }: (typeof changed)[number]): boolean =>
    ID_KEY.test(key) ||
    (values.length === 2 && values.every((value) => /^\d+$/.test(value))) ||
    ((NAMING_KEY.test(key) || values.some(holdsFigure)) && !isEverywhere(key))
  if (changed.some(chooses)) return "sibling"
  return changed.every(({ key, values }) => values.length === 1 || isEverywhere(key)) ? "same" : "unknown"
}
