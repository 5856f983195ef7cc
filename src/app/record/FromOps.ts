import * as Effect from "effect/Effect"
import {
  checkInputsUsed,
  type Pass,
  type Prepared,
  type Recording,
  recordPrepared,
  scripted,
  takeOf,
} from "../../../packages-std/browser/authoring.js"
import { type Work, withHint } from "../../core/domain/Diagnostic.js"
import type { JsonObject } from "../../core/domain/Json.js"
import { isRef, variableFor } from "../../core/domain/Secret.js"
import { plural } from "../../core/domain/Text.js"
import { warn } from "../../core/tool/Call.js"
import { Vault } from "../../host/secrets/Vault.js"
import type { TableFile } from "../rows/Rows.js"
import type { World } from "../World.js"
import { type Author, warnOfWorld } from "./Authoring.js"
import { examplesIn } from "./Examples.js"
import { openDraft } from "./OpenDraft.js"

/** The ops in a file are done. */
export interface FromOps {
  readonly file: string
  /** Open no browser, and write them as given. */
  readonly offline: boolean
  /** Perform nothing from the first that is marked as a commit. */
  readonly dryRun: boolean
  /** The ops are done for each of its rows. */
  readonly rows?: Omit<TableFile, "path" | "names"> | undefined
  /** A target that finds the wrong thing, or a Next that turns no page, shows at once in what was read. */
  readonly onRead: (output: JsonObject) => void
}

/** Why the ops cannot really be done, and what would make it possible. */
const obstacleTo = (
  examples: Prepared["examples"],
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

const doneBefore = (file: string, index: number): string =>
  `That was example ${index + 1} of ${file}.${index > 0 ? ` The ${plural(index, "example")} before it really ran.` : ""}`

/** In a browser context of its own. */
const passOf = (prepared: Prepared, { onRead }: FromOps): Work<Pass, World> =>
  Effect.gen(function* () {
    const draft = yield* openDraft(prepared)
    yield* draft.do(prepared.ops, { dryRun: prepared.dryRun })
    const pass = yield* draft.pass
    onRead(pass.values.output)
    return pass
  }).pipe(Effect.scoped)

/** Does the ops in Chromium where that is possible, and otherwise writes them as given. */
export const fromOps = (prepared: Prepared, way: FromOps): Work<Recording, Author> =>
  Effect.gen(function* () {
    // Before any commit is done for nothing.
    yield* checkInputsUsed(prepared.head, prepared.ops)
    const examples = way.rows ? yield* examplesIn(way.rows, prepared) : [prepared.examples]
    const obstacle = yield* obstacleTo(examples[0] ?? {}, way.offline)
    if (obstacle) {
      const message = `no browser was opened, because ${obstacle[0]}. The ops will run on their targets as written.`
      yield* warn({
        code: "record.no_evidence",
        message,
        hint: `For evidence and locators that outlast a redesign, record again ${obstacle[1]}.`,
      })
    }
    yield* warnOfWorld
    if (obstacle) return yield* recordPrepared(prepared, scripted)

    const passes = Effect.forEach(examples, (own, index) =>
      Effect.mapError(passOf({ ...prepared, examples: own }, way), (failure) =>
        way.rows
          ? withHint(failure, [failure.hint, doneBefore(way.rows.file, index)].filter(Boolean).join("\n"))
          : failure,
      ),
    )
    return yield* recordPrepared(prepared, ({ ops }) => Effect.flatMap(passes, (all) => takeOf(ops, all)))
  })
