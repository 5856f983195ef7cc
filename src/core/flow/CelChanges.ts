import type { Environment } from "@marcbachmann/cel-js"
import { changes, changeTable, differences } from "../domain/Changes.js"
import type { Json } from "../domain/Json.js"

/** `fromCel` and `toCel` convert between the library's values and JSON. */
export const withChanges =
  (fromCel: (value: unknown) => Json, toCel: (value: unknown) => unknown) =>
  (environment: Environment): Environment =>
    environment
      .registerFunction("changes(dyn, list, string): dyn", (before: unknown, after: unknown, key: string) =>
        toCel(changes(fromCel(before), fromCel(after), key)),
      )
      .registerFunction("changeTable(dyn, list, string): list<dyn>", (before: unknown, after: unknown, key: string) =>
        toCel(changeTable(changes(fromCel(before), fromCel(after), key))),
      )
      .registerFunction("differences(dyn, dyn): list<dyn>", (before: unknown, after: unknown) =>
        differences(fromCel(before), fromCel(after)),
      )
