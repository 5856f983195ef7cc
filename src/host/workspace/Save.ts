import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import increment from "semver/functions/inc.js"
import validVersion from "semver/functions/valid.js"
import { type Recording, toTool } from "../../../packages-std/browser/authoring.js"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import { own } from "../../core/domain/Json.js"
import { type Contract, isCompatible } from "../../core/tool/Contract.js"
import { indented, writeWhole, writing } from "../Files.js"
import { waitForLock } from "../store/Lock.js"
import { declarationsOf } from "./Declarations.js"
import {
  fileOf,
  INDEX_FILE,
  INDEX_FORMAT,
  type Index,
  loadRecording,
  newestFile,
  olderFile,
  readIndex,
  readRecordingFile,
  recordedEntries,
  versionsOf,
} from "./Recordings.js"
import { prepareState, stateFolder } from "./Workspace.js"

export interface Saved {
  readonly contract: Contract
  readonly path: string
  /** False where the same thing was recorded before. */
  readonly isNew: boolean
}

const refuse = (message: string, hint: string): Diagnostic => new Diagnostic({ code: "record.refused", message, hint })

/** Throws where a Recording of this name could not be saved. Call it before the ops are really done. */
export const checkSavable = (workspace: string, name: string, version: string | undefined): void => {
  const index = readIndex(workspace)
  const newest = versionsOf(index, name).at(-1)
  const twin = Object.keys(index).find((other) => other !== name && other.toLowerCase() === name.toLowerCase())
  if (version !== undefined && (validVersion(version) !== version || version.includes("-")))
    throw refuse(`"${version}" is no version.`, "Write it as 1.2.0.")
  if (name.toLowerCase() === "index") throw refuse(`the name "${name}" is taken by ${INDEX_FILE}.`, "Choose another.")
  if (twin)
    throw refuse(
      `"${name}" and the Recording "${twin}" would share a file on macOS and Windows.`,
      "Choose another name.",
    )
  if (newest !== undefined) loadRecording(workspace, index, name, newest)
  else if (existsSync(join(workspace, newestFile(name)))) {
    throw refuse(
      `${newestFile(name)} is there, but ${INDEX_FILE} does not list it.`,
      "Restore the index from git, or move that file away.",
    )
  }
}

const nextVersion = (workspace: string, index: Index, recording: Recording): string => {
  const newest = versionsOf(index, recording.name).at(-1)
  if (newest === undefined) return "1.0.0"
  const before = loadRecording(workspace, index, recording.name, newest)
  if (digestOf(before) === digestOf(recording)) return newest
  const isMinor = isCompatible(toTool(before, newest).contract, toTool(recording, newest).contract)
  return increment(newest, isMinor ? "minor" : "major") ?? newest
}

const writeDeclarations = (workspace: string): void => {
  // A Recording that no longer loads must not keep another from being saved.
  const tools = recordedEntries(workspace).flatMap(({ load }) => Option.toArray(Option.liftThrowable(load)()))
  const contracts = tools.map(({ contract }) => contract)
  writeWhole(join(workspace, "recordings/tools.d.ts"), declarationsOf(contracts), "recordings/tools.d.ts")
}

const store = (workspace: string, recording: Recording, wanted: string | undefined): Saved => {
  const { name } = recording
  checkSavable(workspace, name, wanted)
  const before = readIndex(workspace)
  const version = wanted ?? nextVersion(workspace, before, recording)
  const { contract } = toTool(recording, version)
  const digest = contract.provenance.source_digest
  const taken = own(before, name)?.[version]
  if (taken === digest) return { contract, path: fileOf(workspace, before, name, version), isNew: false }
  if (taken !== undefined)
    throw refuse(
      `${contract.ref} exists with other content, and a version never changes.`,
      "Leave out --tool-version, or give a new one.",
    )

  const write = (file: string, value: unknown): void => writeWhole(join(workspace, file), indented(value), file)
  const index: Index = { ...before, [name]: { ...own(before, name), [version]: digest } }
  const previous = versionsOf(before, name).at(-1)
  const isNewest = versionsOf(index, name).at(-1) === version
  // In this order, every version that the index lists is in a file at every moment.
  if (previous !== undefined && isNewest)
    write(olderFile(name, previous), readRecordingFile(workspace, fileOf(workspace, before, name, previous)).value)
  write(olderFile(name, version), recording)
  const sorted = Object.keys(index)
    .sort()
    .map((key) => [key, Object.fromEntries(versionsOf(index, key).map((each) => [each, index[key]?.[each]]))])
  write(INDEX_FILE, { format: INDEX_FORMAT, recordings: Object.fromEntries(sorted) })
  if (isNewest) {
    write(newestFile(name), recording)
    rmSync(join(workspace, olderFile(name, version)))
  }
  return { contract, path: fileOf(workspace, index, name, version), isNew: true }
}

/** Saves a Recording under the version that is wanted, or else under the one that its changes call for. */
export const saveRecording = (workspace: string, recording: Recording, version?: string): Work<Saved> =>
  Effect.gen(function* () {
    const file = newestFile(recording.name)
    yield* writing(file, () => prepareState(workspace))
    yield* waitForLock(join(stateFolder(workspace), "recording"), file)
    const saved = yield* writing(file, () => store(workspace, recording, version))
    yield* writing(file, () => writeDeclarations(workspace))
    return saved
  }).pipe(Effect.scoped)
