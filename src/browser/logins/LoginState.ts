import type { BrowserContext } from "playwright-core"
import { originOf } from "../../core/domain/Address.js"
import { looksGenerated } from "../../core/domain/Generated.js"
import { setHeader } from "../actions/Credentials.js"
import type { Session } from "../Session.js"
import type { Password } from "../session/Passwords.js"

/* What makes a context logged in. */

type Items = ReadonlyArray<readonly [name: string, value: string]>

export interface LoginState {
  /** Cookies, localStorage and IndexedDB. */
  readonly storage: Awaited<ReturnType<BrowserContext["storageState"]>>
  /** These two are by origin. */
  readonly sessionStorage: Readonly<Record<string, Items>>
  readonly headers: Readonly<Record<string, Items>>
  readonly passwords?: ReadonlyArray<Password> | undefined
  /** The login page: where it is and, for a login made by hand, whether it asks for a password. */
  readonly page: { readonly route?: string | undefined; readonly hasPassword?: boolean | undefined }
}

/** A page that may have none, such as an error page, throws when it is asked. */
export const sessionStorageOf = async (context: BrowserContext): Promise<LoginState["sessionStorage"]> => {
  const read = context
    .pages()
    .map(
      async (page) =>
        [originOf(page.url()), await page.evaluate(() => Object.entries(sessionStorage)).catch(() => [])] as const,
    )
  return Object.fromEntries((await Promise.all(read)).filter(([, items]) => items.length > 0))
}

export const stateOf = async ({ context, gate }: Session, page: LoginState["page"]): Promise<LoginState> => ({
  sessionStorage: await sessionStorageOf(context),
  storage: await context.storageState({ indexedDB: true }),
  headers: Object.fromEntries([...gate.headers].map(([origin, named]) => [origin, [...named]])),
  passwords: gate.passwords.all,
  page,
})

export const isEmpty = ({ storage, sessionStorage, headers, passwords = [] }: LoginState): boolean =>
  [storage.cookies, storage.origins, Object.keys(sessionStorage), Object.keys(headers), passwords].flat().length === 0

/** What Playwright's storage state leaves out. sessionStorage belongs to a page, so the step's own visits a made-up one. */
export const restore = async (session: Session, state: LoginState): Promise<void> => {
  const { page } = session
  for (const [origin, items] of Object.entries(state.headers))
    for (const [name, value] of items) await setHeader(session, origin, name, value)
  await session.gate.passwords.add(...(state.passwords ?? []))
  const stored = Object.entries(state.sessionStorage)
  if (stored.length === 0) return
  await page.route("**", (route) => route.fulfill({ contentType: "text/html", body: "" }))
  for (const [origin, items] of stored) {
    await page.goto(origin)
    await page.evaluate((all) => {
      for (const [name, value] of all) sessionStorage.setItem(name, value)
    }, items)
  }
  await page.unrouteAll()
  await page.goto("about:blank")
}

const TOKEN_NAME = /sess|sid|token|auth|jwt|login|secret|remember/i
const MIN_TOKEN_LENGTH = 12

/** The values that a site must not get into a Journal by echoing them. Others, such as a customer's number, are data. */
export const tokensIn = ({
  storage,
  sessionStorage,
}: Pick<LoginState, "storage" | "sessionStorage">): ReadonlyArray<string> =>
  [
    ...storage.cookies,
    ...storage.origins.flatMap(({ localStorage }) => localStorage),
    ...Object.values(sessionStorage).flatMap((items) => items.map(([name, value]) => ({ name, value }))),
  ]
    .filter((item) => ("httpOnly" in item && item.httpOnly) || TOKEN_NAME.test(item.name))
    .map(({ value }) => value)
    .filter((value) => value.length >= MIN_TOKEN_LENGTH && looksGenerated(value))
