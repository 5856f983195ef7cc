// A small disk of the benchmark's own: a tmpfs in a mount namespace, which no other process sees and which goes with this one.
import { execFileSync, spawnSync } from "node:child_process"
import { appendFileSync, rmSync } from "node:fs"
import { join } from "node:path"

const MIB = 2 ** 20
const SIZE_MIB = 96

/** Starts this script again in a namespace of its own, unless it is in one by now. */
export const enterNamespace = () => {
  if (process.env.FAULTS_NAMESPACE) return
  const command = ["--map-root-user", "--mount", process.execPath, ...process.argv.slice(1)]
  const { status, error } = spawnSync("unshare", command, {
    stdio: "inherit",
    env: { ...process.env, FAULTS_NAMESPACE: "1" },
  })
  if (error) console.error(`--long needs unshare, from util-linux: ${error.message}`)
  process.exit(status ?? 1)
}

export const mountDisk = (folder) => {
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${SIZE_MIB}m`, "faults", folder])
  const ballast = join(folder, "ballast")
  return {
    fill: () => {
      try {
        for (let written = 0; written <= SIZE_MIB; written++) appendFileSync(ballast, Buffer.alloc(MIB))
      } catch (error) {
        if (error.code !== "ENOSPC") throw error
      }
    },
    free: () => rmSync(ballast, { force: true }),
    unmount: () => execFileSync("umount", ["--lazy", folder]),
  }
}
