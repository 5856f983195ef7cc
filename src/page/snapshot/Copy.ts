import type { FieldReading } from "../../core/capability/Browser.js"
import type { Finder } from "../../core/domain/Locator.js"
import type { MarkKind, SnapshotNode } from "../../core/domain/Snapshot.js"
import type { Sketch } from "../query/NearMisses.js"

/* What the process asks of a document, and what it gets: a copy that has yet to be scrubbed. */

/** The name of the symbol under which a window keeps its Entries. */
export const ENTRIES = "browserflow.entries"

export interface Entries {
  /** Whether the text that is entered now is a secret. */
  isSecret: boolean
  /** Those that took one. */
  readonly fields: WeakSet<EventTarget>
}

export interface Subject {
  /** The iframes that lead to the element, outermost first, and then the element. */
  readonly path: ReadonlyArray<Finder>
  readonly op: string
  /** Of a list: what is read in each row. */
  readonly fields?: ReadonlyArray<FieldReading> | undefined
  /** In place of the element: those of its document that a repair knows by these numbers. Each is labelled with its rank. */
  readonly candidates?: ReadonlyArray<number> | undefined
}

export interface Order {
  readonly subjects: ReadonlyArray<Subject>
  readonly nearMisses: boolean
  readonly pictures: boolean
  /** How many nodes, and how many characters of text and attributes, may still be taken. */
  readonly nodes: number
  readonly characters: number
}

export interface CopiedSheet {
  readonly url?: string | undefined
  /** Absent where the sheet is another origin's, which a page may not read. */
  readonly text?: string | undefined
  readonly media: string
}

export interface CopiedNode extends Omit<SnapshotNode, "frame"> {
  /** The address of the image that it shows. */
  readonly picture?: string | undefined
}

export interface Copy {
  readonly base: string
  readonly quirks: boolean
  readonly nodes: ReadonlyArray<CopiedNode>
  readonly sheets: ReadonlyArray<CopiedSheet>
  readonly marks: ReadonlyArray<{ readonly kind: MarkKind; readonly node: number; readonly sketch: Sketch }>
  readonly frames: ReadonlyArray<{ readonly node: number; readonly subjects: ReadonlyArray<Subject> }>
  readonly characters: number
  readonly cut: boolean
}

/** The copy as JSON, which crosses to the process far faster than an object, and the elements of its `frames`. */
export type Copier = (order: Order) => { readonly json: string; readonly frames: ReadonlyArray<Element> }
