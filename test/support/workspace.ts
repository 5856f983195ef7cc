import { spawn } from "node:child_process"
import { once } from "node:events"
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { text } from "node:stream/consumers"
import { fileURLToPath } from "node:url"
import { onTestFinished } from "vitest"

export const ROOT = fileURLToPath(new URL("../..", import.meta.url))
export const CLI = join(ROOT, "dist/cli.js")

/** A folder that lasts until the test ends, and the built command to run in it. */
export const workspace = (files = {}) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "browserflow-")))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  const path = (file) => join(folder, file)
  const write = (file, content) => {
    mkdirSync(dirname(path(file)), { recursive: true })
    writeFileSync(
      path(file),
      typeof content === "string" || content instanceof Buffer ? content : JSON.stringify(content),
    )
  }
  for (const [file, content] of Object.entries(files)) write(file, content)

  const start = (args, { env = {}, node = [] } = {}) => {
    const child = spawn(process.execPath, [...node, CLI, ...args], {
      cwd: folder,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    })
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
      ([stdout, stderr, [exit, signal]]) => ({ stdout, stderr, exit, signal }),
    )
    return { child, ended }
  }
  const cli = (args, options) => start(typeof args === "string" ? args.split(" ") : args, options).ended
  /** With --json: the document, with the exit status and both streams beside its fields. */
  const json = async (args, options) => {
    const result = await cli([...(typeof args === "string" ? args.split(" ") : args), "--json"], options)
    return { ...result, ...(result.stdout && JSON.parse(result.stdout)) }
  }
  const list = (under = ".") =>
    readdirSync(path(under), { recursive: true })
      .filter((file) => statSync(join(path(under), file)).isFile())
      .sort()
  return { folder, path, write, list, start, cli, json, read: (file) => readFileSync(path(file), "utf8") }
}
