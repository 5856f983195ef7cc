import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Diagnostic, DiagnosticData } from "../domain/Diagnostic.js"
import type { JsonObject } from "../domain/Json.js"
import type { SecretRef, Text } from "../domain/Secret.js"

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

/** A message for a person. It is in no channel's form, since only the live Layer can see which channel its address picks. */
export interface NetMessage {
  readonly to: SecretRef
  readonly title: string
  readonly text: string
  readonly table?: ReadonlyArray<JsonObject> | undefined
  /** The fields of the table to show, in order. By default, all. */
  readonly columns?: ReadonlyArray<string> | undefined
  /** Paths in the workspace. */
  readonly files?: ReadonlyArray<string> | undefined
}

export interface NetReceipt {
  /** Such as `mail` or `slack`. */
  readonly channel: string
  /** Whether some of its text or its rows did not fit the channel. */
  readonly isShortened: boolean
  /** A file that it did not take, or a recipient. */
  readonly warnings: ReadonlyArray<DiagnosticData>
}

export interface NetService {
  /** Gives the reply whatever its status, and fails only where there is none. */
  readonly request: (request: NetRequest) => Effect.Effect<NetReply, Diagnostic>
  /** A commit. It fails with `tool.notify.rejected` where it is certain that the message was not taken. */
  readonly send: (message: NetMessage) => Effect.Effect<NetReceipt, Diagnostic>
}

export class Net extends Context.Tag("browserflow/Net")<Net, NetService>() {}

/** `Retry-After` is seconds or a date. A date counts from the reply's own `Date`, so that a replay agrees. */
export const retryAfterOf = (headers: Readonly<Record<string, string>>): number | undefined => {
  const value = headers["retry-after"] ?? ""
  const delay = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.parse(headers.date ?? "")
  return delay >= 0 ? delay : undefined
}

export const isSafeMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS)$/i.test(method)
