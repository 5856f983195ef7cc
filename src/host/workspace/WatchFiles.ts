import { join } from "node:path"
import { namesIn, unreadable } from "../Files.js"

/** The Flows in this folder of a workspace are kept by every Rider, without being named to it. */
export const WATCHES = "watches"

/** From the workspace. */
export const watchFile = (name: string): string => `${WATCHES}/${name}.yaml`

/** In order. An editor's spare copy, such as `.#price.yaml`, is none. */
export const watchNames = (workspace: string): ReadonlyArray<string> => {
  try {
    return namesIn(join(workspace, WATCHES))
      .flatMap((file) => /^(\w.*)\.yaml$/.exec(file)?.[1] ?? [])
      .sort()
  } catch (error) {
    throw unreadable(WATCHES, error)
  }
}
