import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Context from "effect/Context"
import * as Layer from "effect/Layer"
import { attempt, type Diagnostic, usage, type Work } from "../../core/domain/Diagnostic.js"
import type { Source } from "../../core/domain/Source.js"
import { parseYaml, type Options as YamlOptions } from "../../core/domain/Yaml.js"
import { MIB, readText } from "../Files.js"

const MAX_SOURCE_BYTES = 2 * MIB

/** The folder that holds a user's Recordings, and what is kept of Runs. */
export interface Workspace {
  /** An absolute path. */
  readonly folder: string
}

export const Workspace = Context.GenericTag<Workspace>("browserflow/Workspace")

/** The folder must exist. */
export const make = (folder = "."): Work<Workspace> =>
  attempt(() => {
    if (existsSync(folder) && statSync(folder).isDirectory()) return { folder: resolve(folder) }
    throw usage(`the workspace ${folder} is no folder.`, "Create it first.")
  })

export const layer = (folder?: string): Layer.Layer<Workspace, Diagnostic> => Layer.effect(Workspace, make(folder))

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
