import { COMMON_FLAGS, type Flags, type Synopsis } from "./Command.js"
import { table } from "./Terminal.js"

const MOST_FLAGS_SHOWN = 16

const indent = (rows: ReadonlyArray<ReadonlyArray<string>>): string => table(rows).replace(/^/gm, "  ")

const showFlags = (flags: ReadonlyArray<readonly [string, Flags[string]]>): string =>
  indent(
    flags.map(([flag, { value, repeats, help }]) => [
      `--${flag} ${value ?? ""}`,
      `${help}${repeats ? "; repeats" : ""}`,
    ]),
  )

export const overview = (commands: ReadonlyArray<Synopsis>): string =>
  `browserflow records a browser task once, and runs it the same way ever after.

Usage: browserflow COMMAND [OPTIONS]

${indent(commands.map(({ name, argument, summary }) => [`${name} ${argument ?? ""}`, summary]))}

Start with "browserflow demo". "browserflow COMMAND --help" has the options and an example.`

export const helpFor = ({ name, argument, summary, flags, example }: Synopsis): string => {
  const own = Object.entries(flags).filter(([flag]) => !Object.hasOwn(COMMON_FLAGS, flag))
  // The common ones give up their explanations first, where a screen would not hold all.
  const options =
    own.length + Object.keys(COMMON_FLAGS).length <= MOST_FLAGS_SHOWN
      ? showFlags(Object.entries(flags))
      : `${showFlags(own)}\n  ${Object.entries<Flags[string]>(COMMON_FLAGS)
          .map(([flag, { value }]) => `--${flag} ${value ?? ""}`.trim())
          .join(", ")}`
  return `${summary}.

Usage: browserflow ${name}${argument ? ` ${argument}` : ""} [OPTIONS]

${options}

Example:
  ${example}`
}
