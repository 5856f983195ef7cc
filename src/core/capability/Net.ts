import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Diagnostic } from "../domain/Diagnostic.js"
import type { Text } from "../domain/Secret.js"

export interface NetRequest {
  readonly method: string
  readonly url: Text
  readonly headers?: Readonly<Record<string, Text>> | undefined
  readonly body?: Text | undefined
  /** Milliseconds; 30,000 unless given. */
  readonly timeout?: number | undefined
  /** Whether it changes something outside. By default, any method but GET, HEAD and OPTIONS does. */
  readonly commit?: boolean | undefined
}

export interface NetReply {
  readonly status: number
  /** By lower-case name. Cookies are left out. */
  readonly headers: Readonly<Record<string, string>>
  readonly body: string
}

export interface NetService {
  /** Gives the reply whatever its status, and fails only where there is none. */
  readonly request: (request: NetRequest) => Effect.Effect<NetReply, Diagnostic>
}

export class Net extends Context.Tag("browserflow/Net")<Net, NetService>() {}

/** `Retry-After` is seconds or a date. A date counts from the reply's own `Date`, so that a replay agrees. */
export const retryAfterOf = (headers: Readonly<Record<string, string>>): number | undefined => {
  const value = headers["retry-after"] ?? ""
  const delay = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.parse(headers.date ?? "")
  return delay >= 0 ? delay : undefined
}

export const isSafeMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS)$/i.test(method)
