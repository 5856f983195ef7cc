import * as Effect from "effect/Effect"
import { logIn, type Prepared, type RecordedLogin, type Values } from "../../../packages-std/browser/authoring.js"
import type { LiveWorld } from "../../app/World.js"
import { idOfHandMade, LOGINS } from "../../browser/logins/Safe.js"
import { contextOf } from "../../core/capability/Capability.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import { attempt, Diagnostic } from "../../core/domain/Diagnostic.js"
import { mapValues } from "../../core/domain/Json.js"
import { findRecording, readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import type { Context } from "../Context.js"

/** What `--login` names: a Recording, with a version or without, or else a login that was made by hand. */
export const findLogin = ({ workspace, store }: Context, written: string, forName: string): Work<RecordedLogin> =>
  Effect.gen(function* () {
    const name = written.replace(/^browser:|@.*/g, "")
    const refuse = (code: string, message: string, hint?: string): Diagnostic => new Diagnostic({ code, message, hint })
    if ((yield* attempt(() => versionsOf(readIndex(workspace), name))).length === 0) {
      if (yield* LOGINS.read(store, idOfHandMade(name))) return { name }
      const hint = `Record it first, or make it with: browserflow login ${name} --url URL`
      return yield* refuse("record.invalid", `there is no Recording and no kept login "${name}".`, hint)
    }
    const { recording, version } = yield* attempt(() => findRecording(workspace, written))
    if (name === forName || recording.login)
      return yield* refuse("record.invalid", `"${name}" cannot be a login, since it would start logged in itself.`)
    return { name, version, recording }
  })

/** Logs in for a command that uses the browser outside any Run. */
export const logInTo = (world: LiveWorld, login: RecordedLogin | undefined, input: Values["input"]): Work<void> =>
  login ? Effect.provide(logIn(login, input), contextOf(world.servicesFor())) : Effect.void

export const logInToRecord = (world: LiveWorld, { head: { login }, examples }: Prepared): Work<void> => {
  const names = login && "recording" in login ? Object.keys(login.recording.inputs) : []
  const lacking = names.find((name) => examples[name] === undefined)
  if (lacking === undefined)
    return logInTo(
      world,
      login,
      mapValues(examples, (example) => example ?? ""),
    )
  const hint = `Give it with --input ${lacking}=VALUE.`
  return Effect.fail(
    new Diagnostic({ code: "input.missing", message: `the login needs the input "${lacking}".`, hint }),
  )
}
