import { type Capability, Pack, type Tool } from "browserflow"
import { named } from "browserflow/pack"
import { chromium } from "./ChromiumDriver.js"
import { type RecordDriver as Driver, scripted } from "./RecordDriver.js"
import { type AnyInput, type AnyOutput, toTool } from "./RecordedTool.js"
import type { Recording } from "./Recording.js"
import { recordTool } from "./RecordTool.js"

export type { Operation } from "./Operation.js"
export { type RecordRequest, record } from "./Record.js"
export type { Recording } from "./Recording.js"

export type RecordDriver<R = never> = Driver<R>
export const RecordDriver = { scripted, chromium }

/** A workspace's `recordings/tools.d.ts` adds its Tools here: under `NAME`, `NAME@MAJOR` and `NAME@VERSION`. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface RecordedTools {}

type Major<Range extends string> = Range extends `${"^" | "~"}${infer Rest}`
  ? Major<Rest>
  : Range extends `${infer First}.${string}`
    ? First
    : Range

type KeyOf<Ref extends string> = Ref extends `browser:${infer Rest}`
  ? KeyOf<Rest>
  : Ref extends keyof RecordedTools
    ? Ref
    : Ref extends `${infer Name}@${infer Range}`
      ? `${Name}@${Major<Range>}` extends keyof RecordedTools
        ? `${Name}@${Major<Range>}`
        : Name
      : Ref

type ToolOf<Ref extends string> =
  KeyOf<Ref> extends infer Key extends keyof RecordedTools
    ? RecordedTools[Key] extends { input: infer Input; output: infer Output; capabilities: infer C extends Capability }
      ? Tool.Tool<Input, Output, C>
      : never
    : Tool.Tool<AnyInput, AnyOutput>

/** A recorded Tool by its ref, such as `search-price@^1.2`. Nothing is looked up until it is compiled or called. */
function tool<const Ref extends string>(ref: Ref): ToolOf<Ref>
/** The Tool that a Recording is. */
function tool(recording: Recording, version?: string): Tool.Defined<AnyInput, AnyOutput>
function tool(from: string | Recording, version = "1.0.0"): Tool.Tool {
  return typeof from === "string" ? named(`browser:${from.replace(/^browser:/, "")}`) : toTool(from, version)
}

/** The Pack `std/browser`. A Recording's own Tool declares `secrets` only where it has secret inputs or a login. */
export const browser = {
  ...Pack.make({ name: "std/browser", capabilities: ["browser", "net"], tools: [recordTool] }),
  record: recordTool,
  tool,
}
