import { REPORT, type Report, type Settings } from "../Protocol.js"

export const settings: Settings = { traces: false, learns: false, clocks: [] }

let deliver: (report: Report) => Promise<unknown> = async () => true

/** The binding is taken off the window before any script of the site's can see it. */
export const connect = (given: Settings): void => {
  Object.assign(settings, given)
  deliver = Reflect.get(window, REPORT) ?? deliver
  Reflect.deleteProperty(window, REPORT)
}

/** The report is out of the page by the time this returns, so a navigation cannot lose it. */
export const report = (news: Report): Promise<unknown> => deliver(news).catch(() => false)
