import { createRequire } from "node:module"
import * as Cli from "@effect/cli/Command"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Path from "@effect/platform/Path"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { attempt, Diagnostic } from "../core/domain/Diagnostic.js"
import { own } from "../core/domain/Json.js"
import { parseCommandLine } from "./Arguments.js"
import { type Command, type Result, succeeded } from "./Command.js"
import { helpFor, overview } from "./Help.js"

const { version }: { readonly version: string } = createRequire(import.meta.url)("browserflow/package.json")

/** @effect/cli asks for these for its file options and prompts, of which we use none. */
const environment = Layer.mergeAll(FileSystem.layerNoop({}), Path.layer, NodeTerminal.layer)

/** Runs one command line. */
export const dispatch = (args: ReadonlyArray<string>): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const named = own(COMMANDS, args[0] ?? "")
    const commands = yield* Effect.promise(() =>
      Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load())),
    )
    const request = yield* attempt(() => parseCommandLine(args, commands))
    if (request.kind === "version") return { document: succeeded({ version }), text: version }
    if (request.kind === "help") {
      const help = request.command ? helpFor(request.command) : overview(commands)
      return { document: succeeded({ help }), text: help }
    }
    let result: Result = { document: succeeded({}) }
    const bound = request.command.bind((finished) => {
      result = finished
    })
    const root = Cli.withSubcommands(Cli.make("browserflow"), [bound])
    yield* Cli.run(root, { name: "browserflow", version })(["node", "browserflow", ...request.argv]).pipe(
      Effect.catchAll((error) => (Diagnostic.is(error) ? Effect.fail(error) : Effect.die(error))),
      Effect.provide(environment),
    )
    return result
  })

/** Each is loaded only where it is asked for, since start-up is much of a short Run. */
const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  demo: async () => (await import("./commands/demo.js")).demo(dispatch),
  record: async () => (await import("./commands/record.js")).record,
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
  once: async () => (await import("./commands/once.js")).once,
  prune: async () => (await import("./commands/prune.js")).prune,
  doctor: async () => (await import("./commands/doctor.js")).doctor,
}
