export * as Replay from "./app/Replay.js"
