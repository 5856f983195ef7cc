export {
  type Action,
  type ActionOutcome,
  Browser,
  type BrowserService,
  type Read,
  type ReadOutcome,
} from "./core/capability/Browser.js"
export type { Capability, Requirements } from "./core/capability/Capability.js"
export {
  Net,
  type NetMessage,
  type NetReceipt,
  type NetReply,
  type NetRequest,
  type NetService,
} from "./core/capability/Net.js"
export { Secrets } from "./core/capability/Secrets.js"
export { Diagnostic, type DiagnosticData } from "./core/domain/Diagnostic.js"
export type { Json } from "./core/domain/Json.js"
export type { SecretRef } from "./core/domain/Secret.js"
export type { Target } from "./core/domain/Target.js"
export * as Flow from "./core/engine/Flow.js"
export type { FlowSpec } from "./core/flow/FlowSpec.js"
export { expr } from "./core/flow/Reference.js"
export * as Tool from "./core/tool/index.js"
export * as Pack from "./core/tool/Pack.js"
export * as Secret from "./core/tool/Secret.js"
