import * as Effect from "effect/Effect"
import { usage, type Work } from "../../../core/domain/Diagnostic.js"
import { quote } from "../../../core/domain/Text.js"
import { promised } from "../../../host/Promises.js"
import { Workspace } from "../../../host/workspace/Workspace.js"
import { patience } from "../Patience.js"
import { pageOf } from "./Page.js"
import type { Results } from "./Results.js"
import { fileOf } from "./Save.js"
import { type Selection, select } from "./Select.js"
import type { Layout } from "./Table.js"
import type { ResultsView } from "./Views.js"

/** A file for the browser to save. */
export class Attachment {
  constructor(
    readonly name: string,
    readonly content: string | Uint8Array,
  ) {}
}

const wishesIn = (query: URLSearchParams): readonly [Layout, Selection] => {
  const [list, key, find, status, change, sort] = ["list", "key", "find", "status", "change", "sort"].map(
    (name) => query.get(name) ?? undefined,
  )
  return [
    { list, key },
    { find, status, change, sort, isDescending: query.get("order") === "descending" },
  ]
}

export const showResults = (results: Results, query: URLSearchParams): Work<ResultsView, Workspace> =>
  Effect.gen(function* () {
    const [layout, selection] = wishesIn(query)
    const { table, isPartial } = yield* results.table(layout, patience())
    const page = pageOf((yield* Workspace).folder, table, select(table, selection), Number(query.get("from")) || 0)
    return { ...page, isPartial }
  })

/** All the lines that are selected, once every Journal has been read. */
export const saveResults = (results: Results, format: string, query: URLSearchParams): Work<Attachment> =>
  Effect.gen(function* () {
    if (format !== "csv" && format !== "xlsx")
      return yield* usage(`results are saved as csv or xlsx, not as ${quote(format)}.`)
    const [layout, selection] = wishesIn(query)
    const { table } = yield* results.table(layout)
    const file = {
      name: `${results.flow.replace(/[^\w.-]+/g, "-") || "results"}.${format}`,
      areChanges: !!selection.change,
    }
    return new Attachment(file.name, yield* promised(() => fileOf(results, table, select(table, selection), file)))
  })
