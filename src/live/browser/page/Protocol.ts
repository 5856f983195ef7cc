/* What the page and the process agree on. It is the only file here that the process imports more than types from. */

/** The key of the runtime on `window`, for `Symbol.for`. */
export const RUNTIME = "browserflow"

/** The binding by which a page reports while it is recorded. */
export const REPORT = "__browserflowReport"

export interface Report {
  /** A reply was read, a request was a heartbeat's, or a WebSocket message was sent. */
  readonly kind: "read" | "background" | "socket"
  readonly method: string
  readonly url: string
}

/** A request that failed and was not made good, or a form that the browser would not send. */
export type Mishap = { readonly id: string } & (
  | { readonly kind: "request"; readonly method: string; readonly url: string; readonly status: number }
  | { readonly kind: "form"; readonly field: string; readonly reason: string }
)

export type WorkKind = "timer" | "request" | "beacon" | "navigation"

export interface Activity {
  readonly mishaps: ReadonlyArray<Mishap>
  readonly loaded: boolean
  /** Since the last look. */
  readonly pagesOpened: number
  readonly pending: ReadonlyArray<{
    readonly kind: WorkKind
    readonly method: string | undefined
    readonly url: string | undefined
    readonly age: number
    /** The document has read a reply from this origin before. */
    readonly heeded: boolean
  }>
}
