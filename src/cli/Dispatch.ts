import { createRequire } from "node:module"
import * as Effect from "effect/Effect"
import { usage, type Work } from "../core/domain/Diagnostic.js"
import { own } from "../core/domain/Json.js"
import { suggest } from "../core/domain/Suggestion.js"
import { quote } from "../core/domain/Text.js"
import { type Command, type Result, succeeded } from "./Command.js"
import { completions, helpFor, overview } from "./Help.js"
import { COMMON, choice, toggle } from "./Options.js"
import { parseArgument, parseOptions, tokensOf } from "./Parse.js"

const { version }: { readonly version: string } = createRequire(import.meta.url)("browserflow/package.json")

/** Each is loaded only where it is asked for, since start-up is much of a short Run. */
const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  demo: async () => (await import("./commands/demo.js")).demo(dispatch),
  ui: async () => (await import("./commands/ui.js")).ui,
  record: async () => (await import("./commands/record.js")).recordCommand,
  draft: async () => (await import("./commands/draft.js")).draft,
  run: async () => (await import("./commands/run.js")).run,
  replay: async () => (await import("./commands/replay.js")).replay,
  resume: async () => (await import("./commands/resume.js")).resume,
  compile: async () => (await import("./commands/compile.js")).compile,
  runs: async () => (await import("./commands/runs.js")).runs,
  tools: async () => (await import("./commands/tools.js")).tools,
  inspect: async () => (await import("./commands/inspect.js")).inspect,
  repair: async () => (await import("./commands/repair.js")).repair,
  import: async () => (await import("./commands/import.js")).importCommand,
  export: async () => (await import("./commands/export.js")).exportCommand,
  login: async () => (await import("./commands/login.js")).login,
  rider: async () => (await import("./commands/rider.js")).rider,
  mcp: async () => (await import("./commands/mcp.js")).mcp(version),
  once: async () => (await import("./commands/once.js")).once,
  prune: async () => (await import("./commands/prune.js")).prune,
  doctor: async () => (await import("./commands/doctor.js")).doctor,
}

const allCommands = Effect.forEach(Object.values(COMMANDS), (load) => Effect.promise(load))

const WITHOUT_COMMAND = {
  ...COMMON,
  help: toggle("help", "Say how to use it"),
  version: toggle("version", "Print its version"),
  completions: choice("completions", ["bash", "fish", "zsh"], "Print the script that completes commands in that shell"),
}

/** How a report names a Journal in the database. Wherever a Journal's path will do, so does that. */
const STORED_JOURNAL = /^postgres:\/\/\S*\/runs\/(?=\w{26}$)/

const printed = (field: string, text: string): Result => ({ document: succeeded({ [field]: text }), text })

/** Runs one command line. */
export const dispatch = (args: ReadonlyArray<string>): Work<Result> =>
  Effect.gen(function* () {
    const words = args.map((word) => word.replace(STORED_JOURNAL, ""))
    // Options may stand before the command too. Then only all commands together tell their values from its name.
    const leading = own(COMMANDS, words[0] ?? "")
    const candidates = leading
      ? [yield* Effect.promise(leading)]
      : words.some((word) => !word.startsWith("-"))
        ? yield* allCommands
        : []
    const tokens = tokensOf(
      words,
      [...candidates, { options: WITHOUT_COMMAND }].flatMap(({ options }) => Object.values(options)),
    )
    const positionals = tokens.filter((token) => token.kind === "positional")
    // Anywhere else it would be repeated in a message, password and all.
    if (positionals.some(({ value }) => /^(postgres(ql)?|wss?):\/\//i.test(value)))
      return yield* usage("a database's URL goes after --store, and a browser's after --browser.")
    const [first, second] = positionals
    const named = (name?: string): Command | undefined => candidates.find((command) => command.name === name)

    if (!first) {
      const given = yield* parseOptions(tokens, WITHOUT_COMMAND, "")
      if (given.version) return printed("version", version)
      if (given.completions) return printed("script", yield* completions(given.completions, yield* allCommands))
      if (!given.help && words.length > 0)
        return yield* usage("a command is missing.", '"browserflow --help" lists them.')
    }
    if (!first || first.value === "help") {
      const topic = named(second?.value)
      return printed("help", topic ? helpFor(topic) : overview(yield* allCommands))
    }
    const command = named(first.value)
    if (!command)
      return yield* usage(`there is no command ${quote(first.value)}.`, suggest(first.value, Object.keys(COMMANDS)))
    if (tokens.some((token) => token.kind === "option" && token.name === "help"))
      return printed("help", helpFor(command))

    const rest = tokens.filter((token) => token !== first)
    const options = yield* parseOptions(rest, { ...command.options, ...COMMON }, command.name)
    return yield* command.run(options, yield* parseArgument(rest, command))
  })
