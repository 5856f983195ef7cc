/* The one element that capture adds to a page. */

export const host = document.createElement("browserflow-toolbar")

export const root = host.attachShadow({ mode: "open" })

let isHidden = false
Object.defineProperty(host, "shadowRoot", { get: () => (isHidden ? null : root) })

/** To all that looks at the page meanwhile, the host is an empty element without a box. */
export const withoutToolbar = <A>(look: () => A): A => {
  const wasHidden = isHidden
  isHidden = true
  try {
    return look()
  } finally {
    isHidden = wasHidden
  }
}

export const isOnToolbar = (event: Event): boolean => event.composedPath().includes(host)

/** Without markup, which Trusted Types would refuse. A string among the children stays text. */
export const make = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: ReadonlyArray<Node | string>
): HTMLElementTagNameMap[Tag] => {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

/** A popover is drawn above the whole page, whatever that clips or transforms. */
export const layer = make("div", { className: "layer", popover: "manual" })
root.append(layer)

/** All that is outside a modal dialog is inert, so the host follows the topmost one. */
export const mount = (): void => {
  const focused = root.activeElement ? host : document.activeElement
  const modal =
    (focused?.shadowRoot?.querySelector("dialog:modal") ?? focused?.closest("dialog:modal")) ||
    [...document.querySelectorAll("dialog:modal")].at(-1) ||
    (host.parentElement?.matches("dialog:modal") ? host.parentElement : undefined)
  const parent = modal ?? (document.body && document.documentElement)
  if (parent && host.parentNode !== parent) parent.append(host)
  if (host.isConnected && !layer.matches(":popover-open")) layer.showPopover()
}
