import { isList, isObject, type Json } from "../../core/domain/Json.js"
import type { EntryView } from "./Views.js"

/* The process and the page search alike, so this file needs neither. */

const textsIn = (json: Json): string => {
  if (typeof json === "string") return json
  return isList(json) || isObject(json) ? Object.values<Json>(json).map(textsIn).join("\n") : ""
}

/** An entry as it is shown, as it is written, and with its texts as they are, without JSON's escapes. */
export const textOfEntry = ({ kind, title = "" }: Pick<EntryView, "kind" | "title">, fields: Json): string =>
  `${kind} ${title}\n${JSON.stringify(fields)}\n${textsIn(fields)}`.toLowerCase()
