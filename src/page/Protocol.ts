/* What the page and the process agree on. It is the only file here that the process imports more than types from. */

/** The key of the runtime on `window`, for `Symbol.for`. */
export const RUNTIME = "browserflow"

/** The binding by which a page reports. */
export const REPORT = "__browserflowReport"

export interface Settings {
  /** Keep track of which work changes which element. */
  readonly traces: boolean
  /** Report all that a Recording could learn from. */
  readonly learns: boolean
  /** The places in the code whose timers only tell the time. */
  readonly clocks: ReadonlyArray<string>
}

/** One link in the chain of work that has led to the code which runs now. */
export interface Link {
  readonly by: "request" | "script" | "timer" | "stream" | "channel" | "animation" | "load"
  readonly method?: string
  readonly url?: string
  /** The outline of a channel's message. */
  readonly shape?: string
}

/** How a request or a socket's message came to be sent. */
export interface Sending {
  readonly method: string
  readonly url: string
  /** By a heartbeat or a poll. */
  readonly isBackground: boolean
  /** In a way that says that nobody waits for the reply. */
  readonly isBeacon: boolean
  /** An action had been done in the document. */
  readonly isPrompted: boolean
  /** The latest action was on a link to another page. */
  readonly isForLink?: boolean
}

/** A text that a page shows. */
export interface Shown {
  readonly text: string
  /** `data` stands in a row, a menu or a control. */
  readonly as: "message" | "heading" | "text" | "data"
}

/** What a document shows at one moment. */
export interface Scene {
  /** Tells one document of a frame from the next. */
  readonly document: number
  readonly url: string
  readonly texts: ReadonlyArray<Shown>
  /** The fields that show, by what the site's code calls them, and again with `=` where they hold a text. */
  readonly fields: ReadonlyArray<string>
  /** The names of the fields that are marked invalid. */
  readonly invalid: ReadonlyArray<string>
  /** What the fields hold, where one is invalid. */
  readonly values: ReadonlyArray<string>
}

/** How a control stands to what was entered into it. */
export interface Holding {
  readonly element: string
  readonly state: "same" | "empty" | "other" | "gone"
}

export type Report =
  | ({ readonly kind: "request" } & Sending)
  /** A page that has not been told of a commit keeps the message back until this is answered with true. */
  | ({ readonly kind: "message"; readonly text: string } & Sending)
  /** A socket's message that came after one of those, as JSON. */
  | { readonly kind: "reply"; readonly url: string; readonly text: string }
  /** The page looked at the reply, or went on from it. */
  | { readonly kind: "heeded"; readonly method: string; readonly url: string }
  /** The page does not register a service worker until this is answered with true. */
  | { readonly kind: "registering"; readonly url: string }
  /** The page has started a shared worker, or joined one. */
  | { readonly kind: "sharing" }
  | { readonly kind: "registered"; readonly url: string; readonly isActive: boolean }
  /** `before` is the page as an action's first write leaves it. */
  | { readonly kind: "before" | "after"; readonly scene: Scene }
  /** The work that made the controls of a page which is sending a write. */
  | { readonly kind: "used"; readonly links: ReadonlyArray<Link> }
  /** The timers that are set at these places only tell the time, or do more. */
  | { readonly kind: "clock"; readonly places: ReadonlyArray<string>; readonly isIdle: boolean }
  | { readonly kind: "holdings"; readonly holdings: ReadonlyArray<Holding> }
  /** The target of `expect` shows. */
  | { readonly kind: "expected" }
  /** A form was not sent: the browser found a field invalid, or one no longer held what was entered. */
  | { readonly kind: "unsent" | "withheld"; readonly field: string; readonly reason: string }

export interface Work {
  /** A `later` is a timer that is too long to be waited for without a reason. A `worker` is a service worker that is starting. */
  readonly kind: "timer" | "later" | "request" | "beacon" | "navigation" | "worker"
  readonly method?: string | undefined
  readonly url?: string | undefined
  /** Milliseconds since it began. */
  readonly age: number
  readonly delay?: number | undefined
  /** It goes back to the latest action. */
  readonly isPrompted: boolean
  /** The scripts that it goes back to. */
  readonly scripts: ReadonlyArray<string>
}

export interface Activity {
  readonly isParsed: boolean
  readonly isLoaded: boolean
  /** The scripts whose code waits for the load event. An inline one is the empty text. */
  readonly loadListeners: ReadonlyArray<string>
  /** The scripts that the page has asked for without depending on them, as it does on a module. */
  readonly asyncScripts: ReadonlyArray<string>
  /** The browser never says that the script of one has arrived. */
  readonly sharedWorkers: ReadonlyArray<string>
  /** Since the last look. */
  readonly pagesOpened: number
  readonly pending: ReadonlyArray<Work>
}

/** Where the text of some elements came from, and what could still change it. */
export interface Provenance {
  readonly links: ReadonlyArray<
    Link & {
      /** It changed the text after the action that it could be an answer to. */
      readonly isLatest: boolean
      /** The timer goes on, or the stream is open. */
      readonly isAlive: boolean
    }
  >
  readonly hasActed: boolean
  readonly hasChangedSinceAction: boolean
  /** How often timers and messages have changed the text, up to 3, and how many milliseconds ago anything last did. */
  readonly steps: number
  readonly restedFor: number
  /** The streams that are open, and the animations that will end. A `timer` is a poll or a job that goes on. */
  readonly open: ReadonlyArray<Link>
  /** What channels and polls have brought since the page last asked for anything. */
  readonly heard: ReadonlyArray<Link>
  /** Milliseconds since a channel was last opened or asked. Absent where there is none. */
  readonly askedAgo?: number | undefined
}
