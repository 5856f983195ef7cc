import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import type { Work } from "../domain/Diagnostic.js"
import type { Store } from "./Store.js"

const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

const spell = (number: bigint): string =>
  number
    .toString(32)
    .padStart(26, "0")
    .replace(/./g, (digit) => ALPHABET.charAt(Number.parseInt(digit, 32)))

const numberOf = (id: string): bigint => [...id].reduce((sum, digit) => sum * 32n + BigInt(ALPHABET.indexOf(digit)), 0n)

let latest = 0n

/** A ULID, with as many `following` ones kept free. Ids sort by time, and within one process by order. */
export const newRunId = (following = 0, time: number = Date.now()): string => {
  const fresh = (BigInt(time) << 80n) | BigInt(`0x${randomBytes(10).toString("hex")}`)
  const next = fresh > latest ? fresh : latest + 1n
  latest = next + BigInt(following)
  return spell(next)
}

export const idAfter = (id: string, steps: number): string => spell(numberOf(id) + BigInt(steps))

/** How many steps `later` comes after `id`. */
export const stepsBetween = (id: string, later: string): number => Number(numberOf(later) - numberOf(id))

export const isRunId = (text: string): boolean => /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/.test(text)

export const startOf = (runId: string): Date => new Date(Number(numberOf(runId.slice(0, 10))))

/** An id after all that the store has, even where an earlier clock was ahead. So the order of ids is that of the starts. */
export const nextRunId = (store: Store, following = 0): Work<string> =>
  Effect.map(store.newestId, (newest = "") =>
    newRunId(following, Math.max(Date.now(), isRunId(newest) ? startOf(newest).getTime() + 1 : 0)),
  )
