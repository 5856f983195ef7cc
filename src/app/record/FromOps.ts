import * as Effect from "effect/Effect"
import {
  checkInputsUsed,
  chromium,
  type Prepared,
  type Recording,
  recordPrepared,
  scripted,
} from "../../../packages-std/browser/authoring.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import type { JsonObject } from "../../core/domain/Json.js"
import { isRef, variableFor } from "../../core/domain/Secret.js"
import { warn } from "../../core/tool/Call.js"
import { Vault } from "../../host/secrets/Vault.js"
import { layerUnjournaled } from "../World.js"
import { type Author, warnOfWorld } from "./Authoring.js"
import { logInToRecord } from "./Login.js"

/** The ops in a file are done. */
export interface FromOps {
  readonly file: string
  /** Open no browser, and write them as given. */
  readonly offline: boolean
  /** Perform nothing from the first that is marked as a commit. */
  readonly dryRun: boolean
  /** A target that finds the wrong thing, or a Next that turns no page, shows at once in what was read. */
  readonly onRead: (output: JsonObject) => void
}

/** Why the ops cannot really be done, and what would make it possible. */
const obstacleTo = (
  { examples }: Prepared,
  offline: boolean,
): Effect.Effect<readonly [string, string] | undefined, never, Vault> =>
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
      const resolved = yield* Effect.either((yield* Vault).resolve(name))
      if (resolved._tag === "Left")
        return [
          resolved.left.message.replace(/\.$/, ""),
          `with ${variableFor(name)} set, or with --secret ${name}=SOURCE`,
        ] as const
    }
    return undefined
  })

/** Does the ops in Chromium where that is possible, and otherwise writes them as given. */
export const fromOps = (prepared: Prepared, { offline, onRead }: FromOps): Work<Recording, Author> =>
  Effect.gen(function* () {
    // Before any commit is done for nothing.
    yield* checkInputsUsed(prepared.head, prepared.ops)
    const obstacle = yield* obstacleTo(prepared, offline)
    if (obstacle) {
      const message = `no browser was opened, because ${obstacle[0]}. The ops will run on their targets as written.`
      yield* warn({
        code: "record.no_evidence",
        message,
        hint: `For evidence and locators that outlast a redesign, record again ${obstacle[1]}.`,
      })
    }
    yield* warnOfWorld
    if (!obstacle) yield* logInToRecord(prepared)

    return yield* recordPrepared(
      prepared,
      obstacle ? scripted : (plan) => Effect.tap(chromium(plan), ({ output = {} }) => onRead(output)),
    ).pipe(Effect.provide(layerUnjournaled))
  })
