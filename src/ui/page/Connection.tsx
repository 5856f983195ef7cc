import type { VNode } from "preact"
import { useLayoutEffect, useState } from "preact/hooks"

/** A server that has started again has a new token, and refuses this page. */
export type Connection = "open" | "silent" | "refused"

const SAYINGS = {
  silent:
    "The server does not answer, so this may be out of date. If it has ended, start it again and open the address that it prints.",
  refused: "The server has started again, so this is out of date. Open the new address that it printed.",
}

const watchers = new Set<(connection: Connection) => void>()

export const noteConnection = (connection: Connection): void => {
  for (const watcher of watchers) watcher(connection)
}

/** Says so while what the page shows cannot be kept up to date. */
export const ConnectionNotice = (): VNode | null => {
  const [connection, setConnection] = useState<Connection>("open")
  useLayoutEffect(() => {
    watchers.add(setConnection)
    return () => void watchers.delete(setConnection)
  }, [])
  return connection === "open" ? null : (
    <p class="offline warning" role="alert">
      {SAYINGS[connection]}
    </p>
  )
}
