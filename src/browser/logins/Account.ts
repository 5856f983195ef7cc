import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Cookie } from "playwright-core"
import type { ActionOf, Login } from "../../core/capability/Browser.js"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import type { LoginState } from "./LoginState.js"
import type { Sealed } from "./Safe.js"

/* When a login counts as over, and when its credentials are not tried again. */

/** A Rider stays up for months. What a site refused an hour ago gets one more try. */
const REFUSAL_MS = 3_600_000
/** So many logins in a row that served no step are as good as a wrong password. */
const MOST_LAPSES = 2
/** So many logins in a row that the site gave no clear answer to are too. */
const MOST_DOUBTS = 2
/** A login as young as this has not expired. */
const FRESH_MS = 60_000

/** One login with one set of credentials. */
export interface Account {
  readonly fingerprint: string
  readonly inTurn: Effect.Semaphore
  state?: LoginState | undefined
  /** Set while a step logs in. Others wait until its scope closes. */
  turn?: { readonly scope: Scope.CloseableScope; readonly save: (state: LoginState) => Work<void> } | undefined
  /** The sealed login that was last read or written. Once that has lapsed, only another is worth trying. */
  seen?: Sealed | undefined
  /** When this process made it. Undefined for one that was read from the store. */
  madeAt?: number | undefined
  /** The logins whose page a step has seen come back. */
  readonly ends: WeakMap<LoginState, Diagnostic>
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
  /** The step has ended. Says whether the login has served it. */
  readonly giveBack: () => boolean
  /** For a login made by hand, which cannot be made anew: takes the cookies that a step has ended with. */
  readonly renew?: (cookies: ReadonlyArray<Cookie>) => Effect.Effect<void>
}

export const logInAgain = ({ name }: Login, state?: LoginState): string =>
  `Log in by hand: browserflow login ${name} --url ${state?.page.route ?? "URL"}`

const WHY_REPEATED = "If the site ends a login when another begins, use --concurrency 1. A task must not log out."

export const newAccount = (fingerprint: string): Account => ({
  fingerprint,
  inTurn: Effect.unsafeMakeSemaphore(1),
  ends: new WeakMap(),
  lapses: 0,
  doubts: 0,
})

export const standingRefusal = ({ refusal }: Account): Diagnostic | undefined =>
  refusal && refusal.until > Date.now() ? refusal.diagnostic : undefined

export const noteRefusal = (account: Account, { login, reason, isDoubtful }: ActionOf<"refuseLogin">): void => {
  if (isDoubtful && ++account.doubts < MOST_DOUBTS) return
  const message = `the login "${login.name}" is not tried again with the same credentials.\nBefore:   ${reason}`
  const diagnostic = new Diagnostic({ code: "login.failed", message, hint: "Mend the cause, and resume." })
  account.refusal = { diagnostic, until: Date.now() + REFUSAL_MS }
}

export const passFor = (login: Login, account: Account, state: LoginState): Pass => {
  let hasServed = true
  const lapse = (sign: string): Diagnostic => {
    const isRepeated = account.state === state && account.lapses > 0
    const diagnostic = new Diagnostic({
      code: "login.expired",
      message: `the login "${login.name}" has expired: ${sign}`,
      hint: login.digest === undefined ? logInAgain(login, state) : isRepeated ? WHY_REPEATED : undefined,
    })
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
      account.ends.set(state, diagnostic)
      return diagnostic
    },
    end: () => {
      hasServed &&= !account.ends.has(state)
      return account.ends.get(state)
    },
    suspect: (sign) => {
      hasServed = false
      const isRenewed = account.state === state && account.lapses > 0 && (account.madeAt ?? 0) > Date.now() - FRESH_MS
      return isRenewed ? undefined : lapse(sign)
    },
    giveBack: () => {
      if (!hasServed) return false
      account.lapses = 0
      if (login.digest !== undefined && account.refusal?.diagnostic.code === "login.expired")
        account.refusal = undefined
      return true
    },
  }
}
