import { createInterface } from "node:readline/promises"
import { Writable } from "node:stream"
import * as Effect from "effect/Effect"
import * as Inspectable from "effect/Inspectable"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import { scrubEverywhere } from "../app/Secrets.js"
import type { DiagnosticData } from "../core/domain/Diagnostic.js"
import { duration } from "../core/domain/Text.js"

/** A site's text stays text here too: a control character in it could redraw the screen. */
const inert = (text: string): string =>
  text.replace(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  )

const COLOURS: Readonly<Record<string, number>> = { "✓": 32, "✗": 31, "!": 33, "–": 90, $: 36 }

let statusLine = ""

/** Keeps a line below all that is said, where there is a terminal to redraw it on. An empty one takes it away. */
export const setStatusLine = (text: string): void => {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return
  statusLine = text
  process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`)
}

const write = (stream: NodeJS.WriteStream, text: string): void => {
  const status = statusLine
  if (status) setStatusLine("")
  const plain = inert(text)
  const hasColour = stream.isTTY && stream.hasColors()
  stream.write(
    `${hasColour ? plain.replace(/^[✓✗!–$](?= )/gm, (mark) => `\x1b[${COLOURS[mark]}m${mark}\x1b[0m`) : plain}\n`,
  )
  if (status) setStatusLine(status)
}

/** The result, on standard output. */
export const print = (text: string): void => write(process.stdout, text)

/** Progress and messages, on standard error. */
export const say = (text: string): void => write(process.stderr, text)

export const table = (rows: ReadonlyArray<ReadonlyArray<string>>): string => {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  )
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n")
}

/** What happened, where, and what to do. */
export const showDiagnostic = (
  mark: "✗" | "!",
  { code, message, hint, step, at }: DiagnosticData,
  where?: string,
): string => {
  const lines = [[where, step, at].filter(Boolean).join(", "), `${code}: ${message}`, hint].filter(Boolean).join("\n")
  return `${mark} ${lines.replaceAll("\n", "\n  ")}`
}

export const warn = (warning: DiagnosticData): void => say(showDiagnostic("!", warning))

const logger = Logger.make(({ message }) => {
  const parts = [message].flat().map((part) => Inspectable.toStringUnknown(part, 0))
  say(`[${duration(performance.now())}] ${scrubEverywhere(parts.join(" "))}`)
})

/** Says all that is logged, with the time since the process began, and without the secrets of any open Vault. */
export const verbosely = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  work.pipe(Logger.withMinimumLogLevel(LogLevel.Debug), Effect.provide(Logger.replace(Logger.defaultLogger, logger)))

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY

/** Only a yes in so many letters is one. */
export const confirm = (question: string): Effect.Effect<boolean> =>
  Effect.acquireUseRelease(
    Effect.sync(() => createInterface({ input: process.stdin, output: process.stderr })),
    (reader) =>
      Effect.async<boolean>((resume) => {
        reader.once("line", (line) => resume(Effect.succeed(/^y(es)?$/i.test(line.trim()))))
        reader.once("close", () => resume(Effect.succeed(false)))
        reader.once("SIGINT", () => process.emit("SIGINT", "SIGINT"))
        reader.setPrompt(`${inert(question)} [y/N] `)
        reader.prompt()
      }),
    (reader) => Effect.sync(() => reader.close()),
  )

/** Asks for a secret without echoing it. Undefined where nobody is there to answer. */
export const secretPrompt = (): ((name: string) => Effect.Effect<string>) | undefined => {
  if (!canAsk()) return undefined
  return (name) =>
    Effect.acquireUseRelease(
      Effect.sync(() =>
        createInterface({
          input: process.stdin,
          output: new Writable({ write: (_, __, done) => done() }),
          terminal: true,
        }),
      ),
      (reader) =>
        Effect.async<string>((resume) => {
          process.stderr.write(`Secret "${name}" (it is not shown): `)
          reader.once("line", (line) => resume(Effect.succeed(line)))
          reader.once("close", () => resume(Effect.succeed("")))
          reader.once("SIGINT", () => process.emit("SIGINT", "SIGINT"))
        }),
      (reader) =>
        Effect.sync(() => {
          reader.close()
          process.stderr.write("\n")
        }),
    )
}
