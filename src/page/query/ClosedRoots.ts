import { intercept } from "../work/Intercept.js"

/* A closed shadow root hides nothing from a person, so it hides nothing from us. */

export const openShadowRoots = (): void =>
  intercept(Element.prototype, "attachShadow", (call, [init]) => {
    try {
      return call([Object.create(Object(init), Object(init).mode === "closed" ? { mode: { value: "open" } } : {})])
    } catch {
      // The markup has declared a root, which is handed over only in its own mode.
      return reveal(call())
    }
  })

const declared = new WeakMap<EventTarget, ShadowRoot>()
let hasDeclared = false

/** The browser ends an event's path at the host of a closed root. This is the rest, by the pointer or by the focus. */
const pathInside = (event: Event, host: EventTarget | undefined): ReadonlyArray<EventTarget> => {
  const root = host && (declared.get(host) ?? (host instanceof Element && host.shadowRoot))
  if (!root) return []
  const isPointed = event instanceof MouseEvent && (event.detail > 0 || event.type !== "click")
  const inner = isPointed ? root.elementFromPoint(event.clientX, event.clientY) : root.activeElement
  if (!inner || !root.contains(inner)) return []
  const path = [...pathInside(event, inner)]
  for (let node: Node | null = inner; node; node = node.parentNode) path.push(node)
  return path
}

const actAsOpen = (): void => {
  intercept(Event.prototype, "composedPath", (call, _, event) => {
    const path = call()
    return Array.isArray(path) && event.composed && declared.has(path[0])
      ? [...pathInside(event, path[0]), ...path]
      : path
  })
  const slots = Object.getOwnPropertyDescriptor(Element.prototype, "assignedSlot")
  Object.defineProperty(Element.prototype, "assignedSlot", {
    get(this: Element): unknown {
      const all = declared.get(this.parentElement ?? this)?.querySelectorAll("slot") ?? []
      return [...all].find((slot) => slot.assignedElements().includes(this)) ?? slots?.get?.call(this)
    },
  })
}

/** A root that the markup has declared closed cannot be opened, so it is made to act as an open one. */
export const reveal = (root: unknown): unknown => {
  if (!(root instanceof ShadowRoot) || declared.has(root.host)) return root
  if (!hasDeclared) actAsOpen()
  hasDeclared = true
  declared.set(root.host, root)
  Object.defineProperty(root.host, "shadowRoot", { value: root, configurable: true })
  return root
}
