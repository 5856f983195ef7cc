// Timing a process, and watching its memory.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readdirSync, readFileSync } from "node:fs"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"

export const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url))

const childrenOf = (pid) =>
  readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
  )

/** The proportional set size of a process and all its descendants, in MiB: what they share is counted once. */
const memoryOf = (pid) => {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024
    return childrenOf(pid).reduce((sum, child) => sum + memoryOf(child), own)
  } catch {
    return 0
  }
}

/** Runs Node with these arguments to its end, and throws if it fails. Memory can be watched on Linux. */
export const runNode = async (args, { watchesMemory = false, ...options }) => {
  const began = performance.now()
  const child = spawn(process.execPath, args, options)
  let peak = 0
  const watch = watchesMemory && setInterval(() => (peak = Math.max(peak, memoryOf(child.pid))), 500)
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
  const seconds = (performance.now() - began) / 1000
  clearInterval(watch)
  if (status !== 0) throw new Error(`${args[0]}: ${stderr.slice(-2000)}`)
  return { seconds, peak, stdout, stderr }
}
