/* Numbers for elements. They go on from one document to the next, so an old one never names a new element. */

const refs = new WeakMap<Element, number>()
const elements = new Map<number, WeakRef<Element>>()
let next = 1

export const countFrom = (first: number): void => {
  next = first
}

export const nextRef = (): number => next

export const knownRefOf = (element: Element): number | undefined => refs.get(element)

export const refOf = (element: Element): number => {
  const ref = refs.get(element) ?? next++
  refs.set(element, ref)
  elements.set(ref, new WeakRef(element))
  return ref
}

export const elementOf = (ref: number): Element | undefined => {
  const element = elements.get(ref)?.deref()
  return element?.isConnected ? element : undefined
}
