import * as Effect from "effect/Effect"
import increment from "semver/functions/inc.js"
import major from "semver/functions/major.js"
import {
  allOps,
  commits,
  namesIn,
  type Recording,
  specOf,
  toTool,
  type Values,
} from "../../../packages-std/browser/authoring.js"
import { attempt, usage, type Work } from "../../core/domain/Diagnostic.js"
import { canonical } from "../../core/domain/Digest.js"
import { isObject, mapValues, own } from "../../core/domain/Json.js"
import * as Secret from "../../core/domain/Secret.js"
import { suggest } from "../../core/domain/Suggestion.js"
import { parseInput, typeOf } from "../../core/flow/Inputs.js"
import type { Contract } from "../../core/tool/Contract.js"
import { parseRef } from "../../core/tool/Ref.js"
import { Vault } from "../../host/secrets/Vault.js"
import { fileOf, findRecording, readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { checkSavable } from "../../host/workspace/Save.js"
import type { NamedSecrets } from "../Secrets.js"
import { isOwnSecret } from "../World.js"
import type { PastUse } from "./PastUse.js"

/** The Recording that is to be repaired. */
export interface Subject {
  /** With its newer login, if it has one. */
  readonly recording: Recording
  /** As `name@version`, where its login has been mended or recorded again since, and takes the same inputs. */
  readonly newerLogin: string | undefined
  readonly contract: Contract
  readonly path: string
  /** Set where a later major version exists, which a repair of this one must not supersede. */
  readonly nextVersion: string | undefined
}

const newerLogin = (
  workspace: string,
  { login }: Recording,
): Extract<Recording["login"], { version: string }> | undefined => {
  if (!login || !("version" in login) || !versionsOf(readIndex(workspace), login.name).includes(login.version))
    return undefined
  const { recording, version } = findRecording(workspace, `${login.name}@^${login.version}`)
  const isFit = !recording.login && canonical(recording.inputs) === canonical(login.recording.inputs)
  return isFit && version !== login.version ? { name: login.name, version, recording } : undefined
}

/** The Recordings that hold an older version of this login. */
export const leftBehind = (workspace: string, login: string): ReadonlyArray<string> =>
  Object.keys(readIndex(workspace)).filter((name) => {
    try {
      return newerLogin(workspace, findRecording(workspace, name).recording)?.name === login
    } catch {
      // Its own commands will say what is wrong with it.
      return false
    }
  })

export const subjectOf = (workspace: string, written: string): Subject => {
  const ref = written.includes(":") ? written : `browser:${written}`
  const { kind, name } = parseRef(ref)
  if (kind !== "browser") throw usage(`${ref} is no Recording, so there is nothing in it to repair.`)
  const { recording, version } = findRecording(workspace, ref)
  checkSavable(workspace, name, undefined)
  const index = readIndex(workspace)
  const versions = versionsOf(index, name)
  const lastOfLine = versions.findLast((other) => major(other) === major(version)) ?? version
  const login = newerLogin(workspace, recording)
  return {
    recording: login ? { ...recording, login } : recording,
    newerLogin: login && `${login.name}@${login.version}`,
    contract: toTool(recording, version).contract,
    path: fileOf(workspace, index, name, version),
    nextVersion: lastOfLine === versions.at(-1) ? undefined : (increment(lastOfLine, "minor") ?? undefined),
  }
}

type Given = Readonly<Record<string, string>>

/** What is given now, and else what that Run was given. It throws where an input has no value. */
export const inputOf = (
  { name: tool, inputs }: Recording,
  run: PastUse | undefined,
  given: Given,
  sources: NamedSecrets,
): Values["input"] => {
  const plain = Object.keys(inputs).filter((name) => !inputs[name]?.secret)
  for (const name of Object.keys(given)) {
    if (own(inputs, name)?.secret) throw usage(`the input "${name}" is a secret.`, `Give --secret ${name}=SOURCE.`)
    if (!plain.includes(name)) throw usage(`${tool} has no input "${name}".`, suggest(name, plain))
  }
  const isAtHand = (name: string): boolean => Boolean(own(sources, name) ?? process.env[Secret.variableFor(name)])
  const input = mapValues(inputs, (declared, name) => {
    const past = own(run?.input, name)
    if (declared.secret) {
      // A Flow may know the secret by another name.
      const alias = isObject(past) && typeof past.$secret === "string" ? past.$secret : name
      return Secret.ref(own(sources, name) || (isAtHand(name) && !isAtHand(alias)) ? name : alias)
    }
    const text = own(given, name)
    if (text !== undefined) return parseInput(name, specOf(declared), text)
    const value = past !== undefined && typeOf(past) === specOf(declared).type ? past : declared.default
    if (value !== undefined) return value
    const why = run ? `Run ${run.runId} had none` : `there is no failed Run of ${tool} to take it from`
    throw usage(`the input "${name}" has no value, since ${why}.`, `Give it with --input ${name}=VALUE.`)
  })
  const secrets = Secret.namesIn(input)
  // A word without a source may be the secret itself, so it is not shown.
  if (Object.keys(sources).some((name) => ![...secrets, ...(run?.secrets ?? [])].includes(name) && !isOwnSecret(name)))
    throw usage(`--secret names no secret input of ${tool}.`, `Its secrets: ${secrets.join(", ") || "none"}.`)
  return input
}

/** Secrets are resolved afresh, and before the browser starts. One that only a commit would use is not asked for. */
export const resolveInput = (
  recording: Recording,
  run: PastUse | undefined,
  given: Given,
  sources: NamedSecrets,
): Work<Values["input"], Vault> =>
  Effect.gen(function* () {
    const input = yield* attempt(() => inputOf(recording, run, given, sources))
    const ops = allOps(recording.ops).map((operation) => ({ ...operation, do: undefined, cases: undefined }))
    const end = allOps(recording.ops).findIndex(commits)
    const used = namesIn(end < 0 ? ops : ops.slice(0, end))
    const needed = Object.entries(input).filter(([name]) => used.includes(`input.${name}`))
    yield* Effect.forEach(Secret.namesIn(needed), (yield* Vault).resolve)
    return input
  })
