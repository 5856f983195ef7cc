import type { Link, Provenance } from "../Protocol.js"
import { childNodesOf, isElement, lineOf } from "../query/Dom.js"
import { watchAnimations } from "./Animations.js"
import { type Cause, currentCause, enter, latest, lentPorts, scriptCause } from "./Cause.js"
import { doubt, swapsText } from "./Clocks.js"
import { intercept, now, watchInstances, watchProperty } from "./Intercept.js"

/* Which work has changed which part of the page. */

interface Change {
  readonly cause: Cause
  readonly at: number
}

const MOST_STEPS = 3
const READ_ATTRIBUTES = ["src", "href", "value", "content", "datetime", "title", "aria-label"]

/** By the node that was added or written to. */
const changes = new WeakMap<Node, Change>()
/** By the element that was put into the page, with all that is in it. */
const insertions = new WeakMap<Node, Change>()
/** The times of the latest changes inside an element that timers and messages made. */
const steps = new WeakMap<Node, ReadonlyArray<number>>()

const isPaced = ({ links }: Cause): boolean =>
  links.some(({ by }) => by === "timer" || by === "stream" || by === "channel")

const note = (node: Node, change: Change): void => {
  changes.set(node, change)
  if (isPaced(change.cause)) steps.set(node, [...new Set([...(steps.get(node) ?? []), change.at])].slice(-MOST_STEPS))
}

const noteAll = (records: ReadonlyArray<MutationRecord>): void => {
  const change = { cause: currentCause(), at: now() }
  if (records.length > 0) change.cause.onEffect?.()
  if (change.cause.clock && !records.every(swapsText)) doubt(change.cause.clock)
  for (const { target, addedNodes } of records) {
    note(target, change)
    for (const node of addedNodes) (isElement(node) ? insertions : changes).set(node, change)
  }
}

const observer = new MutationObserver(noteAll)

export const trace = (root: Node): void =>
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: READ_ATTRIBUTES })

/** Frameworks put off their drawing by a message to themselves. */
const followPorts = (): void => {
  const queues = new WeakMap<object, Array<Cause>>()
  watchInstances<MessageChannel>("MessageChannel", ({ port1, port2 }) => {
    for (const [from, to] of [
      [port1, port2],
      [port2, port1],
    ] as const) {
      const queue: Array<Cause> = []
      queues.set(from, queue)
      to.addEventListener("message", ({ data }) => {
        const hear = lentPorts.get(from)
        if (hear) hear(data)
        else enter(queue.shift() ?? { links: [] })
      })
    }
  })
  intercept(MessagePort.prototype, "postMessage", (call, _, port) => {
    const queue = queues.get(port)
    // A port that was handed to a worker takes nothing off its queue.
    if (queue && queue.length < 100) queue.push(currentCause())
    return call()
  })
}

export const watchChanges = (): void => {
  trace(document)
  followPorts()
  intercept(Element.prototype, "attachShadow", (call) => {
    const root = call()
    if (root instanceof ShadowRoot && root.host.localName !== "browserflow-toolbar") trace(root)
    return root
  })
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement])
    for (const key of ["value", "checked"])
      watchProperty<Element>(prototype, key, "set", (field) => {
        currentCause().onEffect?.()
        doubt(currentCause().clock)
        note(field, { cause: currentCause(), at: now() })
      })
  watchAnimations()
  addEventListener("load", () => enter({ links: [{ by: "load" }] }))
  // A script's load event does not reach the window.
  document.addEventListener(
    "load",
    ({ target }) => target instanceof HTMLScriptElement && target.async && enter(scriptCause(target.src)),
    true,
  )
}

type Traced = Omit<Provenance, "open" | "heard" | "askedAgo">

/** What has made some elements what they are now: the work that put them into the page, and all that changed them since. */
export const changesOf = (elements: ReadonlyArray<Element>, open: ReadonlyArray<Link>): Traced => {
  noteAll(observer.takeRecords())
  const found = new Set<Change>()
  const times = new Set<number>()
  const visit = (node: Node, since: number): void => {
    const inserted = insertions.get(node)
    const start = Math.max(since, inserted?.at ?? 0)
    for (const change of [inserted, changes.get(node)]) if (change && change.at >= start) found.add(change)
    for (const at of steps.get(node) ?? []) times.add(at)
    if (isElement(node)) for (const child of childNodesOf(node)) visit(child, start)
  }
  for (const element of elements) {
    const around = lineOf(element).flatMap((box) => insertions.get(box) ?? [])
    const last = around.reduce<Change | undefined>((a, b) => (a && a.at >= b.at ? a : b), undefined)
    if (last) found.add(last)
    visit(element, last?.at ?? 0)
  }
  const links = new Map<string, Traced["links"][number]>()
  const ordered = [...found].sort((a, b) => a.at - b.at)
  for (const { cause, at } of ordered) {
    doubt(cause.clock)
    for (const link of cause.links) {
      const isLatest = link.by === "request" ? cause.actedAt === latest.action : at > latest.question
      const isAlive =
        link.by === "timer"
          ? (cause.loop?.alive ?? 0) > 0
          : link.by === "stream" && open.some(({ url }) => url === link.url)
      links.set(JSON.stringify(link), { ...link, isLatest, isAlive })
    }
  }
  const changedAt = ordered.at(-1)?.at ?? 0
  return {
    links: [...links.values()],
    hasActed: latest.action > 0,
    hasChangedSinceAction: changedAt > latest.action,
    steps: Math.min(MOST_STEPS, [...times].filter((at) => at > latest.question).length),
    restedFor: now() - changedAt,
  }
}
