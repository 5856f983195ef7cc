import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Heading, inputOf } from "../../../packages-std/browser/authoring.js"
import { Draft, type Setting } from "../../authoring/draft/Draft.js"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import { World } from "../World.js"
import { logInTo } from "./Login.js"

export type Opening = Pick<Heading, "examples" | "page"> & { readonly head?: Heading["head"] }

/** A Draft with no ops yet, in the World's browser, and logged in as its Recording will be. */
export const openDraft = (
  { head, examples, page }: Opening,
  more: Pick<Setting, "requests" | "equip"> = {},
): Work<Draft, World | Scope.Scope> =>
  Effect.gen(function* () {
    const world = yield* World
    const input = yield* attempt(() => inputOf(examples))
    const logIn = Effect.provideService(logInTo(head?.login, input), World, world)
    return yield* Draft.open({ browser: world.servicesFor().browser, input, page, logIn, ...more })
  })
