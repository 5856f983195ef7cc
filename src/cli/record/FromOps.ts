import * as Effect from "effect/Effect"
import {
  checkInputsUsed,
  chromium,
  type Prepared,
  type Recording,
  recordPrepared,
  scripted,
  type Take,
} from "../../../packages-std/browser/authoring.js"
import type { LiveWorld } from "../../app/World.js"
import { Browser } from "../../core/capability/Browser.js"
import type { Diagnostic } from "../../core/domain/Diagnostic.js"
import { isList } from "../../core/domain/Json.js"
import { isRef, variableFor } from "../../core/domain/Secret.js"
import { plural, quote } from "../../core/domain/Text.js"
import { warn } from "../../core/tool/Call.js"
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
