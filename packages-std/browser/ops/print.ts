import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { define, Name } from "../Definition.js"
import { SavedFile } from "../SavedFile.js"
import { substitute } from "../Substitution.js"

const PAGE = { css: "body", nth: 0, hidden: true }

export const print = define("print", {
  fields: { as: Name, to: Schema.optional(Schema.String) },
  traits: () => ({ commits: "declared", onlyLooks: true }),
  words: ({ as }) => as,
  gives: () => SavedFile,
  perform: ({ as, to, timeout, expect }, { act, browser, values }) =>
    Effect.gen(function* () {
      if (expect) yield* browser.act({ op: "waitFor", target: substitute(expect, values), timeout })
      // All of the page is read, so it needs a value's proof: the right page, with all that filled it while recording.
      yield* browser.read({ op: "value", target: PAGE, attribute: "lang", timeout })
      return yield* act({ op: "print", name: as, to: substitute(to, values), expect: undefined })
    }),
})
