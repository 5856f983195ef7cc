import { accessSync, constants, readdirSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, join } from "node:path"

/** It starts sooner and runs faster than a whole browser, but has no window. */
const HEADLESS_SHELLS = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"]
const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]

const usualPaths = (): ReadonlyArray<string> => [
  "/opt/google/chrome/chrome",
  ...["/Applications", join(homedir(), "Applications")].flatMap((folder) =>
    ["Chromium", "Google Chrome"].map((name) => join(folder, `${name}.app/Contents/MacOS`, name)),
  ),
  ...[process.env.PROGRAMFILES, process.env["PROGRAMFILES(X86)"], process.env.LOCALAPPDATA].flatMap((folder) =>
    folder ? ["Google/Chrome", "Chromium"].map((name) => join(folder, name, "Application/chrome.exe")) : [],
  ),
]

export const isExecutable = (path: string): boolean => {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    // Most of the paths that are tried do not exist.
    return false
  }
}

const foldersIn = (folder: string, pattern: RegExp): ReadonlyArray<string> => {
  try {
    const newestFirst = readdirSync(folder).sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    return newestFirst.filter((name) => pattern.test(name)).map((name) => join(folder, name))
  } catch {
    // Playwright may have no cache here.
    return []
  }
}

const playwrightFolders = (): ReadonlyArray<string> => {
  const { PLAYWRIGHT_BROWSERS_PATH, LOCALAPPDATA, XDG_CACHE_HOME } = process.env
  const cache =
    process.platform === "darwin"
      ? join(homedir(), "Library/Caches")
      : (LOCALAPPDATA ?? XDG_CACHE_HOME ?? join(homedir(), ".cache"))
  return foldersIn(PLAYWRIGHT_BROWSERS_PATH ?? join(cache, "ms-playwright"), /^chromium/).flatMap((folder) =>
    foldersIn(folder, /^chrome-/),
  )
}

const inFolders = (folders: ReadonlyArray<string>, names: ReadonlyArray<string>): ReadonlyArray<string> =>
  names.flatMap((name) => folders.map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name)))

const searchPath = (): ReadonlyArray<string> => (process.env.PATH ?? "").split(delimiter).filter(Boolean)

export const findOnPath = (name: string): string | undefined => inFolders(searchPath(), [name]).find(isExecutable)

/** An installed Chromium or Chrome: on PATH, in its usual folders, or in Playwright's cache. */
export const findExecutable = (headed: boolean): string | undefined => {
  const folders = [...searchPath(), ...playwrightFolders()]
  const inBundles = ["Chromium", "Google Chrome for Testing"].map((name) => `${name}.app/Contents/MacOS/${name}`)
  return [
    ...(headed ? [] : inFolders(folders, HEADLESS_SHELLS)),
    ...inFolders(folders, [...BROWSERS, ...inBundles]),
    ...usualPaths(),
  ].find(isExecutable)
}
