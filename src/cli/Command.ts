import type * as Args from "@effect/cli/Args"
import type * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { commandsFor, Invocation } from "../app/advice/Commands.js"
import * as Home from "../app/Home.js"
import { Diagnostic, type DiagnosticData, type Work } from "../core/domain/Diagnostic.js"
import type { COMMON } from "./Options.js"
import { print, say, showDiagnostic, verbosely } from "./Terminal.js"

export type OptionSet = Readonly<Record<string, Options.Options<unknown>>>

export type Values<Set extends OptionSet> = {
  readonly [Key in keyof Set]: Set[Key] extends Options.Options<infer Value> ? Value : never
}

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
  /** The command has shown all this itself, and then stayed up. */
  readonly wasShown?: true
}

export const succeeded = (fields: object): Result["document"] => ({ status: "succeeded", ...fields })

export const failed = (diagnostic: DiagnosticData, fields: object): Result["document"] => ({
  status: "failed",
  diagnostic,
  ...fields,
})

/** A person who has sent a signal needs no diagnostic to tell them so. */
export const show = ({ document, text, note }: Result, isJson: boolean, isSignalled = false): void => {
  if (isJson) print(JSON.stringify(document))
  else if (text) print(text)
  if (document.diagnostic && !isSignalled) say(showDiagnostic("✗", document.diagnostic))
  if (note && !isJson) say(note)
}

export interface Command<Set extends OptionSet = OptionSet, Argument = unknown, R = never> {
  readonly name: string
  readonly summary: string
  readonly argument?: Args.Args<Argument>
  /** Beside the common ones. */
  readonly options: Set
  readonly example: string
  run(options: Values<Set> & Values<typeof COMMON>, argument: Argument): Work<Result, R>
}

/** A command that opens no workspace. */
export const defineBare = <Set extends OptionSet, Argument>(
  command: Command<Set, Argument, Scope.Scope>,
): Command<Set, Argument> => ({
  ...command,
  run: (options, argument) => {
    const work = Effect.scoped(command.run(options, argument))
    return options.verbose ? verbosely(work) : work
  },
})

/** The commands that a hint or a note offers get the options that this one was given. */
const withWholeCommands = (work: Work<Result, Home.Home>): Work<Result, Home.Home> =>
  Effect.flatMap(commandsFor("here"), ({ within, inHint }) =>
    Effect.mapBoth(work, {
      onFailure: (fault) => new Diagnostic(inHint(fault.toJSON())),
      onSuccess: ({ document, note, ...rest }) => ({
        ...rest,
        document: document.diagnostic ? { ...document, diagnostic: inHint(document.diagnostic) } : document,
        note: note && within(note),
      }),
    }),
  )

export const define = <Set extends OptionSet, Argument>(
  command: Command<Set, Argument, Home.Home | Scope.Scope>,
): Command<Set, Argument> =>
  defineBare({
    ...command,
    run: (options, argument) =>
      withWholeCommands(Effect.scoped(command.run(options, argument))).pipe(
        Effect.provide(Home.layer(options)),
        Effect.provideService(Invocation, options),
      ),
  })
