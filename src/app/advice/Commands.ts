import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { DiagnosticData } from "../../core/domain/Diagnostic.js"
import { shellWord } from "../../core/domain/Shell.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { NamedSecrets } from "../Secrets.js"

/* A command that is offered must work as it is copied, so it carries the options that this process was given. */

export interface Given {
  readonly store?: string | undefined
  readonly browser?: ReadonlyArray<string>
  readonly secret?: NamedSecrets
  readonly proxy?: string | undefined
  readonly ca?: ReadonlyArray<string>
  readonly clientCert?: ReadonlyArray<string>
}

export class Invocation extends Context.Reference<Invocation>()("browserflow/Invocation", {
  defaultValue: (): Given => ({}),
}) {}

/** In the shell that started this process, or in any, as from a page or an agent's reply. */
export type Pasted = "here" | "anywhere"

export interface Commands {
  /** The command with these words after `browserflow`. */
  readonly of: (...words: ReadonlyArray<string>) => string
  /** Completes each command that ends a line of our own text. */
  readonly within: (text: string) => string
  readonly inHint: (diagnostic: DiagnosticData) => DiagnosticData
}

/** Its name, and its value as a word of the shell. */
type Option = readonly [name: string, word: string]

const GOES_LIVE = /^browserflow (run|resume|repair|replay \S+ --rerun|record \S+ --continue)\b/
const AT_END_OF_LINE = /(?<=: +|^ +)browserflow [a-z].*(?<!\.)$/gm

const each = (name: string, values: ReadonlyArray<string>): ReadonlyArray<Option> =>
  values.map((value) => [name, shellWord(value)])

/** A command may hold the secret itself. Without its source, a secret is asked for. */
const mayBeShown = (source: string | undefined): source is string => /^(env|file):/.test(source ?? "")

const mayHoldPassword = (address: string): boolean => /^\w+:\/\/(.*:.*@|.*\?.*(pass|token|key))/is.test(address)

const storeOption = (url: string | undefined): ReadonlyArray<Option> =>
  !url ? [] : [["store", mayHoldPassword(url) ? '"${BROWSERFLOW_STORE?}"' : shellWord(url)]]

const liveOptions = ({ secret = {}, proxy, ca = [], clientCert = [], browser = [] }: Given): ReadonlyArray<Option> => [
  ...each(
    "secret",
    Object.entries(secret).flatMap(([name, source]) => (mayBeShown(source) ? `${name}=${source}` : [])),
  ),
  ...each("proxy", mayBeShown(proxy) ? [proxy] : []),
  ...each("ca", ca),
  ...each("client-cert", clientCert),
  // The path of an endpoint is often its token.
  ...each(
    "browser",
    browser.filter((way) => !/^\w+:\/\/.*[@/?]./s.test(way)),
  ),
]

export const commandsFor = (pasted: Pasted): Effect.Effect<Commands, never, Workspace> =>
  Effect.gen(function* () {
    const { folder } = yield* Workspace
    const given = yield* Invocation
    const isHere = pasted === "here"
    const home = [
      ...each("workspace", isHere && folder === process.cwd() ? [] : [folder]),
      ...storeOption(given.store ?? (isHere ? undefined : process.env.BROWSERFLOW_STORE)),
    ]
    const complete = (command: string): string => {
      const options = [...(GOES_LIVE.test(command) ? liveOptions(given) : []), ...home]
      const rest = options.map(([name, word]) => ` --${name} ${word}`).join("")
      return command.endsWith(rest) ? command : command + rest
    }
    const within = (text: string): string => text.replace(AT_END_OF_LINE, complete)
    return {
      of: (...words) => complete(`browserflow ${words.map(shellWord).join(" ")}`),
      within,
      inHint: (diagnostic) => (diagnostic.hint ? { ...diagnostic, hint: within(diagnostic.hint) } : diagnostic),
    }
  })
