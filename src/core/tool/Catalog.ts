import * as Context from "effect/Context"
import compareVersions from "semver/functions/compare.js"
import satisfies from "semver/functions/satisfies.js"
import { Diagnostic } from "../domain/Diagnostic.js"
import { nearest } from "../domain/Suggestion.js"
import type { Pack } from "./Pack.js"
import { nameOf, parseRef } from "./Ref.js"
import type { Implementation } from "./Tool.js"

export interface Entry {
  /** With an exact version. */
  readonly ref: string
  /** May throw a Diagnostic, as for a Recording that was edited by hand. */
  readonly load: () => Implementation
}

/** The Tools that refs can name, on shelves. An earlier shelf that has a fitting version hides the later ones. */
export type Catalog = ReadonlyArray<() => ReadonlyArray<Entry>>

export class CurrentCatalog extends Context.Reference<CurrentCatalog>()("browserflow/Catalog", {
  defaultValue: (): Catalog => [],
}) {}

export const entryOf = (tool: Implementation): Entry => ({ ref: tool.contract.ref, load: () => tool })

export const fromPacks = (packs: ReadonlyArray<Pack>): Catalog => {
  const entries = packs.flatMap((pack) => pack.tools.map((tool) => entryOf(tool.implementation)))
  const twin = entries.find(({ ref }, index) => entries.findIndex((other) => other.ref === ref) !== index)
  if (twin) throw new Diagnostic({ code: "tool.definition_invalid", message: `two Tools have the ref ${twin.ref}.` })
  return [() => entries]
}

export const entriesOf = (catalog: Catalog): ReadonlyArray<Entry> => catalog.flatMap((shelf) => shelf())

const versionOf = (entry: Entry): string => parseRef(entry.ref).range

const unknownTool = (catalog: Catalog, ref: string): Diagnostic => {
  const entries = entriesOf(catalog)
  const versions = new Set(entries.filter((entry) => nameOf(entry.ref) === nameOf(ref)).map(versionOf))
  const match = nearest(
    nameOf(ref),
    entries.map((entry) => nameOf(entry.ref)),
  )
  const remedy = ref.startsWith("browser:")
    ? `Record it with "browserflow record ${parseRef(ref).name} --ops FILE".`
    : ref.startsWith("flow:")
      ? `A step names a Flow by its file, such as ${parseRef(ref).name}.yaml.`
      : "A custom Tool must be in a Pack of browserflow.config.ts."
  const hint =
    versions.size > 0
      ? `Its versions are ${[...versions].sort(compareVersions).join(", ")}.`
      : `${match ? `Did you mean "${match}"?` : remedy} "browserflow tools" lists them all.`
  return new Diagnostic({ code: "tool.unknown", message: `there is no Tool ${ref}.`, hint })
}

/** The newest Tool that fits a ref. */
export const find = (catalog: Catalog, ref: string): Implementation => {
  const { range } = parseRef(ref)
  for (const shelf of catalog) {
    const newest = shelf()
      .filter((entry) => nameOf(entry.ref) === nameOf(ref) && satisfies(versionOf(entry), range))
      .sort((a, b) => compareVersions(versionOf(a), versionOf(b)))
      .at(-1)
    if (newest) return newest.load()
  }
  throw unknownTool(catalog, ref)
}
