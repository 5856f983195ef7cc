import * as Effect from "effect/Effect"
import { attempt } from "../../domain/Diagnostic.js"
import { mapValues, own } from "../../domain/Json.js"
import { compile } from "../../flow/Compile.js"
import { parseInput, resolveInputs } from "../../flow/Inputs.js"
import { soloFlow } from "../../flow/Solo.js"
import * as Catalog from "../../tool/Catalog.js"
import { parsePairs, usage } from "../Arguments.js"
import { define } from "../Command.js"
import { Context } from "../Context.js"
import { parseSecrets, RUN_FLAGS, runLive } from "../Running.js"

const parseInputs = (pairs: ReadonlyArray<string>): Readonly<Record<string, string>> =>
  mapValues(parsePairs("--input", pairs), (value, name) => {
    if (value === undefined) throw usage(`--input ${name} needs a value: --input ${name}=VALUE.`)
    return value
  })

export const run = define({
  name: "run",
  argument: "TARGET",
  summary: "Run a Flow (YAML, JSON or TypeScript), a FlowSpec, or one Tool by its ref",
  flags: {
    input: { value: "NAME=VALUE", repeats: true, help: "An input; a list or an object is written as JSON" },
    ...RUN_FLAGS,
  },
  example: "browserflow run browser:search-price --input query=keyboard",
  run: (flags, target) =>
    Effect.gen(function* () {
      const context = yield* Context.open(flags)
      const given = yield* attempt(() => parseInputs(flags.input))
      const secrets = yield* attempt(() => Object.keys(parseSecrets(flags)))
      const { catalog } = yield* context.toolbox
      const isFile = context.isFile(target) || /[/\\]|\.(ya?ml|json|[cm]?[jt]s)$/i.test(target)
      // A bare name is most likely a Recording's.
      const ref = /^[\w-]+(@|$)/.test(target) ? `browser:${target}` : target
      const draft = yield* isFile
        ? context.readFlow(target)
        : attempt(() => soloFlow(Catalog.find(catalog, ref), given, secrets))
      const compiled = yield* attempt(() => compile(draft, catalog))
      const input = yield* attempt(() => {
        const typed = mapValues(given, (text, name) => {
          const declared = own(compiled.spec.inputs, name)
          return declared ? parseInput(name, declared, text) : text
        })
        return resolveInputs(compiled.spec, typed)
      })
      return yield* runLive(context, compiled, input, flags)
    }),
})
