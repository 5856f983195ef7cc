// Loaded before the command, with --import. CLOCK_AHEAD_MS sets its clock ahead. The disk is full from the first write
// that matches the pattern FULL_AT. NO_LINKS takes hard links away.
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"

const { CLOCK_AHEAD_MS, FULL_AT, NO_LINKS } = process.env
const failure = (code) => Object.assign(new Error(code), { code })

if (CLOCK_AHEAD_MS) {
  const { now } = Date
  globalThis.Date = class extends Date {
    static now = () => now() + Number(CLOCK_AHEAD_MS)
    constructor(...parts) {
      super(...(parts.length > 0 ? parts : [Date.now()]))
    }
  }
}

if (FULL_AT) {
  const { writeFileSync } = fs
  let isFull = false
  fs.writeFileSync = (file, data, ...rest) => {
    isFull ||= new RegExp(FULL_AT).test(`${data}`)
    if (isFull && typeof file === "number") throw failure("ENOSPC")
    return writeFileSync(file, data, ...rest)
  }
}

if (NO_LINKS) {
  fs.linkSync = () => {
    throw failure("EPERM")
  }
}
syncBuiltinESMExports()
