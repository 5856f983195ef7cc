import { randomBytes } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import * as Effect from "effect/Effect"
import { attempt, Diagnostic, usage } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { showPath, writeWhole } from "../../host/Files.js"
import { promised } from "../../host/Promises.js"
import { type Command, define, type Result, succeeded } from "../Command.js"
import importModule from "../import.cjs"
import { BROWSER_FLAGS } from "../Running.js"
import { shellWord } from "../Shell.js"
import { say } from "../Terminal.js"

const FILES = [
  "shop.mjs",
  "ops/search-price.ops.json",
  "daily-price-watch.yaml",
  "daily-price-watch.ts",
  "products.csv",
  "price-drops.yaml",
]
const TASK = "Search for a product and read the first result's price"

interface Shop {
  readonly origin: string
  readonly messages: ReadonlyArray<string>
  readonly close: () => Promise<void>
}

interface ShopModule {
  readonly PORT: number
  readonly startShop: (port: number) => Promise<Shop>
}

const examples = (): string =>
  join(dirname(createRequire(import.meta.url).resolve("browserflow/package.json")), "examples")

/** Copies the examples into a folder where that overwrites nothing. */
const furnish = (given: string | undefined, adapt: (text: string) => string): string => {
  const files = FILES.map((file) => ({ file, text: adapt(readFileSync(join(examples(), file), "utf8")) }))
  for (let number = 1; ; number++) {
    const folder = resolve(given ?? `browserflow-demo${number > 1 ? `-${number}` : ""}`)
    const clash = files.find(
      ({ file, text }) => existsSync(join(folder, file)) && readFileSync(join(folder, file), "utf8") !== text,
    )
    if (clash && given !== undefined)
      throw usage(`the demo would overwrite ${join(given, clash.file)}.`, "Give it an empty folder.")
    if (clash) continue
    for (const { file, text } of files) writeWhole(join(folder, file), text)
    return folder
  }
}

const nextSteps = (folder: string, origin: string): string => {
  const command = process.env.npm_lifecycle_event ? "npx browserflow" : "browserflow"
  return `
The workspace is yours to play with. Try:

  cd ${shellWord(showPath(process.cwd(), folder))}
  ${command} tools
  ${command} replay last
  node shop.mjs &
  ${command} run browser:search-price --input query=lamp
  export ${variableFor("webhook")}=${origin}/hooks/my-key-1234
  ${command} run daily-price-watch.yaml --input query=mouse`
}

/** `dispatch` runs another command, just as if it had been typed. */
export const demo = (dispatch: (args: ReadonlyArray<string>) => Effect.Effect<Result, Diagnostic>): Command =>
  define({
    name: "demo",
    summary: "Record, run and replay a task, against a shop on this machine",
    flags: BROWSER_FLAGS,
    example: "browserflow demo",
    run: (flags) =>
      Effect.gen(function* () {
        const { startShop, PORT } = yield* promised(() =>
          importModule<ShopModule>(pathToFileURL(join(examples(), "shop.mjs")).href),
        )
        const shop = yield* Effect.acquireRelease(
          promised(() => startShop(PORT).catch(() => startShop(0))),
          ({ close }) => Effect.promise(close),
        )
        const workspace = yield* attempt(() =>
          furnish(flags.workspace, (text) => text.replaceAll(`${PORT}`, new URL(shop.origin).port)),
        )
        const browser = [...(flags.headed ? ["--headed"] : []), ...flags.browser.flatMap((each) => ["--browser", each])]

        const step = (title: string, ...args: ReadonlyArray<string>): Effect.Effect<Result["document"], Diagnostic> =>
          Effect.gen(function* () {
            say(`\n${title}\n$ browserflow ${args.map(shellWord).join(" ")}`)
            const inWorkspace = args.map((arg) => (FILES.includes(arg) ? join(workspace, arg) : arg))
            const { document, text } = yield* dispatch([...inWorkspace, ...browser, "--workspace", workspace])
            if (document.diagnostic) return yield* new Diagnostic(document.diagnostic)
            say(text?.replace(/\nRun it: .*/, "") ?? "")
            return document
          })

        // Its Runs have no place in a team's database.
        delete process.env.BROWSERFLOW_STORE
        say(`A shop is open at ${shop.origin}.`)
        const recorded = yield* step(
          "1. Record the task, once.",
          "record",
          "search-price",
          "--task",
          TASK,
          "--ops",
          "ops/search-price.ops.json",
          "--input",
          "query=mouse",
        )
        process.env[variableFor("webhook")] = `${shop.origin}/hooks/${randomBytes(12).toString("hex")}`
        const ran = yield* step(
          `2. Run it in a Flow, with another query. The webhook is a secret, from ${variableFor("webhook")}.`,
          "run",
          "daily-price-watch.yaml",
          "--input",
          "query=keyboard",
        )
        for (const message of shop.messages) say(`The webhook got: ${message}`)
        yield* Effect.promise(shop.close)
        delete process.env[variableFor("webhook")]
        const replayed = yield* step(
          "3. The shop is closed and the secret is gone. Replay the Run from its Journal.",
          "replay",
          ran.runId ?? "last",
        )
        return {
          document: succeeded({ workspace, record: recorded, run: ran, replay: replayed }),
          text: nextSteps(workspace, shop.origin),
        }
      }).pipe(Effect.scoped),
  })
