import type { BrowserContext, Request, Response } from "playwright-core"

const MOST_REMEMBERED = 2000
const KINDS: ReadonlySet<string> = new Set(["stylesheet", "image", "font"])

/**
 * The style sheets, images and fonts that a context has loaded, by address. Their bodies stay in the browser until a
 * snapshot wants them. CDP's own `Page.getResourceContent` would ask the site again for a sheet that may not be cached.
 */
export class Resources {
  private readonly responses = new Map<string, Response>()

  constructor(context: BrowserContext) {
    context.on("response", (response) => {
      if (!response.ok() || !KINDS.has(response.request().resourceType())) return
      for (let request: Request | null = response.request(); request; request = request.redirectedFrom()) {
        this.responses.delete(request.url())
        this.responses.set(request.url(), response)
      }
      const [oldest = ""] = this.responses.keys()
      if (this.responses.size > MOST_REMEMBERED) this.responses.delete(oldest)
    })
  }

  get(url: string): Response | undefined {
    return this.responses.get(url.replace(/#.*/, ""))
  }
}
