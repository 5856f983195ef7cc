import { Diagnostic } from "../domain/Diagnostic.js"
import { digestOf } from "../domain/Digest.js"
import { isList, isRecord, type JsonObject, own, type Path } from "../domain/Json.js"
import { fromValue, type Problem, problemIn, type Source } from "../domain/Source.js"
import { quote } from "../domain/Text.js"
import type { Compiled, Draft } from "./Compile.js"
import type { FlowSpec, UseSpec } from "./FlowSpec.js"

/* The Flows that steps use. In a FlowSpec, such a `use` is `flow:NAME`, and its digest is a key of `flows`. */

export const FLOW_KIND = "flow:"
export const MAX_FLOWS = 100
const MAX_DEPTH = 8

/** Where a Flow stands among those that are compiled together. */
export interface Nesting {
  /** The names of the Flows that lead to it, outermost first. */
  readonly callers: ReadonlyArray<string>
  /** The `flows` of the FlowSpec that it is part of. */
  readonly stored: JsonObject
  /** By Draft or by digest. Many ways may lead to one Flow. */
  readonly compiled: Map<Draft | string, Compiled>
}

/** A `use` that names a Flow, with where it stands. */
interface Site {
  readonly draft: Pick<Draft, "source" | "flows">
  readonly flow: FlowSpec
  readonly use: UseSpec
  readonly path: Path
  readonly nesting: Nesting
}

const isFile = (use: string): boolean => /\.(ya?ml|json|[cm]?[jt]s)$/i.test(use)

/** A Pack of a user's own may have the kind `flow` too, and its refs have a version once they are pinned. */
export const namesFlow = ({ use, digest }: UseSpec, draft: Draft): boolean =>
  isFile(use) || (use.startsWith(FLOW_KIND) && !use.includes("@") && (digest ?? draft.flows?.(use)) !== undefined)

/** The files that a Flow's steps name, before it is checked. */
export const filesUsedBy = ({ source: { value } }: Draft): ReadonlyArray<string> =>
  (isRecord(value) ? [value.steps, value.onFailure] : [])
    .flatMap((steps) => (isList(steps) ? steps : []))
    .flatMap((step) => (isRecord(step) ? [step.use, isRecord(step.verify) && step.verify.use] : []))
    .filter((use) => typeof use === "string")
    .filter(isFile)

const refuse = ({ draft, path }: Site, problem: Partial<Problem> & Pick<Problem, "message">): Diagnostic =>
  problemIn(draft.source, { path: [...path, "use"] }, { code: "flow.invalid", ...problem })

const circle = (site: Site, names: ReadonlyArray<string>): Diagnostic =>
  refuse(site, {
    message: `a Flow cannot use itself: ${names.join(" → ")}.`,
    hint: "If these are different Flows, give each a name of its own.",
  })

const tooDeep = (site: Site, names: ReadonlyArray<string>): Diagnostic =>
  refuse(site, { message: `Flows may be nested ${MAX_DEPTH} deep at most: ${names.join(" → ")}.` })

const changed = (site: Site): Diagnostic =>
  refuse(site, {
    code: "tool.digest_mismatch",
    message: `${site.use.use} is pinned to ${site.use.digest}, and no such Flow is here.`,
    hint: "Compile the Flow again.",
  })

const nameIn = ({ value }: Source): string => (isRecord(value) ? `${value.name}` : "")

const draftAt = (site: Site, stored: JsonObject): Draft => {
  const { use, digest = "" } = site.use
  if (!isFile(use) && digest) {
    const spec = own(stored, digest)
    if (spec === undefined || digestOf(spec) !== digest) throw changed(site)
    return { source: fromValue(spec), tools: [] }
  }
  try {
    const draft = site.draft.flows?.(use)
    if (draft) return draft
  } catch (error) {
    // A fault that has a place of its own is reported there.
    throw Diagnostic.is(error) && error.line === undefined ? refuse(site, error.toJSON()) : error
  }
  throw refuse(site, {
    message: `the Flow ${quote(use)} is not at hand.`,
    hint: `In a program, give it to Flow.fromYaml in its third argument. A Flow may use ${MAX_FLOWS} others at most.`,
  })
}

export const usedFlow = (site: Site, compile: (draft: Draft, nesting: Nesting) => Compiled): Compiled => {
  const { flow, use, nesting } = site
  const stored = flow.flows ?? nesting.stored
  const draft = draftAt(site, stored)
  const callers = [...nesting.callers, flow.name]
  const name = nameIn(draft.source)
  if (callers.includes(name)) throw circle(site, [...callers, name])
  if (callers.length >= MAX_DEPTH) throw tooDeep(site, [...callers, name])
  const key = (!isFile(use.use) && use.digest) || draft
  const used = nesting.compiled.get(key) ?? compile(draft, { ...nesting, callers, stored })
  nesting.compiled.set(key, used)
  return used
}

const longest = new WeakMap<Compiled, ReadonlyArray<string>>()

/** The names along the longest way down from a Flow. */
const longestFrom = (compiled: Compiled): ReadonlyArray<string> => {
  const ways = longest.has(compiled) ? [] : [...compiled.flows.values()].map(longestFrom)
  const way = longest.get(compiled) ?? [compiled.spec.name, ...(ways.sort((a, b) => b.length - a.length)[0] ?? [])]
  longest.set(compiled, way)
  return way
}

/** A Flow that was compiled for an earlier step has not been held to this one's callers. `count` is of all so far. */
export const checkNesting = (site: Site, used: Compiled, digest: string, count: number): void => {
  const { flow, use, nesting } = site
  const way = [...nesting.callers, flow.name, ...longestFrom(used)]
  if (way.length > MAX_DEPTH) throw tooDeep(site, way)
  // With one name, two Flows would have the same once keys, and the inner would wait for the outer.
  if (Object.values(used.spec.flows ?? {}).some((spec) => nameIn(fromValue(spec)) === flow.name))
    throw circle(site, [flow.name, used.spec.name, "…", flow.name])
  if (count > MAX_FLOWS) throw refuse(site, { message: `a Flow may use ${MAX_FLOWS} others at most.` })
  if (use.digest !== undefined && use.digest !== digest) throw changed(site)
}
