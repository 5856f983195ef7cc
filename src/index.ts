export {
  type Action,
  type ActionOutcome,
  Browser,
  type BrowserService,
  type Read,
  type ReadOutcome,
} from "./capability/Browser.js"
export type { Capability, Requirements } from "./capability/Capability.js"
export { Net, type NetReply, type NetRequest, type NetService } from "./capability/Net.js"
export { Secrets } from "./capability/Secrets.js"
export { Diagnostic, type DiagnosticData } from "./domain/Diagnostic.js"
export type { Json } from "./domain/Json.js"
export type { SecretRef } from "./domain/Secret.js"
export type { Target } from "./domain/Target.js"
export * as Flow from "./engine/Flow.js"
export type { FlowSpec } from "./flow/FlowSpec.js"
export { expr } from "./flow/Reference.js"
/** For the standard Packs. Any release may change it. */
export * as Kit from "./Kit.js"
export * as Tool from "./tool/index.js"
export * as Pack from "./tool/Pack.js"
export * as Secret from "./tool/Secret.js"
