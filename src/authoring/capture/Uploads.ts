import { type Dirent, readdirSync, statSync } from "node:fs"
import { basename, join, posix, resolve } from "node:path"
import type { ChosenFile } from "../../page/capture/Protocol.js"

const MOST_FOLDERS = 5000

const entriesOf = (folder: string): ReadonlyArray<Dirent> => {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name, "en"))
  } catch {
    // A folder that cannot be read holds nothing that a Run could upload.
    return []
  }
}

/** Nearest first. Links are not followed, since a Run would not follow them out of the workspace. */
const pathsNamed = (workspace: string, name: string): ReadonlyArray<string> => {
  const folders = [""]
  const found: Array<string> = []
  for (const folder of folders) {
    for (const entry of entriesOf(join(workspace, folder))) {
      const path = posix.join(folder, entry.name)
      if (entry.isFile() && entry.name === name) found.push(path)
      if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name) && folders.length < MOST_FOLDERS)
        folders.push(path)
    }
  }
  return found
}

/** A page is told a file's name, size and time, but not its path. This finds it among the examples, or in the workspace. */
export const uploadFinder = (
  workspace: string,
  examples: ReadonlyArray<string>,
): ((file: ChosenFile) => string | undefined) => {
  const known = new Map<string, string | undefined>()
  const find = ({ name, size, lastModified }: ChosenFile): string | undefined => {
    const statOf = (path: string) => statSync(resolve(workspace, path), { throwIfNoEntry: false })
    const given = examples.find((example) => basename(example) === name && statOf(example)?.size === size)
    const alikes = given ? [given] : pathsNamed(workspace, name).filter((path) => statOf(path)?.size === size)
    return alikes.find((path) => Math.abs((statOf(path)?.mtimeMs ?? 0) - lastModified) < 2) ?? alikes[0]
  }
  return (file) => {
    const key = JSON.stringify(file)
    if (!known.has(key)) known.set(key, find(file))
    return known.get(key)
  }
}
