import { Diagnostic } from "../../core/domain/Diagnostic.js"
import { own } from "../../core/domain/Json.js"
import { quote } from "../../core/domain/Text.js"
import { loadRecording, readIndex, versionsOf } from "../../host/workspace/Recordings.js"
import { unknown } from "./Reading.js"
import { recordingView } from "./RecordingView.js"
import type { RecordingSummary, RecordingView } from "./Views.js"

export const readRecording = (workspace: string, name: string, version: string): RecordingView => {
  const index = readIndex(workspace)
  if (!own(own(index, name), version)) throw unknown(`Recording ${quote(`${name}@${version}`)} in this workspace`)
  return recordingView(loadRecording(workspace, index, name, version), version)
}

export const listRecordings = (workspace: string): ReadonlyArray<RecordingSummary> => {
  const index = readIndex(workspace)
  return Object.keys(index).map((name) => {
    const versions = versionsOf(index, name)
    try {
      const version = versions.at(-1) ?? ""
      const { task, ops } = recordingView(loadRecording(workspace, index, name, version), version)
      return { name, versions, task, ops: ops.length, commits: ops.filter(({ commit }) => commit).length }
    } catch (error) {
      if (!Diagnostic.is(error)) throw error
      return { name, versions, diagnostic: error.toJSON() }
    }
  })
}
