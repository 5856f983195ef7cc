import { createRequire } from "node:module"
import actions from "./helpers/actions.mjs" with { type: "text" }
import commits from "./helpers/commits.mjs" with { type: "text" }
import expressions from "./helpers/expressions.mjs" with { type: "text" }
import locators from "./helpers/locators.mjs" with { type: "text" }
import loops from "./helpers/loops.mjs" with { type: "text" }
import main from "./helpers/main.mjs" with { type: "text" }
import reads from "./helpers/reads.mjs" with { type: "text" }
import waits from "./helpers/waits.mjs" with { type: "text" }

/* What a script may have below its task, and which of it a task needs. */

/** Each declaration in `helpers/`, with its comment, by its name. */
const HELPERS: ReadonlyMap<string, string> = new Map(
  [main, loops, expressions, commits, reads, actions, locators, waits]
    .flatMap((file) =>
      file
        .replace(/^export /gm, "")
        .trim()
        .split(/\n\n(?=\S)/),
    )
    .map((source) => [/^(?:async function|function|const) (\w+)/m.exec(source)?.[1] ?? "", source]),
)

/** Comments, strings in double quotes, properties and keys name nothing. */
const namesIn = (source: string): ReadonlyArray<string> =>
  source.replace(/^ *(\/\/|\/?\*).*|"[\w ]*"/gm, "").match(/(?<![\w.])\w+\b(?!:)|(?<=\.\.\.)\w+/g) ?? []

export interface Library {
  readonly helpers: ReadonlyArray<string>
  /** The functions that the build has made of `bundled/`. */
  readonly bundled: ReadonlyArray<string>
}

/** What some code calls, directly or through a helper. */
export const libraryFor = (code: string): Library => {
  const bundled: Readonly<Record<string, string>> = createRequire(import.meta.url)("#bundled")
  const needed = new Set(namesIn(code))
  // A set's loop also visits what is added meanwhile.
  for (const name of needed) for (const inner of namesIn(HELPERS.get(name) ?? "")) needed.add(inner)
  const pick = (all: Iterable<readonly [string, string]>): ReadonlyArray<string> =>
    [...all].flatMap(([name, source]) => (needed.has(name) ? source : []))
  return { helpers: pick(HELPERS), bundled: pick(Object.entries(bundled)) }
}
