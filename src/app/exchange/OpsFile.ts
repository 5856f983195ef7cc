import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { stringify } from "yaml"
import type { Recipe } from "../../authoring/exchange/Ops.js"
import { DEFAULT_PAGE_SETTINGS, type PageSettings } from "../../core/capability/Browser.js"
import type { Work } from "../../core/domain/Diagnostic.js"
import { own, toJson } from "../../core/domain/Json.js"
import { indented } from "../../host/Files.js"
import { writeOut } from "../Paths.js"

type SomeSettings = { readonly [Key in keyof PageSettings]?: PageSettings[Key] | undefined }

/** An ops file, and what `record` must be given beside it. */
export interface OpsFile {
  readonly content: string
  /** How many it has. */
  readonly ops: number
  readonly name: string
  readonly task: string
  /** For each input that is no secret, where one is known. One that is left to its default has no entry. */
  readonly examples: Readonly<Record<string, string | undefined>>
  readonly secrets: ReadonlyArray<string>
  /** Only those that are not the default. */
  readonly page: SomeSettings
  readonly login?: string | undefined
  readonly mode: Recipe["mode"]
}

export const unusual = (page: SomeSettings): SomeSettings =>
  Object.fromEntries(
    Object.entries(page).filter(([key, value]) => !isDeepStrictEqual(value, own({ ...DEFAULT_PAGE_SETTINGS }, key))),
  )

/** Gives the text: YAML where the file's name asks for it, and otherwise JSON, which is right under either name. */
export const writeOps = (ops: unknown, out: string | undefined): Work<string> => {
  const content = /\.ya?ml$/i.test(out ?? "") ? stringify(toJson(ops), { lineWidth: 0 }) : indented(ops)
  return Effect.as(writeOut(out, content), content)
}
