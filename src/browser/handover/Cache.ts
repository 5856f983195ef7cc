/* What the steps of one context leave in its cache. Only public static files are of use to the next step. */

export interface Reply {
  readonly method: string
  readonly url: string
  /** As Playwright names it: "document", "script" and so on. */
  readonly type: string
  readonly status: number
  /** By lower-case name. */
  readonly headers: Readonly<Record<string, string>>
  /** That header has to be asked for. */
  readonly setsCookie: () => Promise<boolean>
}

const STATIC = /^(script|stylesheet|font|image)$/
/** The Gate sees these before the cache does. */
const GATED = /^(document|xhr|fetch)$/
/** The browser uses these once without asking, however stale. */
const PREFETCHED = /^(prefetch|other)$/
/** The browser keeps these for ever, unless it is told not to. */
const PERMANENT = [300, 301, 308, 410]

const says = ({ headers }: Reply, directive: string): boolean =>
  new RegExp(`(^|[\\s,])${directive}($|[\\s,])`, "i").test(headers["cache-control"] ?? "")

const isStored = (reply: Reply): boolean => reply.method === "GET" && !says(reply, "no-store")

/** On the site's own word. */
const isPublicFile = (reply: Reply): boolean =>
  STATIC.test(reply.type) &&
  reply.status === 200 &&
  (says(reply, "public") || says(reply, "immutable")) &&
  !says(reply, "private(=.*)?") &&
  !/cookie|authorization|\*/i.test(reply.headers.vary ?? "")

/** The browser would ask the site again before using it, unless a script told it not to. */
const isStale = (reply: Reply): boolean => {
  const { headers, status } = reply
  if (says(reply, "stale-while-revalidate=.*")) return false
  if (says(reply, "no-cache") || says(reply, "max-age=0")) return true
  return !(says(reply, "max-age=.*") || headers.expires || headers["last-modified"] || PERMANENT.includes(status))
}

/** The browser shows this to the site, which could tell the step by it. */
const hasValidator = ({ headers }: Reply): boolean => "etag" in headers || "last-modified" in headers

export class Cache {
  private mustBeEmptied = false
  private readonly newFiles: Array<Reply["setsCookie"]> = []
  private readonly files = new Set<string>()
  /** The addresses of pages and data that this step has left there, and that earlier steps have. */
  private readonly own = new Set<string>()
  private readonly earlier = new Set<string>()

  /** `isOwn` says that it is from the page's origin. */
  note(reply: Reply, isOwn: boolean): void {
    if (!isStored(reply)) return
    const isGated = GATED.test(reply.type)
    if (isPublicFile(reply)) this.noteFile(reply)
    else if (isStale(reply) && isGated && isOwn) this.own.add(reply.url)
    else if (!isStale(reply) || isGated || hasValidator(reply) || PREFETCHED.test(reply.type)) this.spoil()
  }

  /** From the cache, it would not set its cookie again. */
  private noteFile({ url, setsCookie }: Reply): void {
    if (!this.files.has(url)) this.newFiles.push(setsCookie)
    this.files.add(url)
  }

  /** It may hold anything. */
  spoil(): void {
    this.mustBeEmptied = true
  }

  /** Whether a request must go past the cache, as an earlier step has left a reply to it. That replaces the reply. */
  isSecondHand(url: string): boolean {
    return this.earlier.has(url) && !this.own.has(url)
  }

  /** Between two steps. `empty` empties the browser's cache. */
  async handOver(empty: () => Promise<unknown>): Promise<void> {
    for (const url of this.own) this.earlier.add(url)
    this.own.clear()
    const questions = this.newFiles.splice(0)
    this.mustBeEmptied ||= (await Promise.all(questions.map((ask) => ask().catch(() => true)))).includes(true)
    if (!this.mustBeEmptied) return
    await empty()
    this.earlier.clear()
    this.files.clear()
    this.mustBeEmptied = false
  }
}
