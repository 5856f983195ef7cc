import { spawn } from "node:child_process"
import { once } from "node:events"
import { text } from "node:stream/consumers"
import { CLI } from "./workspace.js"

/** Runs a line in a workspace, as if it had been pasted into a shell. */
export const paste = async (space, line, env = {}) => {
  const child = spawn("sh", ["-c", `browserflow() { node "$CLI" "$@"; }\n${line}`], {
    cwd: space.folder,
    env: { ...process.env, ...env, CLI },
    stdio: ["ignore", "pipe", "pipe"],
  })
  const [stdout, stderr, [exit]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
  return { stdout, stderr, exit }
}
