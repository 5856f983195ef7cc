import { Browser } from "browserflow"
import { attempt } from "browserflow/pack"
import * as Effect from "effect/Effect"
import { plainTexts } from "./Inputs.js"
import { observing, passOf } from "./Observer.js"
import { inputOf, type RecordDriver } from "./RecordDriver.js"
import { type Done, takeOf } from "./Take.js"
import { Walker } from "./Walker.js"

/** Really does the ops, once, with each input's example, and gathers the evidence for each element. */
export const chromium: RecordDriver<Browser> = ({ ops, examples, page, dryRun }) =>
  Effect.gen(function* () {
    const browser = yield* Browser
    const input = yield* attempt(() => inputOf(examples, "Give it one, or use the scripted driver."))
    const done: Array<Done> = []
    const walker = new Walker(browser, input, observing(browser, done, dryRun))
    yield* browser.act({ op: "configure", page, observe: true, known: { inputs: plainTexts(input) } })
    yield* walker.walk(ops)
    const take = yield* takeOf(ops, [yield* passOf(browser, ops, done, walker.values)])
    return { ...take, output: walker.values.output }
  })
