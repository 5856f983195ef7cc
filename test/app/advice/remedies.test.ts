import { expect, test } from "vitest"
import { shellWord } from "../../../src/core/domain/Shell.js"
import { searchOps } from "../../support/search.js"
import { paste } from "../../support/shell.js"
import { serve } from "../../support/site.js"
import { workspace } from "../../support/workspace.js"

const pages = (button, result = "<p>Price: <b>$5</b>") => ({
  "/": `<form action=/s><label>Search <input name=q></label><label>Key <input type=password></label>${button}</form>`,
  "/s": ({ query }) => (query.get("q") === "odd" ? "<p>0 results (<a href=/>45 total</a>)<p hidden>$0" : result),
})

/** The workspace is a folder with an awkward name, below the one that commands are typed in. */
const HOME = "Jo's shop"

const recorded = async (files = {}) => {
  const site = await serve(pages("<button>Search</button>"))
  const ops = searchOps(site.origin)
  const space = workspace({ "ops.json": ops, [`${HOME}/the key`]: "sesame-sesame", ...files })
  const given = ["--workspace", HOME, "--secret", "key=file:the key"]
  const type = (...words) => space.cli([...words, ...given])
  await type("record", "price", "--ops", "ops.json", "--input", "query=mug")
  const searches = () => site.requests.flatMap(({ query }) => query.get("q") ?? [])
  return { site, space, type, searches, json: (...words) => space.json([...words, ...given]) }
}

const commandIn = ({ stderr }, label) => new RegExp(`${label}[^:\n]*: +(browserflow .*)`).exec(stderr)?.[1]

const inspected = async (space, runId) => {
  await space.cli(["inspect", runId, "--out", "run.html", "--workspace", HOME])
  return JSON.parse(/"remedies":(\[.*?\]),"steps"/.exec(space.read("run.html"))[1])
}

test("the older of two failed Runs is mended by its command as copied, and then is run again by another", async () => {
  const { site, space, type, json, searches } = await recorded()
  site.pages = pages("<button>Find</button>")
  const older = await type("run", "price", "--input", "query=Jo's $lamp")
  const newer = await json("run", "price", "--input", "query=desk")
  expect(newer.remedies).toMatchObject([{ kind: "repair", command: expect.stringContaining(`--run ${newer.runId}`) }])
  expect(await paste(space, `${commandIn(older, "See it")} --out older.html`)).toMatchObject({ exit: 0 })

  const mended = await paste(space, `${commandIn(older, "Mend it")} --yes`)
  expect(mended).toMatchObject({ exit: 0, stdout: expect.stringContaining("price@1.1.0") })
  expect(searches()).toEqual(["mug", "Jo's $lamp"])

  const remedies = await inspected(space, /Run (\w+) failed/.exec(older.stderr)[1])
  expect(remedies).toMatchObject([{ kind: "run", label: expect.stringContaining("1.1.0") }])
  const again = await paste(space, `cd /; ${remedies[0].command}`, { BROWSERFLOW_SECRET_KEY: "sesame-sesame" })
  expect([again.exit, searches().at(-1)]).toEqual([0, "Jo's $lamp"])
  expect(await paste(space, commandIn(again, "Replay it"))).toMatchObject({ exit: 0 })
})

test("neither repair nor resume is offered for a search with no result, or a fail step", async () => {
  const { json } = await recorded({
    "flow.json": {
      name: "stop",
      inputs: { key: { type: "string", secret: true } },
      steps: [{ id: "no", fail: "Too dear" }],
    },
    "rows.csv": "query\nlamp\nodd\n",
  })
  const empty = await json("run", "price", "--input", "query=odd")
  expect(empty.remedies).toEqual([{ kind: "change", label: expect.stringContaining('says "0 results (45 total)"') }])
  const failures = [empty, await json("run", "flow.json"), await json("run", "price", "--rows", "rows.csv")]
  expect(failures.map(({ exit }) => exit)).toEqual([1, 1, 1])
  for (const { stdout, stderr } of failures) expect(stdout + stderr).not.toMatch(/browserflow (repair|resume)/)
  expect(await json("repair", "price", "--run", "last")).toMatchObject({ diagnostic: { op: 5 } })
})

test("an empty cart is no search without a result", async () => {
  const { site, json } = await recorded()
  const cart = "<header>0 items</header><div><a href=/cart><span>No products</span></a></div>"
  site.pages = pages("<button>Search</button>", `${cart}<p>Price: <i>$5</i>`)
  expect((await json("run", "price", "--input", "query=lamp")).remedies).toMatchObject([{ kind: "repair" }])
})

test("a value is one line of a command, and comes out of the shell as it was", async () => {
  const values = ["one\ntwo", "a\n\n'b' $(c) \\n", "\n1\r\n\u001b[2J\u202e", "%s\n😀", ""]
  const line = `printf '%s|' ${values.map(shellWord).join(" ")}`
  expect(line).toMatch(/^[ -~]+$/)
  expect((await paste(workspace(), line)).stdout).toBe(`${values.join("|")}|`)
  expect(shellWord("end\n")).not.toContain("\n")
})

test("no repair is offered for an option that is not there, as it is for a select that is not", async () => {
  const site = await serve("<label>Size <select><option>S<option>M</select></label>")
  const size = { op: "select", target: { label: "Size" }, value: "${{ input.size }}", timeout: 0 }
  const space = workspace({ "ops.json": [{ op: "navigate", url: site.origin }, size] })
  await space.cli("record pick --ops ops.json --input size=M")
  expect((await space.json("run pick --input size=XL")).remedies).toMatchObject([{ kind: "change" }])
  site.pages = "<p>Sizes have moved"
  expect((await space.json("run pick --input size=S")).remedies).toMatchObject([{ kind: "repair" }])
})

test("a Run and a batch are resumed, and a batch is mended, by their commands as copied", async () => {
  const { site, space, type } = await recorded({ "rows.csv": "query\nlamp\n" })
  site.pages = pages("<button>Search</button>", { status: 503, body: "Busy" })
  const [run, batch] = [
    await type("run", "price", "--input", "query=a"),
    await type("run", "price", "--rows", "rows.csv"),
  ]
  site.pages = pages("<button>Search</button>")
  for (const command of [commandIn(run, "Go on"), commandIn(batch, "Try those")])
    expect(await paste(space, command)).toMatchObject({ exit: 0, stdout: expect.stringContaining("$5") })

  site.pages = pages("<button>Find</button>")
  const broken = await type("run", "price", "--rows", "rows.csv")
  expect(broken.stderr).not.toContain("browserflow resume")
  expect(await paste(space, `${commandIn(broken, "Mend price")} --yes`)).toMatchObject({ exit: 0 })
})

test("doubt is settled by the commands as copied, which repeat no source that may hold a secret", async () => {
  const site = await serve({ "/": { status: 500 } })
  const steps = [{ id: "send", use: "http:post@1", with: { url: site.origin, headers: { key: "${{ input.key }}" } } }]
  const flow = { name: "send", inputs: { key: { type: "string", secret: true } }, steps }
  const space = workspace({ [`${HOME}/flow.json`]: flow })
  const run = () => space.cli(["run", "flow.json", "--workspace", HOME, "--secret", "key=cmd:echo sesame-sesame"])
  const [first, second] = [await run(), await run()]
  expect(first.stderr).not.toContain("echo")
  site.pages = {}
  const env = { BROWSERFLOW_SECRET_KEY: "sesame-sesame" }
  expect([(await paste(space, commandIn(first, "took effect"), env)).exit, site.posts.length]).toEqual([0, 2])
  expect([(await paste(space, commandIn(second, "did not"), env)).exit, site.posts.length]).toEqual([0, 3])
})

test("a fault in a login is mended there, and then in the Recording that holds it", async () => {
  const form = (button) => ({
    "/in": `<form method=post action=/go><label>User <input name=u></label>${button}</form>`,
    "/go": { headers: { "set-cookie": "in=1" }, body: "<p>Welcome" },
    "/": "<h1>Home</h1>",
  })
  const site = await serve(form("<button>Sign in</button>"))
  const space = workspace({
    "in.json": [
      { op: "navigate", url: `${site.origin}/in` },
      { op: "fill", target: { label: "User" }, value: "jo" },
      { op: "click", target: { role: "button", name: "Sign in" }, timeout: 500 },
    ],
    "task.json": [
      { op: "navigate", url: site.origin },
      { op: "extract", as: "title", target: { css: "h1" } },
    ],
    [`${HOME}/.keep`]: "",
  })
  const type = (line) => space.json([...line.split(" "), "--workspace", HOME])
  await type("record portal --ops in.json")
  await type("record task --ops task.json --login portal")
  site.pages = form("<button>Log in</button>")
  const { runId, remedies } = await type("run task")
  expect(remedies).toMatchObject([{ recording: "portal" }])
  expect(await paste(space, `${remedies[0].command} --yes`)).toMatchObject({ exit: 0 })
  const next = await inspected(space, runId)
  expect(next).toMatchObject([{ recording: "task" }])
  expect(await paste(space, `${next[0].command} --yes`)).toMatchObject({ exit: 0 })
  expect(await paste(space, (await inspected(space, runId))[0].command)).toMatchObject({ exit: 0 })
})
