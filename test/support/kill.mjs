// Loaded before the command, with --import. It kills the process with SIGKILL at one entry of the Journal.
// KILL_AT is a pattern for that entry's line, and KILL_AFTER the share of the line, from 0 to 1, that is written first.
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"

const { writeFileSync } = fs
const pattern = new RegExp(process.env.KILL_AT)

fs.writeFileSync = (file, data, ...rest) => {
  if (typeof file !== "number" || !pattern.test(`${data}`)) return writeFileSync(file, data, ...rest)
  writeFileSync(file, data.subarray(0, data.length * Number(process.env.KILL_AFTER)))
  process.kill(process.pid, "SIGKILL")
}
syncBuiltinESMExports()
