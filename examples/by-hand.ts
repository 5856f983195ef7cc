// Opens a window on the shop. Search for "lamp" there, and press Finish within five minutes.
import { record } from "browserflow/browser"
import { capture } from "browserflow/node"
import { Effect } from "effect"

const recording = record(
  { name: "search", ops: [{ op: "navigate", url: "http://127.0.0.1:4680/" }], inputs: { query: "lamp" } },
  capture({ signal: AbortSignal.timeout(300_000) }),
)
console.log((await Effect.runPromise(recording)).ops)
