import { Diagnostic } from "browserflow"
import { attempt, quote, showTarget, TargetSchema } from "browserflow/pack"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Block, define, Name, onlyOnInnerOps } from "../Definition.js"
import { substitute } from "../Substitution.js"

const Case = Schema.Struct({ name: Schema.NonEmptyString, shows: TargetSchema, do: Block })
type Case = typeof Case.Type

const undecided = (cases: ReadonlyArray<Omit<Case, "do">>, showing: ReadonlyArray<number>, url: string): Diagnostic => {
  const listed = (some: typeof cases): string =>
    some.map(({ name, shows }) => `\n  ${quote(name)}: ${showTarget(shows)}`).join("")
  return showing.length === 0
    ? new Diagnostic({
        code: "tool.browser.case_missing",
        message: `none of the cases shows on ${url}:${listed(cases)}`,
        hint: "Add a case for what the page shows, or mend the one that is meant.",
      })
    : new Diagnostic({
        code: "tool.browser.case_ambiguous",
        message: `several cases show on ${url}, so none was taken:${listed(cases.filter((_, index) => showing.includes(index)))}`,
        hint: "Narrow their shows, so that only one can match.",
      })
}

export const branch = define("branch", {
  fields: { as: Schema.optional(Name), cases: Schema.Array(Case).pipe(Schema.minItems(1), Schema.maxItems(50)) },
  traits: () => ({ commits: "declared" }),
  words: ({ cases }) => cases.map(({ name }) => name).join(" or "),
  faults: (operation) => [
    ...onlyOnInnerOps(operation),
    ...operation.cases.flatMap(({ name }, index, all) =>
      all.findIndex((other) => other.name === name) < index
        ? { path: ["cases", index, "name"], message: `two cases are named ${quote(name)}.` }
        : [],
    ),
  ],
  gives: () => Schema.String,
  perform: (operation, { browser, values, enter }) => {
    const { timeout } = operation
    const cases = operation.cases.map(({ name, shows }) => ({ name, shows: substitute(shows, values) }))
    return Effect.gen(function* () {
      const targets = cases.map(({ shows }) => shows)
      const { showing = [], url } = yield* browser.act({ op: "choose", targets, timeout })
      const [index = 0] = showing
      if (showing.length !== 1) return yield* undecided(cases, showing, url)
      yield* enter(index)
      const expect = yield* attempt(() => substitute(operation.expect, values))
      if (expect) yield* browser.act({ op: "waitFor", target: expect, expect, timeout })
      return { value: cases[index]?.name }
    })
  },
})
