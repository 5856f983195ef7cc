import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { Diagnostic } from "../../core/domain/Diagnostic.js"
import type { Source } from "../../core/domain/Source.js"
import { parseYaml, type Options as YamlOptions } from "../../core/domain/Yaml.js"
import { MIB, readText } from "../Files.js"

const MAX_SOURCE_BYTES = 2 * MIB

/** The absolute path of a workspace, which must exist. */
export const openWorkspace = (folder = "."): string => {
  if (existsSync(folder) && statSync(folder).isDirectory()) return resolve(folder)
  throw new Diagnostic({
    code: "usage.invalid",
    message: `the workspace ${folder} is no folder.`,
    hint: "Create it first.",
  })
}

export const stateFolder = (workspace: string): string => join(workspace, ".browserflow")

export const runFolder = (workspace: string, runId: string): string => join(stateFolder(workspace), "runs", runId)

export const journalFile = (workspace: string, runId: string): string =>
  join(runFolder(workspace, runId), "journal.jsonl")

/** It is private to its owner, and ignores itself in git. */
export const prepareState = (workspace: string): void => {
  const ignore = join(stateFolder(workspace), ".gitignore")
  if (existsSync(ignore)) return
  mkdirSync(stateFolder(workspace), { recursive: true, mode: 0o700 })
  writeFileSync(ignore, "*\n")
}

/** A YAML or JSON file that a person may have written. */
export const readSourceFile = (path: string, file: string, options: Omit<YamlOptions, "file">): Source =>
  parseYaml(readText({ path, file, maxBytes: MAX_SOURCE_BYTES }), { ...options, file })
