import type { IncomingHttpHeaders } from "node:http"
import type { Readable } from "node:stream"
import type { Work } from "../core/domain/Diagnostic.js"

/** A request under `api/` that has passed the server's checks. */
export interface Asked {
  /** `HEAD` comes as `GET`. */
  readonly method: string
  /** The decoded segments after `api/`. */
  readonly path: ReadonlyArray<string>
  readonly query: URLSearchParams
  readonly headers: IncomingHttpHeaders
  /** Not read yet, so each route sets its own limit. */
  readonly body: Readable
}

export interface Reply {
  readonly status: number
  readonly type: string
  readonly body: string | Uint8Array
  readonly headers?: Readonly<Record<string, string>>
}

/** Gives undefined for a request that is not its own. A failure is sent as `{ failure }`. */
export type Routes<R> = (asked: Asked) => Work<Reply, R> | undefined

export const plain = (status: number, body: string): Reply => ({ status, type: "text/plain; charset=utf-8", body })

export const json = (status: number, value: unknown): Reply => ({
  status,
  type: "application/json; charset=utf-8",
  body: JSON.stringify(value),
})
