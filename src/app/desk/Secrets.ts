import * as Effect from "effect/Effect"
import { attempt, Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import type { Compiled } from "../../core/flow/Compile.js"
import { secretsOf } from "../../core/flow/FlowSpec.js"
import { Desk } from "./Desk.js"
import type { Keyring } from "./Keyring.js"
import type { SecretView, UsedSecret } from "./Views.js"

/** Those that a task needs, and those that this process has. */
export const listSecrets: Work<ReadonlyArray<UsedSecret>, Desk> = Effect.gen(function* () {
  const { offers: current, watches, keyring } = yield* Desk
  const tasks = (yield* current).offers.map(({ name, compiled }) => ({ name, secrets: secretsOf(compiled.spec) }))
  const uses = [...tasks, ...(yield* watches.list)]
  const names = new Set([...uses.flatMap(({ secrets }) => secrets), ...keyring.names])
  return [...names].sort().map((secret) => ({
    ...keyring.viewOf(secret),
    usedBy: uses.flatMap(({ name, secrets }) => (secrets.includes(secret) ? name : [])),
  }))
})

export const enterSecret = (name: string, secret: Parameters<Keyring["enter"]>[1]): Work<SecretView, Desk> =>
  Effect.flatMap(Desk, ({ keyring }) =>
    attempt(() => {
      // It may be the secret, in the wrong place.
      if (!/^[a-z_][\w-]{0,99}$/i.test(name))
        throw usage("a secret's name has letters, digits, - and _, and starts with a letter.")
      keyring.enter(name, secret)
      return keyring.viewOf(name)
    }),
  )

/** One from the command line or a variable stays. */
export const forgetSecret = (name: string): Work<SecretView, Desk> =>
  Effect.map(Desk, ({ keyring }) => {
    keyring.forget(name)
    return keyring.viewOf(name)
  })

/** Refuses at once what would fail for want of a secret. */
export const checkSecrets = ({ spec }: Compiled): Work<void, Desk> =>
  Effect.flatMap(Desk, ({ keyring }) => {
    const [name] = keyring.lacking(secretsOf(spec))
    if (name === undefined) return Effect.void
    return new Diagnostic({
      code: "secret.missing",
      message: `${spec.name} needs the secret "${name}".`,
      hint: `Enter it under Secrets, or start browserflow ui with ${keyring.viewOf(name).variable} set.`,
    })
  })
