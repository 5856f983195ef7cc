import { createRequire } from "node:module"
import type { Code } from "../core/domain/Codes.js"
import { Diagnostic, messageOf } from "../core/domain/Diagnostic.js"
import { type Position, problemAt } from "../core/domain/Source.js"
import { escapeRegExp } from "../core/domain/Text.js"
import importModule from "./import.cjs"

const LIBRARIES = [
  "effect",
  "browserflow",
  "browserflow/browser",
  "browserflow/http",
  "browserflow/node",
  "browserflow/notify",
  "browserflow/pack",
  "browserflow/testing",
]

/** A user's file gets our own `effect` and `browserflow`, so that it works in a folder where nothing is installed. */
const virtualModules = async (): Promise<Record<string, unknown>> => {
  const { version } = createRequire(import.meta.url)("effect/package.json")
  if (!version.startsWith("3."))
    throw new Diagnostic({
      code: "config.invalid",
      message: `Effect ${version} is installed beside browserflow, which needs Effect 3.`,
      hint: "Run: npm install effect@3",
    })
  const modules = Object.fromEntries(await Promise.all(LIBRARIES.map(async (name) => [name, await importModule(name)])))
  const subpaths = Object.entries(modules.effect).filter(([name]) => /^[A-Z]/.test(name))
  return { ...modules, ...Object.fromEntries(subpaths.map(([name, module]) => [`effect/${name}`, module])) }
}

const positionIn = (error: unknown, path: string, file: string): Position => {
  const text = error instanceof Error ? `${error.message}\n${error.stack}` : ""
  const [, line, column] = new RegExp(`${escapeRegExp(path)}:(\\d+):(\\d+)`).exec(text) ?? []
  return line ? { file, line: Number(line), column: Number(column) } : { file }
}

/** The default export of a TypeScript or JavaScript file. It is run once in a process, unless it `isFresh`. */
export const importDefault = async (
  path: string,
  file: string,
  code: Code,
  { isFresh = false } = {},
): Promise<unknown> => {
  const [{ createJiti }, modules] = await Promise.all([import("jiti"), virtualModules()])
  try {
    const jiti = createJiti(import.meta.url, { virtualModules: modules, moduleCache: !isFresh })
    return await jiti.import(path, { default: true })
  } catch (error) {
    const problem = Diagnostic.is(error)
      ? error.toJSON()
      : { code, message: messageOf(error).split("\n")[0]?.trim() ?? "" }
    throw problemAt(positionIn(error, path, file), problem)
  }
}
