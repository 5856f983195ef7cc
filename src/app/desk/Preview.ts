import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { attempt, type Work } from "../../core/domain/Diagnostic.js"
import { promised } from "../../host/Promises.js"
import type { Workspace } from "../../host/workspace/Workspace.js"
import { type BatchRequest, planBatch } from "../batch/Plan.js"
import { columnsFor, findHeader, MAX_TITLE_LINES, type Naming, namingOf } from "../rows/Header.js"
import { openTable } from "../rows/Rows.js"
import { type Sheet, textsOf } from "../rows/Sheet.js"
import type { Body } from "../rows/Table.js"
import type { Offer } from "../serve/Offers.js"
import type { Preview } from "./Views.js"

const SHOWN_ROWS = 20
const MOST_HEADERS = 1000

/** Where no line names an input, the first of the widest is the likeliest header. It is only offered, never read. */
const headersOf = (content: Sheet | Body, naming: Naming): ReadonlyArray<string> => {
  if (!("lines" in content)) return [...content.columns.values(), ...content.others]
  const found = findHeader(content.lines, naming)
  const lines = found ? [found.line] : content.lines.slice(0, MAX_TITLE_LINES)
  return lines.map(textsOf).reduce((widest, texts) => (texts.length > widest.length ? texts : widest), [])
}

/** What a batch of this file would do, or why there can be none yet, with all that a person needs to mend that. */
export const previewOf = (offer: Offer, request: BatchRequest): Work<Preview, Workspace> =>
  Effect.gen(function* () {
    const { rows } = request
    const naming = namingOf(Object.keys(offer.inputs), rows.column)
    const opened = yield* Effect.either(promised(() => openTable({ ...rows, ...naming, path: rows.file }, naming)))
    const all = yield* Effect.flatMap(opened, ({ read }) => attempt(() => headersOf(read(), naming))).pipe(
      Effect.orElseSucceed(() => []),
    )
    const columns = [...columnsFor(all, naming)].flatMap(([name, [index = -1]]) =>
      all[index] === undefined ? [] : [[name, all[index]]],
    )
    const layout = {
      sheets: Either.getOrUndefined(opened)?.sheets ?? [],
      headers: [...new Set(all)].slice(0, MOST_HEADERS),
      columns: Object.fromEntries(columns),
    }
    return yield* Effect.match(planBatch(request), {
      onFailure: (fault): Preview => ({ ...layout, rows: 0, first: [], warnings: [], diagnostic: fault.toJSON() }),
      onSuccess: ({ inputs, warnings }): Preview => ({
        ...layout,
        rows: inputs.length,
        first: inputs.slice(0, SHOWN_ROWS),
        warnings,
      }),
    })
  })
