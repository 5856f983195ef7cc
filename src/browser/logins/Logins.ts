import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { ActionOf, Login } from "../../core/capability/Browser.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { mapValues } from "../../core/domain/Json.js"
import { duration } from "../../core/domain/Text.js"
import { keyOf } from "../../core/journal/State.js"
import { Store } from "../../core/journal/Store.js"
import type { Vault } from "../../host/secrets/Vault.js"
import type { LoginState } from "./LoginState.js"
import { idOfHandMade, LOGIN_KEY, LOGINS, Safe, type Sealed } from "./Safe.js"
import { type CodeRequest, oneTimeCode } from "./Totp.js"

/** A Rider stays up for months. What a site refused an hour ago gets one more try. */
const REFUSAL_MS = 3_600_000
/** So many logins in a row that served no step are as good as a wrong password. */
const MOST_LAPSES = 2
/** So many logins in a row that the site gave no clear answer to are too. */
const MOST_DOUBTS = 2
/** A login as young as this has not expired. */
const FRESH_MS = 60_000

/** One login with one set of credentials. */
interface Account {
  readonly fingerprint: string
  readonly inTurn: Effect.Semaphore
  state?: LoginState | undefined
  /** Set while a step logs in. Others wait until its scope closes. */
  turn?: { readonly scope: Scope.CloseableScope; readonly save: (state: LoginState) => Work<void> } | undefined
  /** The sealed login that was last read or written. Once that has lapsed, only another is worth trying. */
  seen?: Sealed | undefined
  /** When this process made it. Undefined for one that was read from the store. */
  madeAt?: number | undefined
  lapses: number
  doubts: number
  refusal?: { readonly diagnostic: Diagnostic; readonly until: number } | undefined
}

/** A login, as one step has it. */
export interface Pass {
  readonly login: Login
  readonly state: LoginState
  /** The login is over, as this sentence shows. Gives the failure. */
  readonly lapse: (sign: string) => Diagnostic
  /** As `lapse`, for a sign that may be about one record alone. Gives undefined where logging in again has not cured it. */
  readonly suspect: (sign: string) => Diagnostic | undefined
  /** What another step has found, if it has seen the login page come back. No commit is begun with such a login. */
  readonly end: () => Diagnostic | undefined
  /** The step has ended. */
  readonly giveBack: () => void
}

const logInAgain = ({ name }: Login, state?: LoginState): string =>
  `Log in by hand: browserflow login ${name} --url ${state?.page.route ?? "URL"}`

const expired = (login: Login, message: string, state: LoginState, isRepeated: boolean): Diagnostic => {
  const whyRepeated = "If the site ends a login when another begins, use --concurrency 1. A task must not log out."
  const hint = login.digest === undefined ? logInAgain(login, state) : isRepeated ? whyRepeated : undefined
  return new Diagnostic({ code: "login.expired", message, hint })
}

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
  Effect.map(Store, (store) => {
    const accounts = new Map<string, Account>()
    const ends = new WeakMap<LoginState, Diagnostic>()
    const safes = new Map<string, Safe>()

    const accountOf = ({ name, digest, credentials = {} }: Login, vault: Vault): Work<Account> =>
      Effect.map(vault.open(credentials), (reveal) => {
        const fingerprint = keyOf([name, digest, mapValues(credentials, (value) => reveal([value]))])
        const account = accounts.get(fingerprint) ?? {
          fingerprint,
          inTurn: Effect.unsafeMakeSemaphore(1),
          lapses: 0,
          doubts: 0,
        }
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
          yield* Effect.acquireRelease(Effect.interruptible(account.inTurn.take(1)), () => account.inTurn.release(1))
          if (login.digest === undefined) yield* loadHandMade(login, account, vault)
          else if (account.state && vault.has(LOGIN_KEY)) yield* dropIfReplaced(account, vault)
          if (!account.state && account.refusal && account.refusal.until > Date.now())
            return yield* account.refusal.diagnostic
          const save = account.state || !vault.has(LOGIN_KEY) ? undefined : yield* load(account, vault)
          if (account.state) return passFor(login, account, account.state)
          account.turn = { scope, save: save ?? (() => Effect.void) }
          return undefined
        })
        const pass = yield* Effect.tapError(Scope.extend(look, scope), () => Scope.close(scope, Exit.void))
        if (pass) yield* Scope.close(scope, Exit.void)
        return pass
      })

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
        const fail = (code: string, message: string): Diagnostic =>
          new Diagnostic({ code, message, hint: logInAgain(login) })
        if (!sealed) return yield* fail("login.unknown", `no login "${login.name}" is kept here.`)
        const isKnown = sealed.tag === account.seen?.tag
        if (isKnown && (account.state || (account.refusal?.until ?? 0) > Date.now())) return
        account.state = (yield* safeOf(vault)).unseal(id, sealed)
        if (!account.state)
          return yield* fail("login.key_wrong", `the login "${login.name}" was kept under another ${LOGIN_KEY}.`)
        account.seen = sealed
      })

    const passFor = (login: Login, account: Account, state: LoginState): Pass => {
      let hasServed = true
      const lapse = (sign: string): Diagnostic => {
        const diagnostic = expired(
          login,
          `the login "${login.name}" has expired: ${sign}`,
          state,
          account.state === state && account.lapses > 0,
        )
        hasServed = false
        // Another step may have found that out, and logged in again, already.
        if (account.state !== state) return diagnostic
        account.state = undefined
        if (account.madeAt !== undefined) account.lapses++
        if (account.lapses >= MOST_LAPSES || login.digest === undefined)
          account.refusal = { diagnostic, until: Date.now() + REFUSAL_MS }
        return diagnostic
      }
      return {
        login,
        state,
        lapse: (sign) => {
          const diagnostic = lapse(sign)
          ends.set(state, diagnostic)
          return diagnostic
        },
        end: () => {
          hasServed &&= !ends.has(state)
          return ends.get(state)
        },
        suspect: (sign) => {
          hasServed = false
          const isRenewed =
            account.state === state && account.lapses > 0 && (account.madeAt ?? 0) > Date.now() - FRESH_MS
          return isRenewed ? undefined : lapse(sign)
        },
        giveBack: () => {
          if (!hasServed) return
          account.lapses = 0
          if (login.digest !== undefined && account.refusal?.diagnostic.code === "login.expired")
            account.refusal = undefined
        },
      }
    }

    const endTurn = (login: Login, vault: Vault, end: (account: Account) => Work<void>): Work<void> =>
      Effect.flatMap(accountOf(login, vault), (account) =>
        Effect.ensuring(end(account), account.turn ? Scope.close(account.turn.scope, Exit.void) : Effect.void),
      )

    const keep = (login: Login, vault: Vault, state: LoginState): Work<void> =>
      endTurn(login, vault, (account) => {
        Object.assign(account, { state, madeAt: Date.now(), doubts: 0 })
        return account.turn?.save(state) ?? Effect.void
      })

    const refuse = ({ login, reason, isDoubtful }: ActionOf<"refuseLogin">, vault: Vault): Work<void> => {
      const diagnostic = new Diagnostic({
        code: "login.failed",
        message: `the login "${login.name}" is not tried again with the same credentials.\nBefore:   ${reason}`,
        hint: "Mend the cause, and resume.",
      })
      return endTurn(login, vault, (account) =>
        Effect.sync(() => {
          if (!isDoubtful || ++account.doubts >= MOST_DOUBTS)
            account.refusal = { diagnostic, until: Date.now() + REFUSAL_MS }
        }),
      )
    }

    const keepHandMade = (name: string, vault: Vault, state: LoginState): Work<void> =>
      Effect.gen(function* () {
        const id = idOfHandMade(name)
        const sealed = (yield* safeOf(vault)).seal(id, state)
        yield* (yield* LOGINS.hold(store, id)).set(sealed)
      }).pipe(Effect.scoped)

    const onWait = (ms: number): void => notify?.(`Waiting ${duration(ms)} for a one-time code that has not been used.`)

    return { use, keep, refuse, keepHandMade, oneTimeCode: (request) => oneTimeCode(request, store, onWait) }
  })

export const layer = (options: Options): Layer.Layer<Logins, never, Store> => Layer.effect(Logins, make(options))
