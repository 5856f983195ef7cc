// Runs the program for real, and keeps its Journal for the test. With the shop open: npx jiti cheapest.live.ts
import { Live } from "browserflow/node"
import { Effect } from "effect"
import { cheapest } from "./cheapest.js"

const program = cheapest(["keyboard", "mouse", "lamp"])
console.log(await Effect.runPromise(Effect.provide(program, Live.layer({ journal: "cheapest.journal.jsonl" }))))
