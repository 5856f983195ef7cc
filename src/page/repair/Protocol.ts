import type { Reading } from "../../core/capability/Browser.js"
import type { By, Finder, Row } from "../../core/domain/Locator.js"
import type { Target } from "../../core/domain/Target.js"

/** The key of the surveyor on `window`, for `Symbol.for`. */
export const SURVEYOR = "browserflow.repair"

/** What an element is wanted for. Its targets have their placeholders filled in. */
export interface Question {
  /** An op's name, or else `frame`, `drop`, `rows`, `turn` or `none`. */
  readonly use: string
  readonly reads?: Reading | undefined
  /** The texts that told the element from its look-alikes. */
  readonly row?: Row | undefined
  /** The place that the author named in words. */
  readonly scope?: Target | undefined
  /** A target that runs as written. Only what a small change of it would find is a candidate. */
  readonly meant?: Target | undefined
  /** For a field: the rows of its list. */
  readonly each?: Target | undefined
  /** For a field that takes every match in its row. */
  readonly all?: boolean | undefined
  /** For the rows of a list: its fields. */
  readonly fields?: ReadonlyArray<Target> | undefined
  /** The elements of other ops, or the other fields of a row. */
  readonly taken?: ReadonlyArray<Finder> | undefined
}

/** What a Run would make of a finder now. Elements are known by numbers, which last as long as their document. */
export interface Standing {
  readonly status: "found" | "drifted" | "missing" | "ambiguous" | "disputed"
  readonly matches: ReadonlyArray<number>
}

export type Facts = Readonly<Partial<Record<By, string>>>

/** An element of today's page. */
export interface Candidate {
  readonly id: number
  /** Shared by those that amount to one element: links to one destination, or a value and its wrappers. */
  readonly identity: number | string
  readonly parent?: number | undefined
  readonly tag: string
  readonly role: string
  readonly facts: Facts
  /** What the op would read from it. */
  readonly cell?: string | null | undefined
  /** The first texts of its row or card. */
  readonly beside: ReadonlyArray<string>
  /** What the boxes around it are called, in their markup and their headings. */
  readonly place: string
  readonly isInRow?: boolean | undefined
  readonly isInScope?: boolean | undefined
  readonly isTaken?: boolean | undefined
  /** It sends the form that has the focus. */
  readonly submits?: boolean | undefined
  /** The share of a list's fields that it has. */
  readonly fit?: number | undefined
  readonly rewrites?: ReadonlyArray<Rewrite> | undefined
}

/** A target that runs as written, changed so that it finds a candidate. */
export interface Rewrite {
  readonly target: Target
  /** The part of the old target that said where to look, and has been replaced. */
  readonly movedFrom?: Target | undefined
  /** Its `nth` does not count the rows that the page shows. */
  readonly isOutOfTurn?: boolean | undefined
}

/** What the window says while a person is to point. */
export interface Plea {
  readonly words: string
  /** Why their last try would not do. */
  readonly note: string
}

/** The elements that a person's press may mean, the likeliest first. */
export type Pointed = ReadonlyArray<number> | "cancelled"
