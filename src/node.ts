export { type CaptureOptions, capture } from "./live/browser/capture/Driver.js"
export * as Live from "./live/Live.js"
