export * as Live from "./app/Live.js"
export { type CaptureOptions, capture } from "./app/record/Capture.js"
