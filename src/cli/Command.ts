import * as Args from "@effect/cli/Args"
import * as Cli from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import type { Diagnostic, DiagnosticData } from "../core/domain/Diagnostic.js"
import { mapValues } from "../core/domain/Json.js"

export interface Flag {
  /** What its value is called in the help. Absent for a switch. */
  readonly value?: string
  readonly repeats?: true
  readonly help: string
}

export type Flags = Readonly<Record<string, Flag>>

export type Values<F extends Flags> = {
  readonly [Name in keyof F]: F[Name] extends { readonly repeats: true }
    ? ReadonlyArray<string>
    : F[Name] extends { readonly value: string }
      ? string | undefined
      : boolean
}

/** Every command takes these, so that one set of options serves them all. */
export const COMMON_FLAGS = {
  workspace: { value: "DIR", help: "The folder with recordings/ and .browserflow/ (default: this one)" },
  browser: { value: "X", repeats: true, help: "A Chromium executable, CDP endpoint or Playwright server" },
  store: { value: "URL", help: "postgres://… to share Runs between machines" },
  json: { help: "Print exactly one JSON document" },
} as const satisfies Flags

/** What a command has to say when it ends. */
export interface Result {
  /** What `--json` prints. */
  readonly document: {
    readonly status: "succeeded" | "failed"
    readonly diagnostic?: DiagnosticData
    readonly runId?: string
  }
  /** Otherwise, for standard output. */
  readonly text?: string | undefined
  /** Otherwise, for standard error, after the rest. */
  readonly note?: string | undefined
  /** It has started a server, so the process stays once all this is said, until a signal ends it with status 0. */
  readonly staysUp?: boolean | undefined
}

export const succeeded = (fields: object): Result["document"] => ({ status: "succeeded", ...fields })

export interface Synopsis {
  readonly name: string
  readonly summary: string
  /** What its argument is called, if it takes one: `RUN`, `[RUN]` where it may be left out, or `[FLOW…]` for any number. */
  readonly argument?: string
  readonly flags: Flags
  readonly example: string
}

export interface Definition<F extends Flags> extends Synopsis {
  readonly flags: F
  readonly run: (
    flags: Values<F & typeof COMMON_FLAGS>,
    argument: string,
    all: ReadonlyArray<string>,
  ) => Effect.Effect<Result, Diagnostic>
}

export interface Command extends Synopsis {
  /** The command as `@effect/cli` knows it. It takes the arguments that `Arguments.ts` has normalised. */
  readonly bind: (finish: (result: Result) => void) => Cli.Command<string, never, Diagnostic, object>
}

const unquote = (value: string): string => JSON.parse(value)

const toOption = ({ value, repeats }: Flag, name: string): Options.Options<unknown> => {
  if (value === undefined) return Options.boolean(name)
  if (repeats) return Options.map(Options.repeated(Options.text(name)), (values) => values.map(unquote))
  return Options.withDefault(Options.map(Options.text(name), unquote), undefined)
}

export const define = <const F extends Flags>({ run, ...synopsis }: Definition<F>): Command => {
  const flags = { ...synopsis.flags, ...COMMON_FLAGS }
  const config = { flags: mapValues(flags, toOption), all: Args.repeated(Args.map(Args.text(), unquote)) }
  return {
    ...synopsis,
    flags,
    bind: (finish) =>
      // Each option was built from its flag, to give the type that `Values` says. Callers need not know that type.
      Cli.make(synopsis.name, config, (parsed) =>
        Effect.map(run(parsed.flags as Parameters<typeof run>[0], parsed.all[0] ?? "", parsed.all), finish),
      ) as ReturnType<Command["bind"]>,
  }
}
