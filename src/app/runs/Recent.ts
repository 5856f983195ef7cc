/** Keeps the few values that were used last. */
export class Recent<A> {
  private readonly values = new Map<string, A>()

  constructor(private readonly most: number) {}

  get(key: string): A | undefined {
    const value = this.values.get(key)
    return value === undefined ? undefined : this.set(key, value)
  }

  set(key: string, value: A): A {
    this.values.delete(key)
    this.values.set(key, value)
    const [oldest = key] = this.values.keys()
    if (this.values.size > this.most) this.values.delete(oldest)
    return value
  }
}

/** Works a value out once for each object, and lets go of it with the object. */
export const oncePer = <K extends object, A>(make: (key: K) => A): ((key: K) => A) => {
  const made = new WeakMap<K, { readonly value: A }>()
  return (key) => {
    const known = made.get(key) ?? { value: make(key) }
    made.set(key, known)
    return known.value
  }
}
