import { host } from "./Host.js"

/* The site's changes to its page. */

const watchers: Array<(records: ReadonlyArray<MutationRecord>) => void> = []

const tell = (all: ReadonlyArray<MutationRecord>): void => {
  const records = all.filter(({ addedNodes, removedNodes }) => (addedNodes[0] ?? removedNodes[0]) !== host)
  if (records.length > 0) for (const watcher of watchers) watcher(records)
}

const observer = new MutationObserver(tell)

export const onChange = (watcher: (typeof watchers)[number]): void => void watchers.push(watcher)

/** Tells of the changes so far, so that they are not put down to what comes next. */
export const flushChanges = (): void => tell(observer.takeRecords())

/** The document, or a shadow root that the person has come into. */
export const observe = (node: Node): void =>
  observer.observe(node, { subtree: true, childList: true, characterData: true, attributeOldValue: true })

export const addedBy = (records: ReadonlyArray<MutationRecord>): ReadonlyArray<Element> =>
  records.flatMap(({ addedNodes }) => [...addedNodes].filter((node) => node instanceof Element))
