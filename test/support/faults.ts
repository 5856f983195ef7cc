import { join } from "node:path"
import { ROOT } from "./workspace.js"

/** Options for the command, on a machine with the faults that `machine.mjs` lists. */
export const machine = (env) => ({ node: ["--import", join(ROOT, "test/support/machine.mjs")], env })
