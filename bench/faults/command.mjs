// The command, as a process that faults can be dealt to.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url))
/** A command that says nothing for this long hangs. */
const SILENCE_MS = 300_000

export const start = (line, options) => {
  const child = spawn(process.execPath, [CLI, ...line.split(" ")], { ...options, stdio: ["ignore", "ignore", "pipe"] })
  const watchdog = setTimeout(() => {
    command.said += `\n  bench.hang: browserflow ${line}\n`
    child.kill("SIGKILL")
  }, SILENCE_MS)
  const command = {
    said: "",
    isOver: false,
    ended: once(child, "close").then(([exit]) => {
      clearTimeout(watchdog)
      command.isOver = true
      return exit
    }),
    /** Says whether it came to that before it ended. */
    until: async (holds) => {
      while (!command.isOver && !holds()) await sleep(10)
      return !command.isOver
    },
    kill: () => child.kill("SIGKILL"),
    /** Its only child is its browser, or a script that starts one, and leads their process group. */
    browser: () => {
      try {
        return Number.parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8"), 10) || undefined
      } catch {
        return undefined
      }
    },
  }
  child.stderr.setEncoding("utf8").on("data", (text) => {
    command.said += text
    watchdog.refresh()
  })
  return command
}
