/* What a page looked like, as data. It is never markup, so nothing in it can be parsed into something else. */

export const SNAPSHOT_FORMAT = 1

/** In a style sheet or an attribute, this and a number stand for one of the snapshot's `assets`. */
export const ASSET = "asset:"

/** The attribute that lists the pseudo-classes, such as `hover`, that an element was in. */
export const STATE = "data-browserflow-state"

/** Elements that run, load or redirect something, or hold what only scripts read. */
export const UNSAFE_TAG =
  /^(script|noscript|template|meta|base|link|title|source|track|param|object|embed|applet|portal|fencedframe|set|animate\w*|handler)$/i

/** The attributes that decide how an element looks. None of them names an address. */
export const PRESENTATIONAL: ReadonlySet<string> = new Set(
  `class id style lang dir hidden slot part exportparts role type open disabled readonly required multiple size rows cols wrap
  placeholder label alt width height colspan rowspan span start reversed min max low high optimum step popover align valign
  bgcolor color face border cellpadding cellspacing nowrap frameborder noshade clear hspace vspace text viewBox
  preserveAspectRatio d points x y x1 x2 y1 y2 cx cy r rx ry dx dy transform fill fill-rule fill-opacity clip-rule clip-path
  mask filter stroke stroke-width stroke-linecap stroke-linejoin stroke-dasharray stroke-dashoffset stroke-opacity opacity
  offset stop-color stop-opacity gradientUnits gradientTransform patternUnits text-anchor dominant-baseline font-size
  font-family font-weight display visibility`.split(/\s+/),
)

/** An element that the op found, one of several that matched, or one that nearly did. */
export type MarkKind = "element" | "match" | "near"

export interface Mark {
  readonly kind: MarkKind
  /** An index into its document's `nodes`, or -1 where the snapshot ends before it. */
  readonly node: number
  readonly label: string
}

/** An element, a text, or with the tag `#shadow` a shadow root. */
export interface SnapshotNode {
  /** The index of an earlier node, or -1 for the root. */
  readonly parent: number
  readonly tag?: string | undefined
  readonly svg?: boolean | undefined
  readonly attributes?: Readonly<Record<string, string>> | undefined
  /** Of a text, or what a field holds. */
  readonly text?: string | undefined
  /** A box that is ticked, or an option that is selected. */
  readonly chosen?: boolean | undefined
  /** A modal dialog, or a popover that shows. */
  readonly onTop?: boolean | undefined
  readonly scroll?: readonly [left: number, top: number] | undefined
  /** Indexes into `assets`: the sheet of a `style`, or those that a root has adopted. */
  readonly sheets?: ReadonlyArray<number> | undefined
  readonly frame?: SnapshotDocument | undefined
}

export interface SnapshotDocument {
  readonly quirks: boolean
  readonly nodes: ReadonlyArray<SnapshotNode>
  readonly marks: ReadonlyArray<Mark>
}

/** Just before an action, after a call, or where it failed. */
export type Moment = "before" | "after" | "failure"

export interface Snapshot {
  readonly format: typeof SNAPSHOT_FORMAT
  readonly moment: Moment
  readonly url: string
  readonly viewport: { readonly width: number; readonly height: number }
  /** False where the context held a secret or a login, since pixels cannot be scrubbed. */
  readonly pictures: boolean
  /** The page was larger than a snapshot may be. */
  readonly cut: boolean
  readonly document: SnapshotDocument
  /** Style sheets, and images and fonts as `data:` addresses. */
  readonly assets: ReadonlyArray<string>
}
