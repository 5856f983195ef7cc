export { call, idempotencyKey, warn } from "./Call.js"
export { type Defined, make, type Tool } from "./Tool.js"
