import { canonical, sha256 } from "../../core/domain/Digest.js"
import { formatPath, isObject, type Json, type JsonObject, type Path } from "../../core/domain/Json.js"
import { isSavedFile } from "../../core/domain/Shown.js"
import { clip } from "../../core/domain/Text.js"
import type { History } from "../../core/journal/History.js"

const MOST_NUMBERS = 30

/** What is kept of every Journal that has been read. */
export interface Gist {
  /** In words. */
  readonly inputs: string
  /** Runs of one Flow with the same inputs have the same. */
  readonly identity: string
  /** Those of its output, by path. */
  readonly numbers: Readonly<Record<string, number>>
}

const numbersIn = (value: Json | undefined, path: Path = []): ReadonlyArray<readonly [string, number]> => {
  if (typeof value === "number") return [[formatPath(path) || "output", value]]
  return isObject(value) && !isSavedFile(value)
    ? Object.entries(value).flatMap(([key, item]) => numbersIn(item, [...path, key]))
    : []
}

/** As for `previous`, secrets do not tell one Run from another. */
export const withoutSecrets = (input: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(input).filter(([, value]) => !(isObject(value) && "$secret" in value)))

export const identityOf = (input: JsonObject): string => sha256(canonical(withoutSecrets(input)))

export const gistOf = ({ flows: [flow] }: Pick<History, "flows">): Gist => {
  const input = flow?.start.input ?? {}
  const inputs = Object.entries(withoutSecrets(input))
    .map(([name, value]) => `${name}=${clip(typeof value === "string" ? value : JSON.stringify(value), 200)}`)
    .sort()
  return {
    inputs: clip(inputs.join(", "), 1000),
    identity: flow ? identityOf(input) : "",
    numbers: Object.fromEntries(numbersIn(flow?.output).slice(0, MOST_NUMBERS)),
  }
}
