import type { BrowserContext, Frame, Request } from "playwright-core"
import { isSafeMethod } from "../../capability/Net.js"
import { isWebAddress } from "../../domain/Address.js"
import { isRecord } from "../../domain/Json.js"
import { REPORT, type Report } from "./page/Protocol.js"
import { frameOf } from "./Traffic.js"

const isGraphQlQuery = (request: Request): boolean => {
  const isQuery = (operation: unknown): boolean => {
    const text = isRecord(operation) && typeof operation.query === "string" ? operation.query.replace(/#.*/g, "") : ""
    return /^\s*(query\b|fragment\b|\{)[\s\S]*\}\s*$/.test(text) && !/(^|\})\s*mutation\b/.test(text)
  }
  const body = request.postData() ?? ""
  try {
    const isPlain = request.headers()["content-type"]?.startsWith("application/graphql")
    const operations = [isPlain ? { query: body } : JSON.parse(body)].flat()
    return operations.length > 0 && operations.every(isQuery)
  } catch {
    return false
  }
}

/** What the observer must know of the page, at the moment of each request. */
export interface Bounds {
  readonly isOwn: (url: string) => boolean
  readonly isOwnFrame: (frame: Frame) => boolean
  readonly noteRead: (method: string, url: string) => void
}

interface Sent {
  readonly request: Request
  readonly action: number
  readonly isOwn: boolean
}

/** Watches a context while it is recorded, to tell which actions are commits. Other sites' frames are not its business. */
export class Observer {
  /** The number of the latest action. All that happens until the next one is put down to it. */
  action = 0
  private readonly sent: Array<Sent> = []
  private readonly reports: Array<Report & { readonly action: number }> = []

  static async watch(context: BrowserContext, { isOwn, isOwnFrame, noteRead }: Bounds): Promise<Observer> {
    const observer = new Observer()
    context.on("request", (request) => {
      if (isSafeMethod(request.method())) return
      const frame = frameOf(request)
      const sender = request.isNavigationRequest() ? frame?.parentFrame() : frame
      if (!sender || isOwnFrame(sender))
        observer.sent.push({ request, action: observer.action, isOwn: isOwn(request.url()) })
    })
    await context.exposeBinding(REPORT, ({ frame }, { kind, method, url }: Report) => {
      if (!isOwnFrame(frame)) return
      observer.reports.push({ kind, method, url, action: observer.action })
      if (kind === "read" && isWebAddress(url)) noteRead(method, url)
    })
    return observer
  }

  get commits(): ReadonlyArray<number> {
    const reports = this.reports.filter(({ method }) => !isSafeMethod(method))
    const take = (kind: Report["kind"], { request, action }: Sent): boolean => {
      const index = reports.findIndex(
        (report) =>
          report.kind === kind &&
          (report.action === action || (kind === "read" && report.action > action)) &&
          report.method === request.method() &&
          report.url === request.url(),
      )
      return index >= 0 && reports.splice(index, 1).length > 0
    }
    const counts = (sent: Sent): boolean => {
      const { request, isOwn } = sent
      if (request.isNavigationRequest()) return true
      if (!/^(fetch|xhr)$/.test(request.resourceType()) || isGraphQlQuery(request)) return false
      return !take("background", sent) && (isOwn || take("read", sent))
    }
    return [
      ...new Set(
        [...this.sent.filter(counts), ...reports.filter(({ kind }) => kind === "socket")].map(({ action }) => action),
      ),
    ]
  }
}
