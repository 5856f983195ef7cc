import * as Effect from "effect/Effect"
import { logIn, type RecordedLogin, type Values } from "../../../packages-std/browser/authoring.js"
import { idOfHandMade, LOGINS } from "../../browser/logins/Safe.js"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { Store } from "../../core/journal/Store.js"
import { findRecording, readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { Workspace } from "../../host/workspace/Workspace.js"
import type { Home } from "../Home.js"
import { layerUnjournaled, type World } from "../World.js"

/** What `--login` names: a Recording, with a version or without, or else a login that was made by hand. */
export const findLogin = (written: string, forName: string): Work<RecordedLogin, Home> =>
  Effect.gen(function* () {
    const { folder: workspace } = yield* Workspace
    const name = written.replace(/^browser:|@.*/g, "")
    const refuse = (message: string, hint?: string): Diagnostic =>
      new Diagnostic({ code: "record.invalid", message, hint })
    if ((yield* attempt(() => versionsOf(readIndex(workspace), name))).length === 0) {
      if (yield* LOGINS.read(yield* Store, idOfHandMade(name))) return { name }
      const hint = `Record it first, or make it with: browserflow login ${name} --url URL`
      return yield* refuse(`there is no Recording and no kept login "${name}".`, hint)
    }
    const { recording, version } = yield* attempt(() => findRecording(workspace, written))
    if (name === forName || recording.login)
      return yield* refuse(`"${name}" cannot be a login, since it would start logged in itself.`)
    return { name, version, recording }
  })

/** Logs in for work that uses the browser outside any Run. */
export const logInTo = (login: RecordedLogin | undefined, input: Values["input"]): Work<void, World> =>
  login ? Effect.provide(logIn(login, input), layerUnjournaled) : Effect.void
