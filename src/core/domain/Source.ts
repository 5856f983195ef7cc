import type { Code } from "./Codes.js"
import { Diagnostic } from "./Diagnostic.js"
import { formatPath, type Path } from "./Json.js"

export interface Position {
  readonly file?: string
  readonly line?: number
  readonly column?: number
}

/** A place in a value: its path, and either its key or a piece of its text. */
export interface Place {
  readonly path: Path
  readonly key?: boolean
  readonly text?: string
}

/** A value that someone wrote, which knows where each of its parts was written. */
export interface Source {
  readonly value: unknown
  /** Where it stands, if it is a part of another. */
  readonly within?: Path
  readonly locate: (place: Place) => Position
}

/** A value that came from code. */
export const fromValue = (value: unknown): Source => ({ value, locate: () => ({}) })

export interface Problem {
  readonly code: Code
  readonly message: string
  readonly hint?: string | undefined
}

/** A Diagnostic that starts with `file:line:column`, which editors and terminals can follow. */
export const problemAt = (position: Position, problem: Problem): Diagnostic => {
  const prefix = [position.file, position.line, position.column].filter((part) => part !== undefined).join(":")
  return new Diagnostic({
    ...problem,
    ...position,
    message: prefix ? `${prefix}: ${problem.message}` : problem.message,
  })
}

export const problemIn = (source: Source, place: Place, problem: Problem): Diagnostic => {
  const position = source.locate(place)
  const path = [...(source.within ?? []), ...place.path]
  const isLocated = position.line !== undefined || path.length === 0
  return problemAt(position, isLocated ? problem : { ...problem, message: `${formatPath(path)}: ${problem.message}` })
}
