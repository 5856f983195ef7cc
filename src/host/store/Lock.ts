import { randomInt } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Work } from "../../core/domain/Diagnostic.js"
import { codeOf, namesIn, writing } from "../Files.js"
import { noteWait, pollFor } from "../Waiting.js"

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
}

interface Staked extends Lock {
  readonly release: () => void
}

/** Stands for the birth of a process that exists, where the system does not say which one has that id now. */
const SOME_PROCESS = "alive"

/** Linux knows when a process started, which tells it from a later one with the same id, and whether it is a zombie. */
export const birthOf = (pid: number): string | undefined => {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && SOME_PROCESS
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ")
    return state === "Z" ? undefined : fields[18]
  } catch (error) {
    // Another user's process is there, but may not be asked. Any other error means that there is none.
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

const hasStirred = ({ path, touchedAt }: Claim): boolean => (readClaim(path).touchedAt ?? touchedAt) !== touchedAt

const claimsIn = (folder: string, name: string): ReadonlyArray<Claim> =>
  namesIn(folder)
    .filter((file) => file.startsWith(name) && /^\.\d+$/.test(file.slice(name.length)))
    .map((file) => readClaim(join(folder, file)))

export const isLocked = (folder: string): boolean => claimsIn(folder, "lock").some(({ holder }) => holder === "alive")

const holding = (path: string, wasSeized: boolean): Staked => {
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
const stakeClaim = (folder: string, name: string, silent: ReadonlyArray<Claim>): Staked | undefined => {
  const path = join(folder, `${name}.${randomInt(2 ** 48 - 1)}`)
  const isGone = (claim: Claim): boolean =>
    claim.holder === "dead" || silent.some((seen) => seen.path === claim.path && seen.touchedAt === claim.touchedAt)
  let lock: Staked | undefined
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

/**
 * Keeps the lock for as long as the scope lasts, and gives undefined where another has it. `file` is what it guards, as users
 * know it. One folder may have several locks, each with a `name`.
 */
export const tryLock = (folder: string, file: string, name = "lock"): Work<Lock | undefined, Scope.Scope> =>
  Effect.gen(function* () {
    const claims = yield* writing(file, () => claimsIn(folder, name))
    if (claims.some(({ holder }) => holder === "alive")) return undefined
    const silent = claims.filter(({ holder }) => holder === "silent")
    if (silent.length > 0) {
      yield* noteWait(`a sign of life from the process that has locked ${file}`)
      yield* Effect.sleep(WATCH_MS)
      if (yield* writing(file, () => silent.some(hasStirred))) return undefined
    }
    const lock = yield* Effect.acquireRelease(
      writing(file, () => stakeClaim(folder, name, silent)),
      (staked) => Effect.sync(() => staked?.release()),
    )
    return lock ?? (yield* Effect.delay(tryLock(folder, file, name), randomInt(POLL_MS)))
  }).pipe(Effect.interruptible)

export const waitForLock = (folder: string, file: string): Work<Lock, Scope.Scope> =>
  pollFor(`the lock of ${file}`, tryLock(folder, file), () => POLL_MS)
