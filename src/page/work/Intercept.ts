/* The browser's own timers, taken before the page or we replace them. */
export const later = setTimeout.bind(globalThis)
export const nextFrame = requestAnimationFrame.bind(globalThis)
export const now: () => number = performance.now.bind(performance)

type Around<Owner> = (
  call: (args?: ReadonlyArray<unknown>) => unknown,
  args: ReadonlyArray<unknown>,
  self: Owner,
) => unknown

/** Replaces a function with one that looks the same to the page. */
export const intercept = <Owner extends object, Key extends keyof Owner>(
  owner: Owner,
  key: Key,
  around: Around<Owner>,
): void => {
  const original = owner[key]
  if (typeof original !== "function") return
  owner[key] = new Proxy(original, {
    apply: (target, self, args) => around((given = args) => Reflect.apply(target, self, given), args, self),
  })
}

/** Tells of each reading or setting of a property, once it is done. */
export const watchProperty = <Owner extends object>(
  owner: Owner,
  key: string,
  access: "get" | "set",
  after: (self: Owner, value: unknown) => unknown,
): void => {
  const descriptor = Object.getOwnPropertyDescriptor(owner, key)
  if (!descriptor) return
  intercept(descriptor, access, (call, _, self) => {
    const value = call()
    // An accessor is called on an instance of the owner, and not on its descriptor.
    after(self as Owner, value)
    return value
  })
  Object.defineProperty(owner, key, descriptor)
}

/** Tells of each new instance of a class of the browser's. */
export const watchInstances = <Instance extends object>(
  name: string,
  after: (instance: Instance, args: ReadonlyArray<unknown>) => void,
): void => {
  const original: unknown = Reflect.get(window, name)
  if (typeof original !== "function") return
  const watched = new Proxy(original, {
    construct: (target, args, newTarget) => {
      const instance: Instance = Reflect.construct(target, args, newTarget)
      after(instance, args)
      return instance
    },
  })
  Reflect.set(window, name, watched)
  original.prototype.constructor = watched
}
