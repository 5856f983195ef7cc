import { createHash } from "node:crypto"
import canonicalize from "canonicalize"
import { toJson } from "./Json.js"

export type Digest = `sha256:${string}`

/** The RFC 8785 form of a value. */
export const canonical = (value: unknown): string => canonicalize(toJson(value)) ?? "null"

export const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex")

export const digestOf = (value: unknown): Digest => `sha256:${sha256(canonical(value))}`
