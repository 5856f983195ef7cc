import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { BrowserContextOptions } from "playwright-core"
import type { Outbound } from "../../host/net/Outbound.js"
import { areTwo, forBrowser } from "../../host/net/Proxy.js"
import type { Relay } from "../../host/net/Relay.js"

/** How the browsers of a pool take the way out. */
export interface Route extends Partial<Pick<Relay, "pin" | "faultAt">> {
  readonly proxy?: BrowserContextOptions["proxy"]
}

/** `areOwn` says that we start them all. A browser that someone else has started has its own machine's proxies. */
export const openRoute = (outbound: Outbound, areOwn: boolean): Effect.Effect<Route, never, Scope.Scope> => {
  const proxies = areOwn || outbound.proxies?.isGiven ? outbound.proxies : undefined
  if (!outbound.certificates && !(proxies && areTwo(proxies)))
    return Effect.succeed({ proxy: proxies && forBrowser(proxies) })
  return Effect.acquireRelease(
    Effect.promise(async () => (await import("../../host/net/Relay.js")).startRelay(outbound)),
    ({ close }) => Effect.sync(close),
  )
}
