import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import type { Cookie } from "playwright-core"
import type { ActionOf, Login } from "../../core/capability/Browser.js"
import type { Code } from "../../core/domain/Codes.js"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { mapValues } from "../../core/domain/Json.js"
import { isRef } from "../../core/domain/Secret.js"
import { duration } from "../../core/domain/Text.js"
import { keyOf } from "../../core/journal/State.js"
import { Store } from "../../core/journal/Store.js"
import type { Vault } from "../../host/secrets/Vault.js"
import { noteWait } from "../../host/Waiting.js"
import { type Account, logInAgain, newAccount, noteRefusal, type Pass, passFor, standingRefusal } from "./Account.js"
import type { LoginState } from "./LoginState.js"
import { renewed } from "./Renewal.js"
import { idOfHandMade, LOGIN_KEY, LOGINS, Safe } from "./Safe.js"
import { type CodeRequest, oneTimeCode } from "./Totp.js"

/** The logins of a process. It logs in once for each set of credentials, and keeps the result in memory. */
export interface Logins {
  /** Gives the login. Where there is none, it gives undefined, and others wait until the caller keeps one or its scope ends. */
  readonly use: (login: Login, vault: Vault, step: Scope.Scope) => Work<Pass | undefined>
  readonly keep: (login: Login, vault: Vault, state: LoginState) => Work<void>
  readonly refuse: (refusal: ActionOf<"refuseLogin">, vault: Vault) => Work<void>
  readonly keepHandMade: (name: string, vault: Vault, state: LoginState) => Work<void>
  readonly oneTimeCode: (request: CodeRequest) => Work<string>
}

export const Logins = Context.GenericTag<Logins>("browserflow/Logins")

export interface Options {
  /** Recording and repairing cannot start again, as a step can, so they trust no recorded login that was kept. */
  readonly isAuthoring?: boolean | undefined
  /** Is told why nothing will happen for a while. */
  readonly notify?: ((message: string) => void) | undefined
}

export const make = ({ isAuthoring, notify }: Options): Effect.Effect<Logins, never, Store> =>
  Effect.gen(function* () {
    const store = yield* Store
    const accounts = new Map<string, Account>()
    const safes = new Map<string, Safe>()

    const accountOf = ({ name, digest, credentials = {} }: Login, vault: Vault): Work<Account> =>
      Effect.map(vault.open(credentials), (reveal) => {
        const fingerprint = keyOf([
          name,
          digest,
          mapValues(credentials, (value) => (isRef(value) ? reveal([value]) : value)),
        ])
        const account = accounts.get(fingerprint) ?? newAccount(fingerprint)
        accounts.set(fingerprint, account)
        return account
      })

    const safeOf = (vault: Vault): Work<Safe> =>
      Effect.gen(function* () {
        const key = yield* vault.ownSecret(LOGIN_KEY)
        const safe = safes.get(key) ?? (yield* Safe.open(store, key))
        safes.set(key, safe)
        return safe
      })

    const use = (login: Login, vault: Vault, step: Scope.Scope): Work<Pass | undefined> =>
      Effect.gen(function* () {
        const account = yield* accountOf(login, vault)
        const scope = yield* Scope.fork(step, ExecutionStrategy.sequential)
        const look = Effect.gen(function* () {
          if (Option.isNone(yield* account.inTurn.withPermitsIfAvailable(1)(Effect.void)))
            yield* noteWait(`the login "${login.name}", which another step is busy with`)
          yield* Effect.acquireRelease(Effect.interruptible(account.inTurn.take(1)), () => account.inTurn.release(1))
          if (login.digest === undefined) yield* loadHandMade(login, account, vault)
          else if (account.state && vault.has(LOGIN_KEY)) yield* dropIfReplaced(account, vault)
          const refusal = !account.state && standingRefusal(account)
          if (refusal) return yield* refusal
          const save = account.state || !vault.has(LOGIN_KEY) ? undefined : yield* load(account, vault)
          if (account.state) return passFor(login, account, account.state)
          account.turn = { scope, save: save ?? (() => Effect.void) }
          return undefined
        })
        const pass = yield* Effect.tapError(Scope.extend(look, scope), () => Scope.close(scope, Exit.void))
        if (pass) yield* Scope.close(scope, Exit.void)
        return pass && login.digest === undefined ? { ...pass, renew: (cookies) => renew(pass, cookies, vault) } : pass
      })

    /** Every step reads a login made by hand from the store, so the next one has what is written here. */
    const renew = ({ login, state }: Pass, atEnd: ReadonlyArray<Cookie>, vault: Vault): Effect.Effect<void> =>
      Effect.gen(function* () {
        const atStart = state.storage.cookies
        if (!renewed(atStart, atStart, atEnd)) return
        const [id, safe] = [idOfHandMade(login.name), yield* safeOf(vault)]
        const { current, set } = yield* LOGINS.hold(store, id)
        const kept = current && safe.unseal(id, current)
        const cookies = kept && renewed(kept.storage.cookies, atStart, atEnd)
        if (cookies) yield* set(safe.seal(id, { ...kept, storage: { ...kept.storage, cookies } }))
      }).pipe(
        Effect.scoped,
        Effect.catchAll(({ code, message }) =>
          Effect.sync(() => {
            vault.warnings.push({ code, message: `the renewed cookies of "${login.name}" are not kept: ${message}` })
          }),
        ),
      )

    /** Another process logs in only once the kept login has expired, and ours is no younger than that one. */
    const dropIfReplaced = (account: Account, vault: Vault): Work<void> =>
      Effect.gen(function* () {
        const kept = yield* LOGINS.read(store, (yield* safeOf(vault)).idOf(account.fingerprint))
        if (kept && kept.tag !== account.seen?.tag) account.state = undefined
      })

    /** It is held meanwhile, so that other processes wait for this login too. Gives the way to replace it. */
    const load = (account: Account, vault: Vault): Work<(state: LoginState) => Work<void>, Scope.Scope> =>
      Effect.gen(function* () {
        const safe = yield* safeOf(vault)
        const id = safe.idOf(account.fingerprint)
        const { current, set } = yield* LOGINS.hold(store, id)
        if (current && !isAuthoring && current.tag !== account.seen?.tag) account.state = safe.unseal(id, current)
        account.seen = current
        account.madeAt = undefined
        return (state) => {
          account.seen = safe.seal(id, state)
          return set(account.seen)
        }
      })

    const loadHandMade = (login: Login, account: Account, vault: Vault): Work<void> =>
      Effect.gen(function* () {
        const id = idOfHandMade(login.name)
        const sealed = yield* LOGINS.read(store, id)
        const fail = (code: Code, message: string): Diagnostic =>
          new Diagnostic({ code, message, hint: logInAgain(login) })
        if (!sealed) return yield* fail("login.unknown", `no login "${login.name}" is kept here.`)
        const isKnown = sealed.tag === account.seen?.tag
        if (isKnown && (account.state || standingRefusal(account))) return
        account.state = (yield* safeOf(vault)).unseal(id, sealed)
        if (!account.state)
          return yield* fail("login.key_wrong", `the login "${login.name}" was kept under another ${LOGIN_KEY}.`)
        account.seen = sealed
      })

    const endTurn = (login: Login, vault: Vault, end: (account: Account) => Work<void>): Work<void> =>
      Effect.flatMap(accountOf(login, vault), (account) =>
        Effect.ensuring(end(account), account.turn ? Scope.close(account.turn.scope, Exit.void) : Effect.void),
      )

    const keep = (login: Login, vault: Vault, state: LoginState): Work<void> =>
      endTurn(login, vault, (account) => {
        Object.assign(account, { state, madeAt: Date.now(), doubts: 0 })
        return account.turn?.save(state) ?? Effect.void
      })

    const refuse = (refusal: ActionOf<"refuseLogin">, vault: Vault): Work<void> =>
      endTurn(refusal.login, vault, (account) => Effect.sync(() => noteRefusal(account, refusal)))

    const keepHandMade = (name: string, vault: Vault, state: LoginState): Work<void> =>
      Effect.gen(function* () {
        const id = idOfHandMade(name)
        const sealed = (yield* safeOf(vault)).seal(id, state)
        yield* (yield* LOGINS.hold(store, id)).set(sealed)
      }).pipe(Effect.scoped)

    const onWait = (ms: number): void => notify?.(`Waiting ${duration(ms)} for a one-time code that has not been used.`)

    // A page's promise code asks for it, outside any fiber, and its waits are to be logged all the same.
    const runtime = yield* Effect.runtime()
    const codeFor = (request: CodeRequest): Work<string> => Effect.provide(oneTimeCode(request, store, onWait), runtime)

    return { use, keep, refuse, keepHandMade, oneTimeCode: codeFor }
  })

export const layer = (options: Options): Layer.Layer<Logins, never, Store> => Layer.effect(Logins, make(options))
