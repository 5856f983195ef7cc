const RefTypeId: unique symbol = Symbol.for("browserflow/Reference")

/** A value that a Run will have, as a Flow's callbacks see it at compile time. */
export interface Pending<T> {
  readonly [RefTypeId]: () => T
}

/** A pending value whose fields are pending too. */
export type Reference<T> = Pending<T> &
  ([T] extends [never]
    ? unknown
    : NonNullable<T> extends ReadonlyArray<infer Item>
      ? { readonly [index: number]: Reference<Item> }
      : NonNullable<T> extends object
        ? { readonly [K in keyof NonNullable<T>]-?: Reference<NonNullable<T>[K]> }
        : unknown)

/** A value in which any part may be pending. */
export type Template<T> = Pending<T> | (T extends object ? { readonly [K in keyof T]: Template<T[K]> } : T)

/** The value that a template stands for. An `expr` without a type stands for an unknown one. */
export type Resolved<T> =
  T extends Pending<infer Value>
    ? [Value] extends [never]
      ? unknown
      : Value
    : T extends object
      ? { readonly [K in keyof T]: Resolved<T[K]> }
      : T

/** The same value as a later callback sees it: an `expr` without a type fits anywhere. */
export type Deferred<T> =
  T extends Pending<infer Value> ? Value : T extends object ? { readonly [K in keyof T]: Deferred<T[K]> } : T
