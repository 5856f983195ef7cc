export * as Live from "./live/Live.js"
