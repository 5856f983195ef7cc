import { randomBytes } from "node:crypto"

const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

let latest = 0n

/** A ULID. Ids sort by time, and within one process by order. */
export const newRunId = (): string => {
  const fresh = (BigInt(Date.now()) << 80n) | BigInt(`0x${randomBytes(10).toString("hex")}`)
  latest = fresh > latest ? fresh : latest + 1n
  return latest
    .toString(32)
    .padStart(26, "0")
    .replace(/./g, (digit) => ALPHABET.charAt(Number.parseInt(digit, 32)))
}

export const isRunId = (text: string): boolean => /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/.test(text)

export const startOf = (runId: string): Date =>
  new Date([...runId.slice(0, 10)].reduce((time, digit) => time * 32 + ALPHABET.indexOf(digit), 0))
