import type { BrowserContext, Request } from "playwright-core"
import { isSafeMethod } from "../../capability/Net.js"
import { isWebAddress } from "../../domain/Address.js"
import { isRecord } from "../../domain/Json.js"
import { REPORT, type Report } from "./page/Protocol.js"

const isGraphQlQuery = (request: Request): boolean => {
  const isQuery = (operation: unknown): boolean => {
    const text = isRecord(operation) && typeof operation.query === "string" ? operation.query.replace(/#.*/g, "") : ""
    return /^\s*(query\b|fragment\b|\{)[\s\S]*\}\s*$/.test(text) && !/(^|\})\s*mutation\b/.test(text)
  }
  const body = request.postData() ?? ""
  try {
    const isPlain = request.headers()["content-type"]?.startsWith("application/graphql")
    return [isPlain ? { query: body } : JSON.parse(body)].flat().every(isQuery)
  } catch {
    return false
  }
}

/** What a context is seen to do while it is recorded. */
export class Observer {
  private requests: Array<Request> = []
  private reports: Array<Report> = []

  static async watch(context: BrowserContext, onRead: (report: Report) => void): Promise<Observer> {
    const observer = new Observer()
    context.on("request", (request) => {
      if (!isSafeMethod(request.method())) observer.requests.push(request)
    })
    await context.exposeBinding(REPORT, (_, { kind, method, url }: Report) => {
      observer.reports.push({ kind, method, url })
      if (kind === "read" && isWebAddress(url)) onRead({ kind, method, url })
    })
    return observer
  }

  reset(): void {
    this.requests = []
    this.reports = []
  }

  /** Whether what was done since the last reset changed something outside. */
  hasCommitted(isOwn: (url: string) => boolean): boolean {
    const reports = [...this.reports]
    const take = (kind: Report["kind"], request: Request): boolean => {
      const index = reports.findIndex(
        (report) => report.kind === kind && report.method === request.method() && report.url === request.url(),
      )
      return index >= 0 && reports.splice(index, 1).length > 0
    }
    const counts = (request: Request): boolean => {
      if (request.isNavigationRequest()) return true
      if (!/^(fetch|xhr)$/.test(request.resourceType()) || take("background", request) || isGraphQlQuery(request))
        return false
      return isOwn(request.url()) || take("read", request)
    }
    return reports.some(({ kind }) => kind === "socket") || this.requests.some(counts)
  }
}
