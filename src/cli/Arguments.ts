import { parseArgs } from "node:util"
import { usage } from "../core/domain/Diagnostic.js"
import { mapValues, own } from "../core/domain/Json.js"
import { nearest, suggest } from "../core/domain/Suggestion.js"
import { quote } from "../core/domain/Text.js"
import type { Command, Flags, Synopsis } from "./Command.js"

/*
 * Left to itself, @effect/cli takes unknown flags for arguments, lets -h and --version win anywhere, and echoes a value
 * that it refuses, secret and all. So it gets only command lines that are known to be right, in one spelling.
 */

export type Request =
  | { readonly kind: "help"; readonly command: Synopsis | undefined }
  | { readonly kind: "version" }
  | { readonly kind: "command"; readonly command: Command; readonly argv: ReadonlyArray<string> }

type Token = ReturnType<typeof parseArgs<{ tokens: true; strict: false }>>["tokens"][number]

const tokensOf = (args: ReadonlyArray<string>, flags: Flags): ReadonlyArray<Token> => {
  const options = mapValues(flags, ({ value }) => ({
    type: value === undefined ? ("boolean" as const) : ("string" as const),
  }))
  return parseArgs({ args: [...args], options, strict: false, tokens: true }).tokens
}

const spell = (
  token: Extract<Token, { kind: "option" }>,
  { name: command, flags }: Synopsis,
  seen: Set<string>,
): ReadonlyArray<string> => {
  const { name, rawName, value, inlineValue } = token
  const flag = rawName.startsWith("--") ? own(flags, name) : undefined
  if (!flag) {
    const match = nearest(name, Object.keys(flags))
    throw usage(
      `${command} has no option ${rawName}.`,
      match ? `Did you mean --${match}?` : `"browserflow ${command} --help" lists them.`,
    )
  }
  if (flag.value === undefined) {
    if (value !== undefined) throw usage(`${rawName} takes no value.`)
    return seen.has(name) ? [] : [rawName]
  }
  if (value === undefined || (!inlineValue && value.startsWith("--")))
    throw usage(`${rawName} needs a value: ${rawName} ${flag.value}.`)
  if (seen.has(name) && !flag.repeats) throw usage(`${rawName} is given twice.`)
  // In quotes, no value can be taken for a flag.
  return [rawName, JSON.stringify(value)]
}

/** How a report names a Journal in the database. Wherever a Journal's path will do, so does that. */
const STORED_JOURNAL = /^postgres:\/\/\S*\/runs\/(?=\w{26}$)/

export const parseCommandLine = (words: ReadonlyArray<string>, commands: ReadonlyArray<Command>): Request => {
  const args = words.map((word) => word.replace(STORED_JOURNAL, ""))
  const anyFlags: Flags = Object.assign({}, ...commands.map(({ flags }) => flags))
  const loose = tokensOf(args, anyFlags)
  // Anywhere else it would be repeated in a message, password and all.
  if (loose.some((token) => token.kind === "positional" && /^(postgres(ql)?|wss?):\/\//i.test(token.value)))
    throw usage("a database's URL goes after --store, and a browser's after --browser.")
  const [first, second] = loose.filter((token) => token.kind === "positional")
  const has = (...names: ReadonlyArray<string>): boolean =>
    loose.some((token) => token.kind === "option" && names.includes(token.rawName))
  if (!first) {
    const stray = loose.find(
      (token) => token.kind === "option" && !/^(--help|-h|--version|-v|--json)$/.test(token.rawName),
    )
    if (stray || (has("--json") && !has("--help", "-h", "--version", "-v")))
      throw usage("a command is missing.", '"browserflow --help" lists them.')
    return has("--version", "-v") ? { kind: "version" } : { kind: "help", command: undefined }
  }
  const named = (name: string | undefined): Command | undefined => commands.find((command) => command.name === name)
  if (first.value === "help") return { kind: "help", command: named(second?.value) }
  const command = named(first.value)
  if (!command)
    throw usage(
      `there is no command ${quote(first.value)}.`,
      suggest(
        first.value,
        commands.map(({ name }) => name),
      ),
    )
  if (has("--help", "-h")) return { kind: "help", command }

  const tokens = tokensOf(args.toSpliced(first.index, 1), command.flags)
  const seen = new Set<string>()
  const options = tokens.flatMap((token) => {
    if (token.kind !== "option") return []
    const spelled = spell(token, command, seen)
    seen.add(token.name)
    return spelled
  })
  const given = tokens.flatMap((token) => (token.kind === "positional" ? token.value : []))
  const { argument = "" } = command
  const most = argument.includes("…") ? given.length : argument ? 1 : 0
  const example = `For example: ${command.example}`
  if (given.length === 0 && /^\w/.test(argument)) throw usage(`${command.name} needs a ${argument}.`, example)
  if (given.length > most) {
    // After --secret or --input, a stray word may be a secret that lacks its "=".
    const stray =
      seen.has("secret") || seen.has("input")
        ? "one is left over; write a pair as NAME=VALUE, and quote a value with spaces"
        : `${quote(given[most])} is left over`
    throw usage(
      `${command.name} takes ${most ? `one ${argument.replace(/\W/g, "")}` : "no argument"}, and ${stray}.`,
      example,
    )
  }
  return { kind: "command", command, argv: [command.name, ...options, ...given.map((value) => JSON.stringify(value))] }
}

const PAIRS: Readonly<Record<string, string>> = { "--secret": "NAME=SOURCE", "--column": "INPUT=HEADER" }

/** `NAME=VALUE` pairs. The value is undefined where there is only a name. */
export const parsePairs = (
  flag: string,
  pairs: ReadonlyArray<string>,
): Readonly<Record<string, string | undefined>> => {
  const entries = pairs.map((pair): [string, string | undefined] => {
    const [, name, value] = /^([a-z_][\w-]*)(?:=(.*))?$/is.exec(pair) ?? []
    if (name === undefined)
      throw usage(`${flag} takes ${own(PAIRS, flag) ?? "NAME=VALUE"}, where the name has letters, digits, - and _.`)
    return [name, value]
  })
  const twice = entries.find(([name], index) => entries.findIndex(([other]) => other === name) !== index)
  if (twice) throw usage(`${flag} ${twice[0]} is given twice.`)
  return Object.fromEntries(entries)
}

export const parseCount = (flag: string, text: string): number => {
  if (!/^\d{1,9}$/.test(text)) throw usage(`${flag} takes a whole number, not ${quote(text)}.`)
  return Number(text)
}
