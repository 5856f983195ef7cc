import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import { checkSources, type NamedSecrets } from "../app/Secrets.js"
import { usage } from "../core/domain/Diagnostic.js"
import { mapValues } from "../core/domain/Json.js"

/* The kinds of option, and those that several commands have. What reads a value throws a Diagnostic to refuse it. */

type Optional<A> = Options.Options<A | undefined>

const described = <A>(option: Options.Options<A>, value: string, help: string): Options.Options<A> =>
  option.pipe(Options.withPseudoName(value), Options.withDescription(help))

const optional = <A>(option: Options.Options<A>, value: string, help: string): Optional<A> =>
  Options.withDefault(described(option, value, help), undefined)

export const toggle = (name: string, help: string): Options.Options<boolean> =>
  Options.withDescription(Options.boolean(name), help)

export const text = (name: string, value: string, help: string): Optional<string> =>
  optional(Options.text(name), value, help)

export const file = (name: string, help: string): Optional<string> => optional(Options.file(name), "FILE", help)

export const choice = <const A extends string>(name: string, choices: ReadonlyArray<A>, help: string): Optional<A> =>
  optional(Options.choice(name, choices), "", help)

export const read = <A>(name: string, value: string, help: string, reader: (text: string) => A): Optional<A> =>
  optional(Options.map(Options.text(name), reader), value, help)

export const count = (name: string, help: string, least = 0, most = Number.POSITIVE_INFINITY): Optional<number> => {
  const check = (given: number): number => {
    if (given >= least && given <= most) return given
    const range = Number.isFinite(most) ? `from ${least} to ${most}` : `at least ${least}`
    throw usage(`--${name} is ${range}, not ${given}.`)
  }
  return optional(Options.map(Options.integer(name), check), "N", help)
}

export const repeated = (name: string, value: string, help: string): Options.Options<ReadonlyArray<string>> =>
  Options.repeated(described(Options.text(name), value, help))

/** `NAME=VALUE`, or a name alone. Unlike `Options.keyValueMap`, it keeps spaces and empty values, and echoes nothing. */
export const names = (name: string, value: string, help: string): Options.Options<Record<string, string | undefined>> =>
  Options.map(repeated(name, value, help), (given) => {
    const entries = new Map<string, string | undefined>()
    for (const pair of given) {
      const [, key, rest] = /^([a-z_][\w-]*)(?:=(.*))?$/is.exec(pair) ?? []
      if (key === undefined) throw usage(`--${name} takes ${value}, where the name has letters, digits, - and _.`)
      if (entries.has(key)) throw usage(`--${name} ${key} is given twice.`)
      entries.set(key, rest)
    }
    return Object.fromEntries(entries)
  })

export const inputs = (help: string): Options.Options<Record<string, string>> =>
  Options.map(names("input", "NAME=VALUE", help), (given) =>
    mapValues(given, (value, name) => {
      if (value === undefined) throw usage(`--input ${name} needs a value: --input ${name}=VALUE.`)
      return value
    }),
  )

export const secrets = (value: string, help: string): Options.Options<NamedSecrets> =>
  Options.map(names("secret", value, help), checkSources)

export const argument = (name: string, help: string): Args.Args<string> =>
  Args.withDescription(Args.text({ name }), help)

export const anyNumberOf = (each: Args.Args<string>): Args.Args<ReadonlyArray<string>> =>
  Args.withDefault(Args.repeated(each), [])

export const RUN_ARGUMENT = argument("RUN", "An id, a unique prefix of one, last, or the path of a Journal")

/** Every command takes these, so that one set of options serves them all. */
export const COMMON = {
  workspace: optional(
    Options.directory("workspace"),
    "DIR",
    "The folder with recordings/ and .browserflow/ (default: this one)",
  ),
  browser: repeated("browser", "X", "A Chromium executable, CDP endpoint or Playwright server"),
  store: text("store", "URL", "postgres://… to share Runs between machines"),
  json: toggle("json", "Print exactly one JSON document"),
  verbose: toggle("verbose", "Say what is being waited for"),
}

/** The way to a site. */
export const OUTBOUND = {
  proxy: text("proxy", "SOURCE", "Go through a proxy, whose URL is read as a secret is"),
  ca: repeated("ca", "FILE", "Also trust this certificate authority"),
  clientCert: repeated("client-cert", "ORIGIN=FILE", "Show this client certificate to that origin"),
}

export const USER_AGENT = text("user-agent", "TEXT", "What the browser calls itself (default: its own name)")

/** For the commands that go live. */
export const LIVE = {
  secret: secrets("NAME=SOURCE", "Read a secret from env:VAR, file:PATH or cmd:COMMAND"),
  ...OUTBOUND,
  headed: toggle("headed", "Show the browser's window"),
}

const headerOf = (header: string | undefined, name: string): string => {
  if (!header?.trim()) throw usage(`--column ${name} needs a header: --column ${name}=HEADER.`)
  return header.trim()
}

/** How the file of `--rows` is read. */
export const TABLE = {
  encoding: text("encoding", "NAME", "That file's encoding, such as windows-1252 or Shift_JIS"),
  column: Options.map(names("column", "INPUT=HEADER", "Read this input from that column"), (given) =>
    mapValues(given, headerOf),
  ),
  sheet: text("sheet", "NAME", "The sheet of a workbook, where several could be meant"),
  hiddenRows: choice("hidden-rows", ["run", "skip"], "What to do with a workbook's filtered and hidden rows"),
}

export const TRACE = toggle("trace", "Keep a snapshot of the page at every op, for the inspector")

export const PORT = count("port", "The port on 127.0.0.1 (default: 4681, or else a free one)", 0, 65_535)

export const SPREAD = text("spread", "NAME", "In the results, a line for each element of this list")

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0

/** An option that would do nothing is refused, or a limit such as --rate would seem to hold. This finds one. */
export const firstGiven = (options: Readonly<Record<string, unknown>>): string | undefined =>
  Object.entries(options).find(([, value]) => value !== undefined && value !== false && !isEmpty(value))?.[0]
