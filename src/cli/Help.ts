import type { Synopsis } from "./Command.js"
import { table } from "./Terminal.js"

const indent = (rows: ReadonlyArray<ReadonlyArray<string>>): string => table(rows).replace(/^/gm, "  ")

export const overview = (commands: ReadonlyArray<Synopsis>): string =>
  `browserflow records a browser task once, and runs it the same way ever after.

Usage: browserflow COMMAND [OPTIONS]

${indent(commands.map(({ name, argument, summary }) => [`${name} ${argument ?? ""}`, summary]))}

Start with "browserflow demo". "browserflow COMMAND --help" has the options and an example.`

export const helpFor = ({ name, argument, summary, flags, example }: Synopsis): string =>
  `${summary}.

Usage: browserflow ${name}${argument ? ` ${argument}` : ""} [OPTIONS]

${indent(Object.entries(flags).map(([flag, { value, repeats, help }]) => [`--${flag} ${value ?? ""}`, `${help}${repeats ? "; repeats" : ""}`]))}

Example:
  ${example}`
