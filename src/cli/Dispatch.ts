import { createRequire } from "node:module"
import * as Cli from "@effect/cli/Command"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Path from "@effect/platform/Path"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { attempt, Diagnostic } from "../domain/Diagnostic.js"
import { parseCommandLine } from "./Arguments.js"
import { type Command, type Result, succeeded } from "./Command.js"
import { compile } from "./commands/compile.js"
import { demo } from "./commands/demo.js"
import { doctor } from "./commands/doctor.js"
import { exportCommand } from "./commands/export.js"
import { importCommand } from "./commands/import.js"
import { inspect } from "./commands/inspect.js"
import { login } from "./commands/login.js"
import { prune } from "./commands/prune.js"
import { record } from "./commands/record.js"
import { repair } from "./commands/repair.js"
import { replay } from "./commands/replay.js"
import { resume } from "./commands/resume.js"
import { rider } from "./commands/rider.js"
import { run } from "./commands/run.js"
import { runs } from "./commands/runs.js"
import { tools } from "./commands/tools.js"
import { helpFor, overview } from "./Help.js"

const { version }: { readonly version: string } = createRequire(import.meta.url)("browserflow/package.json")

/** @effect/cli asks for these for its file options and prompts, of which we use none. */
const environment = Layer.mergeAll(FileSystem.layerNoop({}), Path.layer, NodeTerminal.layer)

/** Runs one command line. */
export const dispatch = (args: ReadonlyArray<string>): Effect.Effect<Result, Diagnostic> =>
  Effect.gen(function* () {
    const request = yield* attempt(() => parseCommandLine(args, COMMANDS))
    if (request.kind === "version") return { document: succeeded({ version }), text: version }
    if (request.kind === "help") {
      const help = request.command ? helpFor(request.command) : overview(COMMANDS)
      return { document: succeeded({ help }), text: help }
    }
    let result: Result = { document: succeeded({}) }
    const bind = (command: Command): ReturnType<Command["bind"]> =>
      command.bind((finished) => {
        result = finished
      })
    const [first, ...others] = COMMANDS
    const root = Cli.withSubcommands(Cli.make("browserflow"), [bind(first), ...others.map(bind)])
    yield* Cli.run(root, { name: "browserflow", version })(["node", "browserflow", ...request.argv]).pipe(
      Effect.catchAll((error) => (Diagnostic.is(error) ? Effect.fail(error) : Effect.die(error))),
      Effect.provide(environment),
    )
    return result
  })

const COMMANDS: readonly [Command, ...ReadonlyArray<Command>] = [
  demo(dispatch),
  record,
  run,
  replay,
  resume,
  compile,
  runs,
  tools,
  inspect,
  repair,
  importCommand,
  exportCommand,
  login,
  rider,
  prune,
  doctor,
]
