import { spawn } from "node:child_process"
import { readFile, stat } from "node:fs/promises"
import { resolve } from "node:path"
import { text } from "node:stream/consumers"
import * as Effect from "effect/Effect"
import { attempt, Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { reasonOf } from "../Files.js"
import { noteWait } from "../Waiting.js"

export const MAX_SECRET_BYTES = 16 * 1024

/** The secret that unlocks a client certificate. */
export const CERT_PASSWORD = "certPassword"

const SOURCE = /^(env|file|cmd):(.+)$/s

/** Refuses what is no source without showing it, since it is then most likely the secret itself. */
export const checkSource = (name: string, source: string): void => {
  if (SOURCE.test(source)) return
  throw new Diagnostic({
    code: "secret.literal",
    message: `the secret "${name}" was given as a value. A command line is no place for one: other users and your shell's history can see it.`,
    hint: `Set ${variableFor(name)}, or name a source: --secret ${name}=env:VAR, file:PATH or cmd:COMMAND.`,
  })
}

export const missing = (name: string, reason: string): Diagnostic =>
  new Diagnostic({
    code: "secret.missing",
    message: `the secret "${name}" is missing: ${reason}.`,
    hint: `Set ${variableFor(name)}, or give --secret ${name}=env:VAR, file:PATH or cmd:COMMAND.`,
  })

/** A password manager may need the terminal to ask for its own password, so only its output is taken. */
const outputOf = async (command: string, cwd: string, signal: AbortSignal): Promise<string> => {
  const child = spawn(command, {
    shell: true,
    cwd,
    signal,
    stdio: ["inherit", "pipe", process.stderr.isTTY ? "inherit" : "ignore"],
  })
  const ended = new Promise<number | null>((done, fail) => child.on("close", done).on("error", fail))
  let size = 0
  child.stdout.on("data", (chunk: Buffer) => {
    size += chunk.length
    if (size > MAX_SECRET_BYTES) child.stdout.destroy(new Error(`it printed more than ${MAX_SECRET_BYTES} bytes`))
  })
  const [output, status] = await Promise.all([text(child.stdout), ended])
  if (status !== 0) throw new Error(`it ended with status ${status}`)
  return output
}

const contentOf = async (path: string): Promise<string> => {
  if ((await stat(path)).size > MAX_SECRET_BYTES) throw new Error(`it is larger than ${MAX_SECRET_BYTES} bytes`)
  return new TextDecoder().decode(await readFile(path))
}

/** The value at a source, without the line break that ends a file or a command's output. */
export const readSource = (name: string, source: string, workspace: string): Work<string> =>
  Effect.gen(function* () {
    yield* attempt(() => checkSource(name, source))
    const [, kind, rest = ""] = SOURCE.exec(source) ?? []
    if (kind === "env") return process.env[rest] || (yield* missing(name, `the variable ${rest} is not set`))
    // A command may hold the secret, so it is not shown.
    const what = kind === "file" ? `the file ${rest}` : "its command"
    if (kind === "cmd") yield* noteWait(`the command that gives the secret "${name}"`)
    const content = yield* Effect.tryPromise({
      try: (signal) => (kind === "file" ? contentOf(resolve(workspace, rest)) : outputOf(rest, workspace, signal)),
      catch: (error) => missing(name, `${what} failed, because ${reasonOf(error)}`),
    })
    return content.replace(/\r?\n$/, "") || (yield* missing(name, `${what} gave nothing`))
  })
