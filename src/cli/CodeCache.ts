import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs"
import { createRequire, Module } from "node:module"
import { homedir } from "node:os"
import { basename, dirname, join } from "node:path"
import { Script } from "node:vm"

/*
 * Compiling our bundle and Playwright's is a third of a short Run. Node 20 has no compile cache, and the libraries for it
 * save theirs before any function has run. This one is saved as the process ends, with all that it came to compile.
 */

const WORTH_CACHING = 200_000
const PLAYWRIGHT = /[\\/]playwright-core[\\/].*\.js$/

const folder = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "browserflow")

/** A cache is only ever a short cut. */
const ignoringFailure = <A>(body: () => A): A | undefined => {
  try {
    return body()
  } catch {
    return undefined
  }
}

const compile = (file: string, variant: string): Script => {
  const code = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, "utf8")}\n})`
  if (code.length < WORTH_CACHING) return new Script(code, { filename: file })
  // V8 compares nothing of the source but its length, so the stamp must tell one build from another.
  const { ino, ctimeMs } = statSync(file)
  const stamp = Buffer.from(`${file} ${ino} ${ctimeMs} ${process.version} ${process.arch}\n`)
  const name = `${variant || basename(file)}.cache`
  const kept = ignoringFailure(() => readFileSync(join(folder(), name)))
  const cachedData = kept?.subarray(0, stamp.length).equals(stamp) ? kept.subarray(stamp.length) : undefined
  const script = new Script(code, { filename: file, cachedData })
  const save = (): void => {
    const draft = join(folder(), `${process.pid}.tmp`)
    mkdirSync(folder(), { recursive: true, mode: 0o700 })
    writeFileSync(draft, Buffer.concat([stamp, script.createCachedData()]), { flush: true })
    renameSync(draft, join(folder(), name))
  }
  if (script.cachedDataRejected !== false) process.once("exit", () => ignoringFailure(save))
  return script
}

/** As `require`, for a file that has no `import()`. Playwright is loaded in the same way when the file asks for it. */
export const requireCached = (file: string, variant = ""): unknown => {
  const native = createRequire(file)
  const known = native.cache[file]
  if (known) return known.exports
  const module = Object.assign(new Module(file), { filename: file })
  native.cache[file] = module
  const require = (id: string): unknown => {
    const path = /^(\.|playwright-core$)/.test(id) ? native.resolve(id) : id
    return PLAYWRIGHT.test(path) ? requireCached(path) : native(id)
  }
  const body = compile(file, variant).runInThisContext()
  body.call(module.exports, module.exports, Object.assign(require, native), module, file, dirname(file))
  module.loaded = true
  return module.exports
}
