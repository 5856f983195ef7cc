import { isRecord } from "./Json.js"
import { problemAt, type Source } from "./Source.js"

/** Checked before anything else, or a later release's keys would be reported as mistakes. */
export const refuseNewerFormat = (source: Source, what: string, supported: number): void => {
  const format = isRecord(source.value) ? source.value.format : undefined
  if (typeof format !== "number" || format <= supported) return
  throw problemAt(source.locate({ path: [] }), {
    code: "format.too_new",
    message: `this ${what} has format ${format}, and this browserflow reads up to ${supported}.`,
    hint: "Upgrade browserflow. The file was left as it is.",
  })
}
