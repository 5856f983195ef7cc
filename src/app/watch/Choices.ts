import * as Effect from "effect/Effect"
import type { Work } from "../../core/domain/Diagnostic.js"
import { formatPath, isList, isObject, type Json, own, type Path } from "../../core/domain/Json.js"
import { alternatives, child, keysOf, type Shape, UNKNOWN } from "../../core/tool/Shape.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import type { Subject } from "./Request.js"
import { openSubject } from "./Subject.js"

const MAX_DEPTH = 6
const MAX_PARTS = 200

/** A part of an output that a Condition can name by its `path`. */
export interface Choice {
  readonly path: Path
  readonly label: string
}

export interface Choices {
  /** For `below` and `above`, with their values in the example. */
  readonly numbers: ReadonlyArray<Choice & { readonly value?: number }>
  /** For `rows`, with the fields that could tell the rows apart. */
  readonly lists: ReadonlyArray<Choice & { readonly keys: ReadonlyArray<string> }>
  /** For `change`, beside the whole output. */
  readonly fields: ReadonlyArray<Choice>
  /** If so, the request needs `allowCommits`. */
  readonly canCommit: boolean
}

/** A price is known by its own name, and not by that of its amount. */
export const labelOf = (path: Path): string =>
  formatPath(path.length > 1 && path.at(-1) === "amount" ? path.slice(0, -1) : path) || "the result"

/** What a contract says of one part of the output, and what an example has there. */
interface Part {
  readonly path: Path
  readonly shape: Shape
  readonly value: Json | undefined
}

const fieldsOf = ({ path, shape, value }: Part): ReadonlyArray<Part> =>
  [...new Set([...keysOf(shape), ...Object.keys(isObject(value) ? value : {})])].slice(0, MAX_PARTS).map((key) => ({
    path: [...path, key],
    shape: child(shape, key) ?? UNKNOWN,
    value: isObject(value) ? own(value, key) : undefined,
  }))

const partsOf = (part: Part): ReadonlyArray<Part> =>
  [part, ...(part.path.length < MAX_DEPTH ? fieldsOf(part).flatMap(partsOf) : [])].slice(0, MAX_PARTS)

const is = (type: "number" | "string", { shape, value }: Part): boolean =>
  typeof value === type || alternatives(shape).some((member) => member.type === type)

/** Without a field that some row of the example lacks, or that two share. */
const keysIn = ({ shape, value }: Part): ReadonlyArray<string> => {
  const rows = isList(value) ? value.filter(isObject) : []
  const tellsApart = (key: string): boolean => new Set(rows.flatMap((row) => own(row, key) ?? [])).size === rows.length
  return fieldsOf({ path: [], shape: child(shape, 0) ?? UNKNOWN, value: rows[0] })
    .flatMap((field) => (is("string", field) || is("number", field) ? `${field.path[0]}` : []))
    .filter(tellsApart)
}

/** What can be watched in the output of a Tool or a Flow. `example`, a Run's output, adds what its contract does not say. */
export const choicesFor = (subject: Subject, example?: Json): Work<Choices, Workspace> =>
  Effect.map(openSubject(subject), ({ output, canCommit }) => {
    const whole = { path: [], shape: output, value: example }
    const parts = partsOf(whole)
    const choiceOf = ({ path }: Part): Choice => ({ path, label: labelOf(path) })
    return {
      numbers: parts
        .filter((part) => is("number", part))
        .map((part) => ({ ...choiceOf(part), ...(typeof part.value === "number" && { value: part.value }) })),
      lists: parts.map((part) => ({ ...choiceOf(part), keys: keysIn(part) })).filter(({ keys }) => keys.length > 0),
      fields: fieldsOf(whole).map(choiceOf),
      canCommit,
    }
  })
