import { randomUUID } from "node:crypto"
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { codeOf } from "../Files.js"

/*
 * A lock on a folder that a process's death releases at once. Node has no `flock`, and libraries that go by a file's
 * age would make `resume` wait, or take the lock from a process that is only stopped.
 *
 * The holder is named in `lock.N`, the highest N. A dead holder's file is never removed; the next one creates
 * `lock.N+1`, which only one process can. So two that find the same dead holder cannot both take over.
 */

const POLL_MS = 50
const HEARTBEAT_MS = 10_000
/** Another machine's process cannot be asked whether it lives, so its file's age decides. */
const FOREIGN_STALE_MS = 120_000

/** Linux knows when a process started, which tells it from a later one with the same id, and whether it is a zombie. */
const birthOf = (pid: number): string | undefined => {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && "alive"
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ")
    return state === "Z" ? undefined : fields[18]
  } catch (error) {
    return codeOf(error) === "EPERM" ? "alive" : undefined
  }
}

/** Where process ids mean the same. Containers may share a host name, and not those. */
const HOME = `${hostname()}${existsSync("/proc/self/ns/pid") ? `/${statSync("/proc/self/ns/pid").ino}` : ""}`

const isAlive = (path: string, holder: string): boolean => {
  const [host, pid, birth] = holder.split(" ")
  if (host === HOME) return birthOf(Number(pid)) === birth
  return holder !== "" && Date.now() - statSync(path).mtimeMs < FOREIGN_STALE_MS
}

/** The number for a new lock file, or undefined while the lock is held. */
const nextNumber = (folder: string): number | undefined => {
  const highest = Math.max(0, ...readdirSync(folder).map((name) => Number(/^lock\.(\d+)$/.exec(name)?.[1] ?? 0)))
  if (highest === 0) return 1
  const path = join(folder, `lock.${highest}`)
  try {
    const holder = readFileSync(path, "utf8")
    if (isAlive(path, holder)) return undefined
    // It may have released the lock and ended since its file was read.
    return readFileSync(path, "utf8") === holder ? highest + 1 : nextNumber(folder)
  } catch (error) {
    if (codeOf(error) === "ENOENT") return nextNumber(folder)
    throw error
  }
}

export const isLocked = (folder: string): boolean => nextNumber(folder) === undefined

/** Gives the function that releases it, or undefined where another has it. */
export const tryLock = (folder: string): (() => void) | undefined => {
  mkdirSync(folder, { recursive: true })
  const number = nextNumber(folder)
  if (number === undefined) return undefined
  const path = join(folder, `lock.${number}`)
  const draft = join(folder, `${randomUUID()}.tmp`)
  try {
    // Linked into place, so that nobody ever sees it empty.
    writeFileSync(draft, `${HOME} ${process.pid} ${birthOf(process.pid)}`)
    linkSync(draft, path)
  } catch (error) {
    if (codeOf(error) === "EEXIST") return undefined
    throw error
  } finally {
    rmSync(draft, { force: true })
  }
  const touch = (): void => {
    if (statSync(path, { throwIfNoEntry: false })) utimesSync(path, new Date(), new Date())
  }
  const heartbeat = setInterval(touch, HEARTBEAT_MS).unref()
  return () => {
    clearInterval(heartbeat)
    rmSync(path, { force: true })
  }
}

export const lockWhenFree = async (folder: string, signal?: AbortSignal): Promise<() => void> => {
  for (; ; await sleep(POLL_MS, undefined, signal && { signal })) {
    const release = tryLock(folder)
    if (release) return release
  }
}
