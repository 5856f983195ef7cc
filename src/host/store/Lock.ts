import { randomInt } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Work } from "../../core/domain/Diagnostic.js"
import { codeOf, unwritable } from "../Files.js"

/*
 * A lock in a folder. Node has no `flock`, and the libraries that bring it lack builds for some of our systems.
 *
 * Whoever wants it writes a claim, a file that names its process, and then reads the others. It has the lock if none of
 * those lives. Of two that claim together, at least one sees the other. A dead process's claim is deleted, and no name
 * comes twice, so a holder that was wrongly given up can tell: its claim is gone.
 */

const POLL_MS = 50
const HEARTBEAT_MS = 2000
/** A process that cannot be asked whether it lives is given up once its claim has not been touched for this long. */
const SILENCE_MS = 120_000
/** A claim also looks old where clocks differ, or one was set. So it is watched first, for some heartbeats. */
const WATCH_MS = 3 * HEARTBEAT_MS

export interface Lock {
  /** False once another process has taken it. Ask after a write: if it is true then, the next holder sees that write. */
  readonly isHeld: () => boolean
  /** Whether it was taken from a silent process, which may yet wake. */
  readonly wasSeized: boolean
  readonly release: () => void
}

/** Stands for the birth of a process that exists, where the system does not say which one has that id now. */
const SOME_PROCESS = "alive"

/** Linux knows when a process started, which tells it from a later one with the same id, and whether it is a zombie. */
const birthOf = (pid: number): string | undefined => {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && SOME_PROCESS
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ")
    return state === "Z" ? undefined : fields[18]
  } catch (error) {
    return codeOf(error) === "EPERM" ? SOME_PROCESS : undefined
  }
}

/** Where process ids mean the same. Containers may share a host name, and not those. */
const HOME = `${hostname()}${existsSync("/proc/self/ns/pid") ? `/${statSync("/proc/self/ns/pid").ino}` : ""}`

interface Claim {
  readonly path: string
  readonly holder: "alive" | "silent" | "dead"
  readonly touchedAt?: number
}

const readClaim = (path: string): Claim => {
  try {
    const [home, pid, born] = readFileSync(path, "utf8").split(" ")
    // One that is still being written does no harm by going: its writer looks for it afterwards.
    if (!born) return { path, holder: "dead" }
    const birth = home === HOME ? birthOf(Number(pid)) : SOME_PROCESS
    if (birth !== SOME_PROCESS) return { path, holder: birth === born ? "alive" : "dead" }
    const touchedAt = statSync(path).mtimeMs
    return { path, holder: Math.abs(Date.now() - touchedAt) < SILENCE_MS ? "alive" : "silent", touchedAt }
  } catch (error) {
    if (codeOf(error) === "ENOENT") return { path, holder: "dead" }
    throw error
  }
}

const claimsIn = (folder: string, name: string): ReadonlyArray<Claim> =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((file) => file.startsWith(name) && /^\.\d+$/.test(file.slice(name.length)))
    .map((file) => readClaim(join(folder, file)))

export const isLocked = (folder: string): boolean => claimsIn(folder, "lock").some(({ holder }) => holder === "alive")

const holding = (path: string, wasSeized: boolean): Lock => {
  const touch = (): void => {
    try {
      utimesSync(path, new Date(), new Date())
    } catch {
      // At worst the lock is lost, which `isHeld` tells.
    }
  }
  const heartbeat = setInterval(touch, HEARTBEAT_MS).unref()
  return {
    isHeld: () => existsSync(path),
    wasSeized,
    release: () => {
      clearInterval(heartbeat)
      rmSync(path, { force: true })
    },
  }
}

/** Undefined where it met another that wants the lock too. */
const stakeClaim = (folder: string, name: string, silent: ReadonlyArray<Claim>): Lock | undefined => {
  const path = join(folder, `${name}.${randomInt(2 ** 48 - 1)}`)
  const isGone = (claim: Claim): boolean =>
    claim.holder === "dead" || silent.some((seen) => seen.path === claim.path && seen.touchedAt === claim.touchedAt)
  let lock: Lock | undefined
  mkdirSync(folder, { recursive: true })
  try {
    writeFileSync(path, `${HOME} ${process.pid} ${birthOf(process.pid)}`, { flag: "wx" })
    const others = claimsIn(folder, name).filter((claim) => claim.path !== path)
    if (!others.every(isGone) || !existsSync(path)) return undefined
    for (const claim of others) rmSync(claim.path, { force: true })
    lock = holding(path, silent.length > 0)
    return lock
  } finally {
    if (!lock) rmSync(path, { force: true })
  }
}

/** Undefined where another has it. One folder may have several locks, each with a `name`. */
export const tryLock = async (folder: string, signal?: AbortSignal, name = "lock"): Promise<Lock | undefined> => {
  for (; ; await sleep(randomInt(POLL_MS), undefined, { signal })) {
    const claims = claimsIn(folder, name)
    if (claims.some(({ holder }) => holder === "alive")) return undefined
    const silent = claims.filter(({ holder }) => holder === "silent")
    if (silent.length > 0) await sleep(WATCH_MS, undefined, { signal })
    const hasStirred = ({ path, touchedAt }: Claim): boolean => (readClaim(path).touchedAt ?? touchedAt) !== touchedAt
    if (silent.some(hasStirred)) return undefined
    const lock = stakeClaim(folder, name, silent)
    if (lock) return lock
  }
}

export const waitForLock = async (folder: string, signal?: AbortSignal): Promise<Lock> => {
  for (; ; await sleep(POLL_MS, undefined, { signal })) {
    const lock = await tryLock(folder, signal)
    if (lock) return lock
  }
}

/** Keeps what `acquire` gives for as long as the scope lasts. `file` is what users are told cannot be written. */
export const scopedLock = <A extends Lock | undefined>(
  file: string,
  acquire: (signal: AbortSignal) => Promise<A>,
): Work<A, Scope.Scope> =>
  Effect.flatMap(
    Effect.acquireRelease(
      Effect.sync(() => {
        const waiting = new AbortController()
        return { waiting, acquired: acquire(waiting.signal) }
      }),
      // The lock may have come in the very moment that the wait for it was interrupted.
      ({ waiting, acquired }) =>
        Effect.promise(async () => {
          waiting.abort(null)
          const lock = await acquired.catch(() => undefined)
          lock?.release()
        }),
    ),
    ({ acquired }) =>
      Effect.interruptible(Effect.tryPromise({ try: () => acquired, catch: (error) => unwritable(file, error) })),
  )

/** Gives the function that releases it. */
export const lockWhenFree = async (folder: string): Promise<() => void> => (await waitForLock(folder)).release
