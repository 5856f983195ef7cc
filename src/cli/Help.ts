import * as Args from "@effect/cli/Args"
import * as Descriptor from "@effect/cli/CommandDescriptor"
import type { HelpDoc } from "@effect/cli/HelpDoc"
import type { Span } from "@effect/cli/HelpDoc/Span"
import * as Options from "@effect/cli/Options"
import * as Usage from "@effect/cli/Usage"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Command } from "./Command.js"
import { COMMON } from "./Options.js"
import { table } from "./Terminal.js"

/* The library's own layout gives an option seven lines, so its help is set here with one for each. */

const MOST_LINES = 16

const textOf = (span: Span): string =>
  span._tag === "Sequence"
    ? textOf(span.left) + textOf(span.right)
    : typeof span.value === "string"
      ? span.value
      : textOf(span.value)

const paragraphsOf = (doc: HelpDoc): ReadonlyArray<string> => {
  if (doc._tag === "Sequence") return [...paragraphsOf(doc.left), ...paragraphsOf(doc.right)]
  if (doc._tag === "DescriptionList")
    return doc.definitions.flatMap(([term, body]) => [textOf(term), ...paragraphsOf(body)])
  return doc._tag === "Paragraph" ? [textOf(doc.value)] : []
}

/** What to type, and its description. Between the two the library has a sentence about the type. */
const lineOf = (doc: HelpDoc): readonly [string, string] => {
  const [term = "", , description = ""] = paragraphsOf(doc)
  return [term.replace(/[<>]/g, "").replaceAll(" | ", "|"), description]
}

/** Such as `--out FILE`. */
export const spellingOf = (option: Options.Options<unknown>): string =>
  lineOf(Options.getHelp(option))[0].replace("...", "")

/** Such as `RUN`, `[RUN]` or `[FLOW...]`. */
export const usageOf = (argument: Args.Args<unknown> = Args.none): string =>
  paragraphsOf(Usage.getHelp(Args.getUsage(argument)))
    .join("")
    .replace(/[<>]/g, "")

const indent = (rows: ReadonlyArray<ReadonlyArray<string>>): string => table(rows).replace(/^/gm, "  ")

export const overview = (commands: ReadonlyArray<Command>): string =>
  `browserflow records a browser task once, and runs it the same way ever after.

Usage: browserflow COMMAND [OPTIONS]
       browserflow --version | --completions bash|fish|zsh

${indent(commands.map(({ name, argument, summary }) => [`${name} ${usageOf(argument)}`, summary]))}

Start with "browserflow demo". "browserflow COMMAND --help" has the options and an example.`

export const helpFor = ({ name, argument, summary, options, example }: Command): string => {
  const own = [...(argument ? [Args.getHelp(argument)] : []), ...Object.values(options).map(Options.getHelp)].map(
    lineOf,
  )
  const common = Object.values<Options.Options<unknown>>(COMMON).map(Options.getHelp).map(lineOf)
  // Where a screen would not hold all, the common ones give up their descriptions, and then the last of its own.
  const [described, bare] = Arr.splitAt(own, MOST_LINES - 1)
  const lines =
    own.length + common.length <= MOST_LINES
      ? indent([...own, ...common])
      : `${indent(described)}\n  ${[...bare, ...common].map(([term]) => term).join(", ")}`
  return `${summary}.

Usage: ${["browserflow", name, usageOf(argument), "[OPTIONS]"].filter(Boolean).join(" ")}

${lines}

Example:
  ${example}`
}

const GENERATORS = {
  bash: Descriptor.getBashCompletions,
  fish: Descriptor.getFishCompletions,
  zsh: Descriptor.getZshCompletions,
}

export const completions = (
  shell: keyof typeof GENERATORS,
  commands: ReadonlyArray<Command>,
): Effect.Effect<string> => {
  const described = commands.map(({ name, summary, options, argument = Args.none }) => {
    const command = Descriptor.make(name, Options.all({ ...options, ...COMMON }), argument)
    return [name, Descriptor.withDescription(command, summary)] as const
  })
  if (!Arr.isNonEmptyArray(described)) return Effect.succeed("")
  const root = Descriptor.withSubcommands(Descriptor.make("browserflow"), described)
  return Effect.map(GENERATORS[shell](root, "browserflow"), (lines) =>
    lines
      // The library offers options of its own that no command takes, and gives bash a choice as one word.
      .map((line) =>
        line.replace(/ --(completions|log-level|version|wizard)\b/g, "").replace(/(?<=compgen -W "[\w,-]*),/g, " "),
      )
      .filter((line) => !/(-l |'--)(completions|log-level|version|wizard)\b/.test(line))
      .join("\n"),
  )
}
