import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Schema from "effect/Schema"
import compareVersions from "semver/functions/compare.js"
import validVersion from "semver/functions/valid.js"
import { decodeRecording, FORMAT, type Recording, toTool } from "../../../packages-std/browser/authoring.js"
import { decode } from "../../core/domain/Decode.js"
import { Diagnostic, messageOf } from "../../core/domain/Diagnostic.js"
import { digestOf } from "../../core/domain/Digest.js"
import { refuseNewerFormat } from "../../core/domain/Format.js"
import { own } from "../../core/domain/Json.js"
import type { Source } from "../../core/domain/Source.js"
import { type Entry, find } from "../../core/tool/Catalog.js"
import { parseRef } from "../../core/tool/Ref.js"
import type { Implementation } from "../../core/tool/Tool.js"
import { MIB, readText } from "../Files.js"
import { readSourceFile } from "./Workspace.js"

export const INDEX_FORMAT = 1
export const INDEX_FILE = "recordings/index.json"

const MAX_RECORDING_BYTES = 32 * MIB

const Versions = Schema.Record({ key: Schema.String, value: Schema.String }).pipe(
  Schema.filter(
    (versions) =>
      Object.keys(versions).every((version) => validVersion(version) === version) ||
      "its keys must be versions, such as 1.0.0",
  ),
)

const IndexFile = Schema.Struct({
  format: Schema.Literal(INDEX_FORMAT),
  recordings: Schema.Record({ key: Schema.String, value: Versions }).pipe(
    Schema.filter(
      (recordings) =>
        Object.keys(recordings).every((name) => /^[a-z][\w-]*$/i.test(name)) || "its keys must be names of Recordings",
    ),
  ),
})

/** By name, and then by version: the digest. */
export type Index = (typeof IndexFile.Type)["recordings"]

export const readIndex = (workspace: string): Index => {
  const path = join(workspace, INDEX_FILE)
  if (!existsSync(path)) return {}
  const code = "recording.invalid"
  const source = readSourceFile(path, INDEX_FILE, { code })
  refuseNewerFormat(source, "index", INDEX_FORMAT)
  return decode(IndexFile, source, { code, name: "the index" }).recordings
}

/** Oldest first. */
export const versionsOf = (index: Index, name: string): ReadonlyArray<string> =>
  Object.keys(own(index, name) ?? {}).sort(compareVersions)

export const newestFile = (name: string): string => `recordings/${name}.json`

export const olderFile = (name: string, version: string): string => `recordings/${name}@${version}.json`

/** A version under its own name counts first, so that a save that was cut short leaves every listed version readable. */
export const fileOf = (workspace: string, index: Index, name: string, version: string): string =>
  existsSync(join(workspace, olderFile(name, version))) || versionsOf(index, name).at(-1) !== version
    ? olderFile(name, version)
    : newestFile(name)

export const readRecordingFile = (workspace: string, file: string): Source => {
  const text = readText({ path: join(workspace, file), file, maxBytes: MAX_RECORDING_BYTES })
  try {
    return { value: JSON.parse(text), locate: () => ({ file }) }
  } catch (error) {
    throw new Diagnostic({
      code: "recording.invalid",
      file,
      message: `${file} is not JSON: ${messageOf(error)}.`,
      hint: "Restore it from git.",
    })
  }
}

export const loadRecording = (workspace: string, index: Index, name: string, version: string): Recording => {
  const file = fileOf(workspace, index, name, version)
  const source = readRecordingFile(workspace, file)
  if (digestOf(source.value) === index[name]?.[version]) return decodeRecording(source)
  refuseNewerFormat(source, "Recording", FORMAT)
  throw new Diagnostic({
    code: "tool.digest_mismatch",
    file,
    message: `${file} has been changed since it was recorded as version ${version}. A version never changes its content.`,
    hint: "Restore it from git. To change a Recording, change its ops and record it again.",
  })
}

/** Every version of every Recording in a workspace. */
export const recordedEntries = (workspace: string): ReadonlyArray<Entry> => {
  const index = readIndex(workspace)
  return Object.keys(index).flatMap((name) =>
    versionsOf(index, name).map((version) => ({
      ref: `browser:${name}@${version}`,
      load: (): Implementation => toTool(loadRecording(workspace, index, name, version), version).implementation,
    })),
  )
}

/** The newest version that fits a name or a ref, such as `search-price@^1`. */
export const findRecording = (
  workspace: string,
  written: string,
): { readonly recording: Recording; readonly version: string } => {
  const { contract } = find([() => recordedEntries(workspace)], written.includes(":") ? written : `browser:${written}`)
  const { name, range: version } = parseRef(contract.ref)
  return { recording: loadRecording(workspace, readIndex(workspace), name, version), version }
}
