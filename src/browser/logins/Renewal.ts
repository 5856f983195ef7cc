import type { Cookie } from "playwright-core"

const idOf = ({ name, domain, path, partitionKey }: Cookie): string =>
  JSON.stringify([name, domain, path, partitionKey])

const byId = (cookies: ReadonlyArray<Cookie>): ReadonlyMap<string, Cookie> =>
  new Map(cookies.map((cookie) => [idOf(cookie), cookie]))

/**
 * A login's cookies, with what a site did to them during one step. Undefined where that is nothing. A cookie that is new
 * belongs to the step, as a cart does, unless one of the login's has gone for it.
 */
export const renewed = (
  kept: ReadonlyArray<Cookie>,
  atStart: ReadonlyArray<Cookie>,
  atEnd: ReadonlyArray<Cookie>,
): Array<Cookie> | undefined => {
  const [start, end] = [byId(atStart), byId(atEnd)]
  // Another step, or a new login, may have come first with a later value.
  const isAsItWas = (cookie: Cookie): boolean => start.get(idOf(cookie))?.value === cookie.value
  const isTaken = (cookie: Cookie): boolean =>
    isAsItWas(cookie) && !end.has(idOf(cookie)) && (cookie.expires < 0 || cookie.expires > Date.now() / 1000)
  const cookies = byId([
    ...kept.flatMap((cookie) => (isAsItWas(cookie) ? (end.get(idOf(cookie)) ?? []) : cookie)),
    ...(kept.some(isTaken) ? atEnd.filter((cookie) => !start.has(idOf(cookie))) : []),
  ])
  const isSame = (cookie: Cookie): boolean => {
    const { value, expires = 0 } = cookies.get(idOf(cookie)) ?? {}
    return value === cookie.value && Math.abs(expires - cookie.expires) < 1
  }
  return kept.every(isSame) ? undefined : [...cookies.values()]
}
