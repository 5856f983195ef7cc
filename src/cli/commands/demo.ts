import { randomBytes } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type Demo, openDemo } from "../../app/Demo.js"
import { Diagnostic, type Work } from "../../core/domain/Diagnostic.js"
import { variableFor } from "../../core/domain/Secret.js"
import { shellWord } from "../../core/domain/Shell.js"
import { type Command, defineBare, type Result, succeeded } from "../Command.js"
import { LIVE } from "../Options.js"
import { say } from "../Terminal.js"

const TASK = "Search for a product and read the first result's price"
const WEBHOOK = variableFor("webhook")

const whatToTry = ({ way }: Demo): string => {
  const command = process.env.npm_lifecycle_event ? "npx browserflow" : "browserflow"
  return `
The workspace is yours to play with. Go there, and open the shop again:

  cd ${shellWord(way)}
  node shop.mjs &

Run the task on the command line:

  ${command} run search-price --input query=lamp

Or open the page, where you can record a task of your own and have it watched (docs/tutorial.md shows how):

  ${command} ui`
}

/** `dispatch` runs another command, just as if it had been typed. */
export const demo = (dispatch: (args: ReadonlyArray<string>) => Work<Result>): Command =>
  defineBare({
    name: "demo",
    summary: "Record, run and replay a task on a local shop, in browserflow-demo/",
    options: { headed: LIVE.headed },
    example: "browserflow demo",
    run: (given) =>
      Effect.gen(function* () {
        const opened = yield* openDemo(given.workspace)
        const { shop, workspace, files } = opened
        const browser = [...(given.headed ? ["--headed"] : []), ...given.browser.flatMap((each) => ["--browser", each])]

        const type = (title: string, args: ReadonlyArray<string>): Work<Result["document"]> =>
          Effect.gen(function* () {
            say(`\n${title}\n$ browserflow ${args.map(shellWord).join(" ")}`)
            const inWorkspace = args.map((arg) => (files.includes(arg) ? join(workspace, arg) : arg))
            const { document, text } = yield* dispatch([...inWorkspace, ...browser, "--workspace", workspace])
            if (document.diagnostic) return yield* new Diagnostic(document.diagnostic)
            say(text?.replace(/\nRun it: .*/, "") ?? "")
            return document
          })

        // Its Runs have no place in a team's database.
        delete process.env.BROWSERFLOW_STORE
        say(`A shop is open at ${shop.origin}.`)
        const ops = ["--ops", "ops/search-price.ops.json", "--input", "query=mouse"]
        const record = yield* type("1. Record the task, once.", ["record", "search-price", "--task", TASK, ...ops])

        process.env[WEBHOOK] = `${shop.origin}/hooks/${randomBytes(12).toString("hex")}`
        const inFlow = `2. Run it in a Flow, with another query. The webhook is a secret, from ${WEBHOOK}.`
        const run = yield* type(inFlow, ["run", "daily-price-watch.yaml", "--input", "query=keyboard"])
        for (const message of shop.messages) say(`The webhook got: ${message}`)

        yield* Effect.promise(shop.close)
        delete process.env[WEBHOOK]
        const offline = "3. The shop is closed and the secret is gone. Replay the Run from its Journal."
        const replay = yield* type(offline, ["replay", run.runId ?? "last"])
        return { document: succeeded({ workspace, record, run, replay }), text: whatToTry(opened) }
      }),
  })
