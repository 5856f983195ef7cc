import type { BrowserContext, Download, Frame, Page } from "playwright-core"
import { isWebAddress } from "../../core/domain/Address.js"
import { failure } from "../Failures.js"
import { siteOf } from "../outcome/Site.js"

/** What has appeared since the current call began. */
interface News {
  readonly pages: Array<Page>
  readonly downloads: Array<Download>
  readonly errors: Array<string>
}

const noNews = (): News => ({ pages: [], downloads: [], errors: [] })

/** The pages of a context: which is the active one, and which site is its own. */
export class Tabs {
  private latest = noNews()
  /** The pages that have been made active. The last one still open is the active one. */
  private readonly stack: Array<Page> = []
  private readonly crashed = new WeakSet<Page>()
  private readonly framedSites = new Set<string>()

  constructor(private readonly context: BrowserContext) {
    context.on("weberror", (error) => this.latest.errors.push(error.error().message))
    context.on("page", (page) => {
      this.latest.pages.push(page)
      this.watch(page)
    })
    for (const page of context.pages()) this.watch(page)
  }

  private watch(page: Page): void {
    page.on("crash", () => this.crashed.add(page))
    page.on("download", (download) => this.latest.downloads.push(download))
  }

  get news(): { readonly [Kind in keyof News]: Readonly<News[Kind]> } {
    return this.latest
  }

  forgetNews(): void {
    this.latest = noNews()
  }

  activate(page: Page): void {
    if (this.stack.at(-1) !== page) this.stack.push(page)
  }

  /** The page that was made active last has closed itself, as a pop-up may. */
  get hasClosedItself(): boolean {
    return this.stack.at(-1)?.isClosed() === true
  }

  async closeLatest(): Promise<void> {
    await this.stack.pop()?.close()
  }

  /** Closes the pages that were made active after this one. */
  async returnTo(page: Page): Promise<void> {
    while (this.stack.includes(page) && this.stack.at(-1) !== page) await this.closeLatest()
  }

  /** A pop-up that has closed itself hands back to its opener. */
  get active(): Page | undefined {
    return this.stack.findLast((page) => !page.isClosed())
  }

  /** The pages that a Run can go back to, and last the active one. */
  get open(): ReadonlyArray<Page> {
    return [...new Set(this.stack.filter((page) => !page.isClosed()))]
  }

  /** Of a page that has just closed. */
  wasActive(page: Page): boolean {
    return this.stack.findLast((each) => each === page || !each.isClosed()) === page
  }

  /** The active page, provided that it can be used. */
  get usable(): Page {
    const page = this.active
    if (!page && this.context.browser()?.isConnected() === false)
      throw failure("browser_lost", "the browser has ended, or the connection to it was lost.")
    if (!page) throw failure("page_closed", "the page has been closed.")
    if (this.crashed.has(page))
      throw failure("page_crashed", `the page ${page.url()} has crashed.`, "It may have run out of memory.")
    return page
  }

  get url(): string {
    return this.active?.url() ?? ""
  }

  /** The site of a frame that is worked in counts as the page's own from then on. */
  adopt(frame: Frame): void {
    if (isWebAddress(frame.url())) this.framedSites.add(siteOf(frame.url()))
  }

  get adoptedSites(): number {
    return this.framedSites.size
  }

  isOwn(url: string): boolean {
    const site = siteOf(url)
    return site === siteOf(this.url) || this.framedSites.has(site)
  }

  /** A frame with no address of its own is its parent's. */
  isOwnFrame(frame: Frame): boolean {
    if (isWebAddress(frame.url())) return this.isOwn(frame.url())
    const parent = frame.parentFrame()
    return parent ? this.isOwnFrame(parent) : this.stack.includes(frame.page())
  }
}
