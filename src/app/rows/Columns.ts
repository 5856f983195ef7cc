import { type JsonObject, own } from "../../core/domain/Json.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { quote } from "../../core/domain/Text.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { secretAsInput } from "../../core/flow/Inputs.js"
import { type Naming, namingOf, nearMiss } from "./Header.js"
import { isFilled, problem, showPair } from "./Sheet.js"
import type { Body } from "./Table.js"

const UNUSED = "rows.column_unused"
const MOST_LISTED = 5

const refuseSecrets = (body: Body, { spec }: Compiled): void => {
  for (const [name, { secret }] of Object.entries(spec.inputs ?? {})) {
    const { inputsOf } = namingOf([name])
    const header = body.columns.get(name) ?? body.others.find((other) => inputsOf(other).length > 0)
    if (!secret || header === undefined) continue
    const { hint, code } = secretAsInput(name)
    const message = `the input "${name}" is a secret, so it cannot come from rows. Remove the column.`
    throw problem({ ...body, header }, message, hint, code)
  }
}

/** The columns that hold something and are not read, in the rows that give an input no value. */
const unreadBeside = ({ rows }: Body, name: string): ReadonlyArray<string> => [
  ...new Set(rows.flatMap(({ cells, unread }) => (isFilled(cells.get(name)) ? [] : unread))),
]

/** An input that does without a value of the row's, while a column that may have been meant for it goes unread. */
const refuseUnread = (body: Body, names: ReadonlyArray<string>, { spec, tools }: Compiled): void => {
  const defaultOf = (name: string): string | undefined => {
    const value = own(spec.inputs, name)?.default
    return value === undefined ? undefined : showPair("--input", name, value)
  }
  for (const name of names) {
    const header = nearMiss(name, unreadBeside(body, name))
    if (header === undefined) continue
    const keep = defaultOf(name)
    const message = `it is not read, and may be meant for the input "${name}", which would ${keep ? "take its default" : "be left out"}.`
    const hint = `To read it: ${showPair("--column", name, header)}\nIf it is something else: ${keep ?? `--input ${name}=VALUE, or remove it`}`
    throw problem({ ...body, header }, message, hint, UNUSED)
  }
  // A column may be called anything in any language, and a commit cannot be taken back.
  const lacking = names.filter((name) => !body.columns.has(name) && defaultOf(name) !== undefined)
  const [first] = lacking
  const unread = first === undefined ? [] : unreadBeside(body, first)
  if (first === undefined || unread.length === 0 || [...tools.values()].every(({ readsOnly }) => readsOnly)) return
  const list = (texts: ReadonlyArray<string>): string =>
    [...texts.slice(0, MOST_LISTED).map((text) => quote(text)), ...(texts.length > MOST_LISTED ? ["…"] : [])].join(", ")
  throw problem(
    body,
    `${spec.name} can commit, and would do so with the default of ${list(lacking)}, while no input is read from ${list(unread)}.`,
    `To read a column: --column ${lacking.length > 1 ? "INPUT" : first}=HEADER\nTo keep the default: ${lacking.map(defaultOf).join(" ")}`,
    UNUSED,
  )
}

/** Refuses a secret's column, the lack of a needed one, and one that may have been meant to be read. */
export const checkColumns = (body: Body, { names, chosen }: Naming, compiled: Compiled, given: JsonObject): void => {
  const { spec } = compiled
  refuseSecrets(body, compiled)
  for (const [name, header] of Object.entries(chosen)) {
    if (body.columns.has(name)) continue
    const hint = suggest(header, [...body.others, ...body.columns.values()])
    throw problem(body, `it has no column ${quote(header)}, which "${name}" is to be read from.`, hint)
  }
  const open = names.filter(
    (name) => !own(spec.inputs, name)?.secret && own(given, name) === undefined && own(chosen, name) === undefined,
  )
  const isNeeded = (name: string): boolean =>
    own(spec.inputs, name) !== undefined && own(spec.inputs, name)?.default === undefined
  const missing = open.find((name) => isNeeded(name) && !body.columns.has(name))
  if (missing !== undefined) {
    const near = nearMiss(missing, body.others)
    const hint =
      near === undefined
        ? `Give --column ${missing}=HEADER, or --input ${missing}=VALUE.`
        : `If ${quote(near)} is meant: ${showPair("--column", missing, near)}`
    throw problem(body, `no column is named "${missing}", which ${spec.name} needs.`, hint, "input.missing")
  }
  const optional = open.filter((name) => !isNeeded(name))
  refuseUnread(body, optional, compiled)
}
