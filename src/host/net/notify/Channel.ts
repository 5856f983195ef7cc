import type { Outbound } from "../Outbound.js"
import type { Attachment } from "./Attachments.js"
import type { Content } from "./Content.js"

/** One message on its way. */
export interface Sending {
  readonly content: Content
  readonly url: URL
  readonly outbound: Outbound
  readonly signal: AbortSignal
  /** To be called at the last moment before the message leaves. */
  readonly commit: () => Promise<void>
  /** What a server has said, fit for an error: short, in quotes, and without any part of the address. */
  readonly quote: (said: string) => string
}

export interface Sent {
  readonly isShortened: boolean
  /** Sentences on what did not arrive with it. */
  readonly leftOut?: ReadonlyArray<string>
}

export interface Channel {
  readonly name: string
  /** How many bytes of files one message takes. */
  readonly fileBytes: number
  readonly send: (sending: Sending, files: ReadonlyArray<Attachment>) => Promise<Sent>
}

/** A server's answer that is no success. Only a `rejected` one proves that the message was not taken. */
export class Refusal extends Error {
  constructor(
    readonly verdict: "rejected" | "not_confirmed",
    reason: string,
    /** With `retryAfter`, the server may take the same message later. */
    readonly details: {
      readonly retryAfter?: number | undefined
      readonly hint?: string
    } = {},
  ) {
    super(reason)
  }
}

/** What is wrong with an address, in words that show nothing of it. */
export class BadAddress extends Error {}
