import * as Effect from "effect/Effect"
import { chromium } from "../../../packages-std/browser/ChromiumDriver.js"
import { checkInputsUsed, type Prepared, recordPrepared } from "../../../packages-std/browser/Record.js"
import { scripted, type Take } from "../../../packages-std/browser/RecordDriver.js"
import type { Recording } from "../../../packages-std/browser/Recording.js"
import { Browser } from "../../capability/Browser.js"
import type { Diagnostic } from "../../domain/Diagnostic.js"
import { isList } from "../../domain/Json.js"
import { isRef, variableFor } from "../../domain/Secret.js"
import { plural, quote } from "../../domain/Text.js"
import type { LiveWorld } from "../../live/World.js"
import { warn } from "../../tool/Call.js"
import { say } from "../Terminal.js"
import { logInToRecord } from "./Login.js"

/** Why the ops cannot really be done, and what would make it possible. */
const obstacleTo = (
  { examples }: Prepared,
  offline: boolean,
  { vault }: LiveWorld,
): Effect.Effect<readonly [string, string] | undefined> =>
  Effect.gen(function* () {
    if (offline) return ["--offline was given", "without --offline"] as const
    const names = Object.keys(examples)
    const lacking = names.filter((name) => examples[name] === undefined)
    if (lacking.length > 0)
      return [
        `the input "${lacking[0]}" has no example`,
        `with ${lacking.map((name) => `--input ${name}=EXAMPLE`).join(" ")}`,
      ] as const
    for (const name of names.filter((each) => isRef(examples[each]))) {
      const resolved = yield* Effect.either(vault.resolve(name))
      if (resolved._tag === "Left")
        return [
          resolved.left.message.replace(/\.$/, ""),
          `with ${variableFor(name)} set, or with --secret ${name}=SOURCE`,
        ] as const
    }
    return undefined
  })

/** A target that finds the wrong thing, or a Next that turns no page, shows at once in what was read. */
const showOutput = ({ output = {} }: Take): void => {
  for (const [name, value] of Object.entries(output)) {
    const isRows = isList(value) && value.length > 0
    say(
      `Read ${name}: ${isRows ? `${plural(value.length, "row")}, the first ${quote(value[0], 160)}` : quote(value, 160)}`,
    )
  }
}

/** Does the ops in Chromium where that is possible, and otherwise writes them as given. */
export const fromOps = (prepared: Prepared, world: LiveWorld, offline: boolean): Effect.Effect<Recording, Diagnostic> =>
  Effect.gen(function* () {
    // Before any commit is done for nothing.
    yield* checkInputsUsed(prepared.head, prepared.ops)
    const obstacle = yield* obstacleTo(prepared, offline, world)
    if (obstacle) {
      const message = `no browser was opened, because ${obstacle[0]}. The ops will run on their targets as written.`
      yield* warn({
        code: "record.no_evidence",
        message,
        hint: `For evidence and locators that outlast a redesign, record again ${obstacle[1]}.`,
      })
    }
    yield* Effect.forEach(world.takeWarnings(), warn)
    if (!obstacle) yield* logInToRecord(world, prepared)

    return yield* recordPrepared(prepared, obstacle ? scripted : (plan) => Effect.tap(chromium(plan), showOutput)).pipe(
      Effect.provideService(Browser, world.servicesFor().browser),
    )
  })
