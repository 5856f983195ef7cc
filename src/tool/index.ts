export { call, idempotencyKey, warn } from "./Call.js"
export { type Defined, type Definition, make, named, type Tool } from "./Tool.js"
