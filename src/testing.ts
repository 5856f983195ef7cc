export * as Replay from "./live/Replay.js"
