import { parseArgs } from "node:util"
import * as Args from "@effect/cli/Args"
import * as CliConfig from "@effect/cli/CliConfig"
import * as Options from "@effect/cli/Options"
import type { ValidationError } from "@effect/cli/ValidationError"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Path from "@effect/platform/Path"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { attempt, Diagnostic, usage, type Work } from "../core/domain/Diagnostic.js"
import { mapValues } from "../core/domain/Json.js"
import { nearest } from "../core/domain/Suggestion.js"
import { quote } from "../core/domain/Text.js"
import type { Command, OptionSet } from "./Command.js"
import { spellingOf, usageOf } from "./Help.js"

/*
 * @effect/cli reads the values, but Node tells which word belongs to which option. The library would take the 1 of
 * `once --free 1` for "true" and an unknown option for an argument, trim an input, and pass over an option whose value is
 * missing. Its messages are not shown either, since they echo what they refuse, and that may be a secret.
 */

type Token = ReturnType<typeof parseArgs<{ tokens: true; strict: false }>>["tokens"][number]

/** The library asks for these for its prompts and for files that must exist, of which we have none. */
const environment = Layer.mergeAll(FileSystem.layerNoop({}), Path.layer, NodeTerminal.layer)

/** Without its dashes. */
const nameOf = (option: Options.Options<unknown>): string => Option.getOrThrow(Options.getIdentifier(option)).slice(2)

export const tokensOf = (
  words: ReadonlyArray<string>,
  known: ReadonlyArray<Options.Options<unknown>>,
): ReadonlyArray<Token> => {
  const valued = known.filter((option) => !Options.isBool(option)).map((option) => [nameOf(option), { type: "string" }])
  const options = {
    ...Object.fromEntries(valued),
    help: { type: "boolean", short: "h" },
    version: { type: "boolean", short: "v" },
  }
  return parseArgs({ args: [...words], options, strict: false, tokens: true }).tokens
}

/** The values that each option was given, as the library takes them. */
const byOption = (
  tokens: ReadonlyArray<Token>,
  set: OptionSet,
  command: string,
): Map<string, ReadonlyArray<string>> => {
  const known = new Map(Object.values(set).map((option) => [nameOf(option), option]))
  const given = new Map<string, ReadonlyArray<string>>()
  for (const token of tokens) {
    if (token.kind !== "option") continue
    const { rawName, value, inlineValue } = token
    const name = `--${token.name}`
    const option = known.get(token.name)
    if (!option) {
      const match = nearest(token.name, known.keys())
      const help = ["browserflow", command, "--help"].filter(Boolean).join(" ")
      throw usage(
        `${command || "browserflow"} has no option ${rawName}.`,
        match ? `Did you mean --${match}?` : `"${help}" lists them.`,
      )
    }
    if (Options.isBool(option)) {
      if (value !== undefined) throw usage(`${rawName} takes no value.`)
    } else if (value === undefined || (!inlineValue && value.startsWith("--")))
      throw usage(`${rawName} needs a value: ${spellingOf(option)}.`)
    given.set(name, [...(given.get(name) ?? []), ...(value === undefined ? [] : [value])])
  }
  return given
}

const refusalOf = (option: Options.Options<unknown>, { _tag }: ValidationError): Diagnostic => {
  const [name, value = ""] = spellingOf(option).split(" ")
  if (_tag === "MultipleValuesDetected") return usage(`${name} is given twice.`)
  // Of the library's kinds, only a choice and an integer refuse anything.
  const choices = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(value.split("|"))
  return usage(`${name} takes ${value.includes("|") ? choices : "a whole number"}.`)
}

/** `command` is empty where there is none. */
export const parseOptions = <Values>(
  tokens: ReadonlyArray<Token>,
  set: { readonly [Key in keyof Values]: Options.Options<Values[Key]> },
  command: string,
): Work<Values> =>
  Effect.gen(function* () {
    const given = HashMap.fromIterable(yield* attempt(() => byOption(tokens, set, command)))
    const parse = (option: Options.Options<unknown>): Work<unknown, FileSystem.FileSystem> =>
      Options.parse(option, given, CliConfig.defaultConfig).pipe(
        Effect.mapError((error) => refusalOf(option, error)),
        // That is how our own readers refuse a value, since the library's errors have no room for a code or a hint.
        Effect.catchAllDefect((thrown) => (Diagnostic.is(thrown) ? thrown : Effect.die(thrown))),
      )
    return (yield* Effect.all(mapValues(set as OptionSet, parse))) as Values
  }).pipe(Effect.provide(environment))

export const parseArgument = (tokens: ReadonlyArray<Token>, { name, argument, example }: Command): Work<unknown> =>
  Effect.gen(function* () {
    const words = tokens.flatMap((token) => (token.kind === "positional" ? token.value : []))
    const hint = `For example: ${example}`
    const called = argument && usageOf(argument).replace(/\W/g, "")
    const [[stray], value] = yield* Args.validate(argument ?? Args.none, words, CliConfig.defaultConfig).pipe(
      Effect.mapError(() => usage(`${name} needs a ${called}.`, hint)),
    )
    if (stray === undefined) return value
    // After --secret or --input, a stray word may be a secret that lacks its "=".
    const which = tokens.some((token) => token.kind === "option" && /^(secret|input)$/.test(token.name))
      ? "one is left over; write a pair as NAME=VALUE, and quote a value with spaces"
      : `${quote(stray)} is left over`
    return yield* usage(`${name} takes ${called ? `one ${called}` : "no argument"}, and ${which}.`, hint)
  }).pipe(Effect.provide(environment))
